#include "fast_blas.h"

#include <R_ext/BLAS.h>

namespace glue {

using fastmarkov::Block;
using fastmarkov::ProductKernel;

namespace {

void blas_product(Block<double> c, Block<double> a, Block<double> b) {
  const auto narrow = [](fastmarkov::Index size) { return static_cast<int>(size); };
  const std::array<int, 6> n{narrow(c.columns), narrow(c.rows),   narrow(a.columns),
                             narrow(b.stride),  narrow(a.stride), narrow(c.stride)};
  const double one = 1;
  F77_CALL(dgemm)
  ("N", "N", &n[0], &n[1], &n[2], &one, b.data, &n[3], a.data, &n[4], &one, c.data,
   &n[5] FCONE FCONE);
}

double best_time(ProductKernel kernel) {
  constexpr int kSize = 64;
  fastmarkov::Buffer<double> storage(std::size_t{3} * kSize * kSize, 0.5);
  const auto block = [&](std::size_t i) {
    return Block<double>{&storage[i * kSize * kSize], kSize, kSize, kSize};
  };
  std::chrono::duration<double> best(1);
  for (int trial = 0; trial < 8; ++trial) {
    const auto started = std::chrono::steady_clock::now();
    kernel(block(0), block(1), block(2));
    best =
        std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - started);
  }
  return best.count();
}

}  // namespace

// R's own BLAS takes twice Eigen's time and a tuned one a third, so one short trial settles it.
ProductKernel fast_blas() {
  static const bool faster = 1.3 * best_time(blas_product) < best_time(fastmarkov::eigen_product);
  return faster ? blas_product : nullptr;
}

}  // namespace glue
