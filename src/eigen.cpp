// The only file that instantiates Eigen's product and ordering, which are slow to compile.
#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include "core/fronts.h"
#include "core/product.h"

namespace fastmarkov {

namespace {

// A row-major block is the column-major view of its transpose.
template <class T>
auto view(Block<T> x) {
  using Matrix = std::conditional_t<std::is_const_v<T>, const Eigen::MatrixXd, Eigen::MatrixXd>;
  return Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(x.data, x.columns, x.rows,
                                                     Eigen::OuterStride<>(x.stride));
}

}  // namespace

void eigen_product(Block<double> c, Block<double> a, Block<double> b) {
  view(c).noalias() += view(b) * view(a);
}

void add_times_column(double* y, Block<const double> a, const double* x) {
  Eigen::VectorXd::Map(y, a.rows).noalias() +=
      view(a).transpose() * Eigen::VectorXd::Map(x, a.columns);
}

void add_row_times(double* y, const double* x, Block<const double> a) {
  // With more rows at once than this, the processor no longer fetches them ahead.
  constexpr Index kRows = 8;
  for (Index i = 0; i < a.rows; i += kRows) {
    const Block<const double> band = a.band(i, std::min(a.rows, i + kRows));
    Eigen::VectorXd::Map(y, a.columns).noalias() +=
        view(band) * Eigen::VectorXd::Map(x + i, band.rows);
  }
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
