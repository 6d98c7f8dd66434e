// The only file that instantiates Eigen's product and ordering, which are slow to compile.
#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include "core/fronts.h"
#include "core/product.h"

namespace fastmarkov {

void eigen_product(Block<double> c, Block<double> a, Block<double> b) {
  // A row-major block is the column-major view of its transpose.
  const auto view = [](Block<double> x) {
    return Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>(x.data, x.columns, x.rows,
                                                                Eigen::OuterStride<>(x.stride));
  };
  view(c).noalias() += view(b) * view(a);
}

std::vector<int> minimum_degree_order(int n, const Buffer<int>& start, const Buffer<int>& to) {
  Eigen::SparseMatrix<char> pattern(n, n);
  pattern.resizeNonZeros(start[n]);
  std::copy_n(start.begin(), n + 1, pattern.outerIndexPtr());
  std::copy_n(to.begin(), start[n], pattern.innerIndexPtr());
  std::fill_n(pattern.valuePtr(), start[n], 1);
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> order;
  Eigen::AMDOrdering<int>()(pattern, order);
  return {order.indices().data(), order.indices().data() + n};
}

}  // namespace fastmarkov
