#pragma once

#include <cfloat>

#include "product.h"
#include "system.h"

namespace fastmarkov {

// The moves of a dense system, read where they lie, since a copy would cost as much as the solve.
// Sums are taken in short runs, whose totals are added with extra digits.
class DenseMoves {
 public:
  DenseMoves(const System& system, Runtime& runtime)
      : system_(system), graph_(system.graph()), runtime_(runtime), sides_(system.size()) {
    for (int i = 0; i < system.size(); ++i) {
      const int node = system.node(i);
      const int* end = graph_.to + graph_.start[node + 1];
      const int* own = system.is_full(i) ? graph_.to + graph_.start[node] + node
                                         : std::lower_bound(end - graph_.degree(node), end, node);
      const int* after = own != end && *own == node ? own + 1 : own;
      sides_[i] = {side_of(end - graph_.degree(node), own), side_of(after, end)};
    }
  }

  // The most that a sum of positive terms is off, relative to itself.
  double rounding() const {
    return (kRun / 2 + 2) * DBL_EPSILON +
           static_cast<double>((graph_.count / kRun + 4) * LDBL_EPSILON);
  }

  // Sets y[i] to the sum of p[i, j] x[j] over the graph's other nodes j.
  void gather(const std::vector<double>& x, std::vector<long double>& y) const {
    runtime_.parallel_ranges(system_.size(), kRun, [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i)
        y[i] = total(sides_[i][0], x.data()) + total(sides_[i][1], x.data());
    });
  }

  // Sets y[j] to the sum of x[i] p[i, j] over the system's other nodes i. Rows are split in two
  // whatever the thread count, which keeps the rounding fixed.
  void scatter(const std::vector<double>& x, std::vector<long double>& y) const {
    const int n = system_.size();
    std::array<std::vector<double>, 2> sums;
    std::array<std::vector<double>, 2> losses;
    runtime_.parallel_for(2, [&](Index half, int) {
      std::vector<double> run(graph_.count, 0.0);
      sums[half] = losses[half] = run;
      for (int i = half == 0 ? 0 : n / 2, end = half == 0 ? n / 2 : n; i < end; ++i) {
        for (const Moves& side : sides_[i]) spread(side, x[system_.node(i)], run.data());
        if ((end - i) % kRun != 1) continue;
        for_each_in_blocks(graph_.count, [term = run.data(), sum = sums[half].data(),
                                          lost = losses[half].data()](Index j) {
          add_exactly(std::exchange(term[j], 0), sum[j], lost[j]);
        });
        runtime_.checkpoint();
      }
    });
    for (int i = 0; i < n; ++i) {
      const int j = system_.node(i);
      y[i] = static_cast<long double>(sums[0][j]) + sums[1][j] + (losses[0][j] + losses[1][j]);
    }
  }

 private:
  static constexpr int kRun = 32;

  // A row's entries on one side of its diagonal. `column` is the first of a gapless run, or -1.
  struct Moves {
    const int* to;
    const double* value;
    int count;
    int column;
  };

  Moves side_of(const int* first, const int* end) const {
    const auto count = static_cast<int>(end - first);
    const bool gapless = count > 0 && end[-1] - *first == count - 1;
    return {first, graph_.value + (first - graph_.to), count, gapless ? *first : -1};
  }

  static long double total(const Moves& moves, const double* x) {
    using Run = Eigen::Map<const Eigen::Matrix<double, kRun, 1>>;
    long double sum = 0;
    int e = 0;
    for (; moves.column >= 0 && e + kRun <= moves.count; e += kRun) {
      sum += Run(moves.value + e).dot(Run(x + moves.column + e));
    }
    while (e < moves.count) {
      double run = 0;
      for (const int end = std::min(moves.count, e + kRun); e < end; ++e)
        run += moves.value[e] * x[moves.to[e]];
      sum += run;
    }
    return sum;
  }

  static void spread(const Moves& moves, double mass, double* y) {
    if (moves.column >= 0) return add_scaled(y + moves.column, mass, moves.value, moves.count);
    for (int e = 0; e < moves.count; ++e) y[moves.to[e]] += mass * moves.value[e];
  }

  const System& system_;
  Rows graph_;
  Runtime& runtime_;
  std::vector<std::array<Moves, 2>> sides_;
};

}  // namespace fastmarkov
