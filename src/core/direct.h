#pragma once

#include <optional>

#include "factor.h"

namespace fastmarkov {

// Solves by elimination in doubles, and again in Wide numbers if underflow could have mattered.
class DirectSolver {
 public:
  DirectSolver(const System& system, FrontPlan plan, Engine& engine)
      : system_(system),
        plan_(std::move(plan)),
        engine_(engine),
        factor_(std::in_place, system, plan_, engine),
        smallest_pivot_(factor_->smallest_pivot()) {}

  // Replaces each column of `x` by its solution. Without `whole`, each column has one unit
  // source, and only the entry there need be right.
  void solve(Side side, Block<Wide> x, bool whole = true) {
    if (!wide_factor_ && smallest_pivot_ >= kSafeRange) {
      Buffer<double> narrow = solved(*factor_, side, x, whole);
      const Block<double> result = as_block(narrow, x.rows, x.columns);
      if (is_in_range(side, x, result, whole)) return restore(result, x);
    }
    // Often only the answer is out of range, as far up a queue.
    if (factor_ && factor_->is_far_from_underflow() && engine_.runtime.fits(24 * plan_.numbers()))
      wide_factor_.emplace(*factor_);
    factor_.reset();
    if (!wide_factor_) wide_factor_.emplace(system_, plan_, engine_);
    Buffer<Wide> wide = solved(*wide_factor_, side, x, whole);
    restore(as_block(wide, x.rows, x.columns), x);
  }

 private:
  template <class T>
  Buffer<T> solved(const Factor<T>& factor, Side side, Block<Wide> b, bool whole) const {
    Buffer<T> result(b.rows * b.columns);
    const Block<T> x = as_block(result, b.rows, b.columns);
    for (Index k = 0; k < b.rows; ++k) {
      const Wide* row = b[plan_.order[k]];
      for (Index c = 0; c < b.columns; ++c) x[k][c] = static_cast<T>(row[c]);
    }
    if (side == Side::kRight) {
      factor.solve_right(x, whole);
    } else {
      factor.solve_left(result.data());
    }
    return result;
  }

  template <class T>
  void restore(Block<T> ordered, Block<Wide> x) const {
    for (Index k = 0; k < x.rows; ++k) std::copy_n(ordered[k], x.columns, x[plan_.order[k]]);
  }

  // Underflow loses under 1e-308 of a flow, which is harmless if every true flow is far larger.
  bool is_in_range(Side side, Block<Wide> b, Block<double> x, bool whole) const {
    double low = INFINITY;
    double high = 1;
    bool zeros = false;
    for (const double* value = x[0]; value != x[x.rows]; ++value) {
      if (!(*value < 1 / kSafeRange)) return false;
      high = std::max(high, *value);
      low = *value > 0 ? std::min(low, *value) : low;
      zeros = zeros || *value == 0;
    }
    if (!whole) return true;
    return low * smallest_pivot_ >= kSafeRange * high && (!zeros || zeros_are_exact(side, b, x));
  }

  bool zeros_are_exact(Side side, Block<Wide> b, Block<double> x) const {
    bool exact = true;
    for (int i = 0; i < x.rows; ++i) {
      const double* own = x[plan_.position[i]];
      for (Index c = 0; c < x.columns; ++c) exact = exact && (own[c] > 0 || b[i][c].is_zero());
      system_.for_each_move(i, [&](int j, double) {
        const double* fed = own;
        const double* feeder = x[plan_.position[j]];
        if (side == Side::kLeft) std::swap(fed, feeder);
        for (Index c = 0; c < x.columns; ++c) exact = exact && (fed[c] > 0 || feeder[c] == 0);
      });
    }
    return exact;
  }

  const System& system_;
  FrontPlan plan_;
  Engine& engine_;
  std::optional<Factor<double>> factor_;
  std::optional<Factor<Wide>> wide_factor_;
  double smallest_pivot_;
};

}  // namespace fastmarkov
