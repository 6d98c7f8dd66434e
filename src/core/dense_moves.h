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
    for (int first = 0; first < system.size(); first += kRun) add_band(first);
  }

  // The most that a sum of positive terms is off, relative to itself.
  double rounding() const {
    return (kRun / 2 + 2) * DBL_EPSILON +
           static_cast<double>((graph_.count / kRun + 4) * LDBL_EPSILON);
  }

  // Sets y[i] to the sum of p[i, j] x[j] over the graph's other nodes j. If `rough`, `rounding`
  // does not hold.
  void gather(const std::vector<double>& x, std::vector<long double>& y, bool rough) const {
    runtime_.parallel_ranges(system_.size(), kRun, [&](Index first, Index last, int) {
      if (rough && bands_[first / kRun].rows.rows > 0) {
        std::array<double, kRun> sums{};
        bands_[first / kRun].for_each_piece([&](Block<const double> piece, Index column) {
          add_times_column(sums.data(), piece, x.data() + column);
        });
        std::copy_n(sums.begin(), last - first, y.begin() + first);
        return;
      }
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
      for (Index b = length(bands_) * half / 2; b < length(bands_) * (half + 1) / 2; ++b) {
        spread_band(b, x.data(), run.data());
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

  // A run of neighbouring full rows, or none. The square that holds their diagonal is a copy
  // without it.
  struct Band {
    Block<const double> rows;
    Index node;
    std::vector<double> square;

    template <class Visit>
    void for_each_piece(const Visit& visit) const {
      const Index size = rows.rows;
      visit(rows.part(0, size, 0, node), 0);
      visit({square.data(), size, size, size}, node);
      visit(rows.part(0, size, node + size, rows.columns), node + size);
    }
  };

  void add_band(int first) {
    const Index size = std::min(kRun, system_.size() - first);
    const Index node = system_.node(first);
    const bool neighbours = system_.node(first + static_cast<int>(size) - 1) == node + size - 1;
    Band band{full_band(graph_, node, neighbours ? node + size : node), node, {}};
    for (Index i = 0; i < band.rows.rows; ++i) {
      band.square.insert(band.square.end(), band.rows[i] + node, band.rows[i] + node + size);
      band.square[i * size + i] = 0;
    }
    bands_.push_back(std::move(band));
  }

  void spread_band(Index b, const double* x, double* y) const {
    const Band& band = bands_[b];
    if (band.rows.rows > 0) {
      return band.for_each_piece([&](Block<const double> piece, Index column) {
        add_row_times(y + column, x + band.node, piece);
      });
    }
    const auto first = static_cast<int>(b * kRun);
    for (int i = first; i < std::min(first + kRun, system_.size()); ++i) {
      for (const Moves& side : sides_[i]) spread(side, x[system_.node(i)], y);
    }
  }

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
  std::vector<Band> bands_;
};

}  // namespace fastmarkov
