#pragma once

#include <Eigen/Core>
#include <numeric>

#include "rows.h"
#include "wide.h"

namespace fastmarkov {

// Part of a row-major matrix.
template <class T>
struct Block {
  T* data;
  Index rows;
  Index columns;
  Index stride;

  T* operator[](Index row) const { return data + row * stride; }
  Block part(Index row, Index row_end, Index column, Index column_end) const {
    return {data + row * stride + column, row_end - row, column_end - column, stride};
  }
  Block band(Index row, Index row_end) const { return part(row, row_end, 0, columns); }
};

template <class T>
Block<T> as_block(Buffer<T>& data, Index rows, Index columns) {
  return {data.data(), rows, columns, columns};
}

// y += scale * x
inline void add_scaled(double* y, double scale, const double* x, Index n) {
  if (scale == 0) return;
  // Eigen unrolls only what has a fixed size.
  using Eight = Eigen::Array<double, 8, 1>;
  Index j = 0;
  for (; j + 8 <= n; j += 8) {
    const Eight sum = Eigen::Map<Eight>(y + j) + scale * Eigen::Map<const Eight>(x + j);
    Eight::Map(y + j) = sum;
  }
  for (; j < n; ++j) y[j] += scale * x[j];
}
inline void add_scaled(Wide* y, Wide scale, const Wide* x, Index n) {
  if (scale.is_zero()) return;
  for (Index j = 0; j < n; ++j) y[j] += scale * x[j];
}

// The total of terms(x[j], y[j]), where `terms` takes arrays. Eigen's own sum starts from an
// aligned address, so with AVX its rounding would change from call to call.
template <class Terms>
double sum_of(const double* x, const double* y, Index n, const Terms& terms) {
  using Lanes = Eigen::Array<double, 16, 1>;
  using Pair = Eigen::Array2d;
  using One = Eigen::Array<double, 1, 1>;
  Index j = 0;
  Pair pair = Pair::Zero();
  if (n >= 16) {
    Lanes sums = Lanes::Zero();
    for (; j + 16 <= n; j += 16) sums += terms(Lanes::Map(x + j), Lanes::Map(y + j));
    pair[0] = sums.sum();
  }
  for (; j + 2 <= n; j += 2) pair += terms(Pair::Map(x + j), Pair::Map(y + j));
  return pair.sum() + (j < n ? terms(One::Map(x + j), One::Map(y + j)).sum() : 0);
}

inline double sum(const double* x, Index n) {
  return sum_of(x, x, n, [](const auto& a, const auto&) { return a; });
}
inline Wide sum(const Wide* x, Index n) {
  Wide total;
  for (Index j = 0; j < n; ++j) total += x[j];
  return total;
}

// Knuth's two-sum: what rounding takes from `sum` is kept in `lost`.
inline void add_exactly(double term, double& sum, double& lost) {
  const double total = sum + term;
  const double part = total - sum;
  lost += (sum - (total - part)) + (term - part);
  sum = total;
}

inline double dot(const double* x, const double* y, Index n) {
  return sum_of(x, y, n, [](const auto& a, const auto& b) { return a * b; });
}

inline double total_variation(const double* x, const double* y, Index n) {
  return sum_of(x, y, n, [](const auto& a, const auto& b) { return (a - b).abs(); }) / 2;
}

inline void divide(double* x, double divisor, Index n) {
  Eigen::Map<Eigen::ArrayXd>(x, n) /= divisor;
}
inline void divide(Wide* x, Wide divisor, Index n) {
  for (Index j = 0; j < n; ++j) x[j] /= divisor;
}

inline void normalise_columns(Block<double> x) {
  Eigen::ArrayXd scale = Eigen::ArrayXd::Zero(x.columns);
  for (Index i = 0; i < x.rows; ++i) add_scaled(scale.data(), 1, x[i], x.columns);
  scale = scale.inverse();
  for (Index i = 0; i < x.rows; ++i) Eigen::Map<Eigen::ArrayXd>(x[i], x.columns) *= scale;
}

// c += a * b
using ProductKernel = void (*)(Block<double> c, Block<double> a, Block<double> b);

void eigen_product(Block<double> c, Block<double> a, Block<double> b);

// y += a x, and y += x a. Taking several rows at once is up to twice as fast as one by one.
void add_times_column(double* y, Block<const double> a, const double* x);
void add_row_times(double* y, const double* x, Block<const double> a);

// The rows from `first` to `last` as a matrix, if they have every column; else one with no rows.
inline Block<const double> full_band(const Rows& graph, Index first, Index last) {
  const bool full = graph.start[last] - graph.start[first] == (last - first) * graph.count;
  return {graph.value + graph.start[first], full ? last - first : 0, graph.count, graph.count};
}

// The one matrix product, with the means to run it.
class Engine {
 public:
  // `fast_blas` gives the BLAS's product if that beats Eigen's here, else null.
  Engine(Runtime& calls, ProductKernel (*fast_blas)()) : runtime(calls), fast_blas_(fast_blas) {}

  Runtime& runtime;
  bool may_iterate = true;  // Else solvers eliminate whatever fits in memory.

  // c += a * b. Tiles depend on the shape alone, so the thread count changes no rounding.
  template <class T>
  void multiply_add(Block<T> c, Block<T> a, Block<T> b) {
    const Index work = c.rows * c.columns * a.columns;
    if (work <= 512 || c.columns == 1) return by_rows(c, a, b);
    if constexpr (std::is_same_v<T, double>) {
      const ProductKernel blas = work > 8192 && !in_threads_ ? fast_blas_() : nullptr;
      // A BLAS has threads of its own. Its tiles only leave room for interrupts.
      if (blas != nullptr) return in_tiles(c, a, b, Index{1} << 32, blas, false);
      if (work < kThreadedWork) return eigen_product(c, a, b);
      in_tiles(c, a, b, std::min<Index>(work / 2, 1 << 27), eigen_product, true);
    } else {
      in_tiles(c, a, b, kThreadedWork, by_rows<T>, work > kThreadedWork);
    }
  }

  // Runs tasks that multiply. R's BLAS need not be re-entrant, so they use Eigen.
  template <class Task>
  void parallel_for(Index tasks, const Task& task, bool worth_threads) {
    in_threads_ = true;
    runtime.parallel_for(tasks, task, worth_threads);
    in_threads_ = false;
  }

 private:
  static constexpr Index kThreadedWork = 1 << 20;

  template <class T>
  static void by_rows(Block<T> c, Block<T> a, Block<T> b) {
    for (Index i = 0; i < c.rows; ++i) {
      if (c.columns == 1) {
        T total = c[i][0];
        for (Index k = 0; k < a.columns; ++k) total += a[i][k] * b[k][0];
        c[i][0] = total;
      } else {
        for (Index k = 0; k < a.columns; ++k) add_scaled(c[i], a[i][k], b[k], c.columns);
      }
    }
  }

  template <class T, class Kernel>
  void in_tiles(Block<T> c, Block<T> a, Block<T> b, Index tile_work, Kernel kernel, bool threaded) {
    Index down = 1;
    Index across = 1;
    while (c.rows * c.columns * a.columns / (down * across) > tile_work) {
      (c.rows / down >= c.columns / across ? down : across) *= 2;
    }
    runtime.checkpoint();
    runtime.parallel_for(
        down * across,
        [&](Index tile, int) {
          const Index top = c.rows * (tile / across) / down;
          const Index bottom = c.rows * (tile / across + 1) / down;
          const Index left = c.columns * (tile % across) / across;
          const Index right = c.columns * (tile % across + 1) / across;
          if (top == bottom || left == right) return;
          kernel(c.part(top, bottom, left, right), a.band(top, bottom),
                 b.part(0, b.rows, left, right));
        },
        threaded);
  }

  ProductKernel (*fast_blas_)();
  bool in_threads_ = false;
};

}  // namespace fastmarkov
