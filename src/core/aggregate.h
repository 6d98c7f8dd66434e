#pragma once

#include "direct.h"
#include "iterate.h"

namespace fastmarkov {

// Iteration cannot prove anything across weak joins, since the time to leave is too long. So each
// block is represented by an anchor. Away from the anchors every solve is short and provable; the
// chain watched on the anchors is small, and is eliminated. No step subtracts, so relative errors
// of e in the solves give at most 2 (m + 1) e with m anchors (O'Cinneide 1993).
class AggregatedSolver {
 public:
  AggregatedSolver(const System& system, std::vector<int> anchors, Index products, Engine& engine)
      : system_(system),
        anchors_(std::move(anchors)),
        products_(products),
        inner_(without_anchors()),
        iteration_(inner_, engine.runtime) {
    if (!anchors_.empty()) watch_anchors(engine);
  }

  // Replaces the column x by its solution and returns its bound, if that is within `limit`.
  std::optional<double> solve(Side side, Block<Wide> x, double limit) {
    if (!anchors_.empty() && !outer_solver_) return std::nullopt;
    const Index m = length(anchors_);
    // Iteration is in doubles, so b is moved high in their range to leave room below it.
    Wide scale;
    for (Index i = 0; i < x.rows; ++i) scale += x[i][0];
    if (scale.is_zero()) return 0.0;
    scale = Wide(m == 0 ? 1e200 : 1e50) / scale;
    std::vector<double> inner(inner_.size());
    for (int i = 0; i < inner_.size(); ++i) {
      inner[i] = static_cast<double>(x[outer_place(i)][0] * scale);
      if (inner[i] < kSafeRange && !x[outer_place(i)][0].is_zero()) return std::nullopt;
    }
    Buffer<Wide> outer(m);
    for (Index a = 0; a < m; ++a) outer[a] = x[anchors_[a]][0] * scale;
    const std::optional<double> bound = side == Side::kRight ? solve_right(inner, outer, limit / 2)
                                                             : solve_left(inner, outer, limit / 2);
    if (!bound) return std::nullopt;
    const double total = *bound + 2 * static_cast<double>(m + 1) * hit_bound_;
    if (!(total <= limit && sum(inner.data(), length(inner)) < INFINITY)) return std::nullopt;
    for (int i = 0; i < inner_.size(); ++i) x[outer_place(i)][0] = Wide(inner[i]) / scale;
    for (Index a = 0; a < m; ++a) x[anchors_[a]][0] = outer[a] / scale;
    return total;
  }

 private:
  System without_anchors() const {
    std::vector<int> nodes;
    std::vector<double> leak;
    for (int i = 0; i < system_.size(); ++i) {
      if (std::binary_search(anchors_.begin(), anchors_.end(), i)) continue;
      nodes.push_back(system_.node(i));
      leak.push_back(system_.leak(i));
    }
    return System(system_.graph(), std::move(nodes), std::move(leak));
  }

  int outer_place(int inner) const { return system_.place(inner_.node(inner)); }

  // The chance of going straight from node i to anchor a, or out of the system if a is past them.
  double move_to(int i, Index a) const {
    if (a == length(anchors_)) return system_.for_each_move(i, [](int, double) {});
    return system_.graph().at(system_.node(i), system_.node(anchors_[a]));
  }

  template <class Visit>
  void for_each_inner_move(Index a, const Visit& visit) const {
    system_.for_each_move(anchors_[a], [&](int j, double p) {
      const int i = inner_.place(system_.node(j));
      if (i >= 0) visit(i, p);
    });
  }

  void watch_anchors(Engine& engine) {
    const Index m = length(anchors_);
    engine.runtime.require_memory(8.0 * static_cast<double>(m) * inner_.size(), "Aggregation");
    hits_.assign(m + 1, std::vector<double>(inner_.size()));
    for (Index a = 0; a <= m; ++a) {
      for (int i = 0; i < inner_.size(); ++i) hits_[a][i] = move_to(outer_place(i), a);
      const std::optional<double> bound = iteration_.solve(
          Side::kRight, hits_[a], products_, kErrorLimit / 4 / static_cast<double>(m + 1));
      if (!bound) return;
      hit_bound_ = std::max(hit_bound_, *bound);
    }
    for (Index a = 0; a < m; ++a) {
      for (Index b = 0; b <= m; ++b) {
        double total = move_to(anchors_[a], b);
        for_each_inner_move(a, [&](int i, double p) { total += p * hits_[b][i]; });
        if (total > 0 && total < kSafeRange) return;
        if (total > 0) watched_.add(static_cast<int>(b), total);
      }
      watched_.end_row();
    }
    watched_.end_row();
    FrontPlan plan = dense_plan(static_cast<int>(m));
    outer_system_.emplace(watched_.view(), plan.order);
    outer_solver_.emplace(*outer_system_, std::move(plan), engine);
  }

  std::optional<double> solve_right(std::vector<double>& inner, Buffer<Wide>& outer,
                                    double allowed) {
    const std::optional<double> bound = iteration_.solve(Side::kRight, inner, products_, allowed);
    if (!bound || outer.empty()) return bound;
    for (Index a = 0; a < length(outer); ++a) {
      for_each_inner_move(a, [&](int i, double p) { outer[a] += p * inner[i]; });
    }
    outer_solver_->solve(Side::kRight, as_block(outer, length(outer), 1));
    for (Index a = 0; a < length(outer); ++a) {
      add_scaled(inner.data(), static_cast<double>(outer[a]), hits_[a].data(), length(inner));
    }
    return bound;
  }

  std::optional<double> solve_left(std::vector<double>& inner, Buffer<Wide>& outer,
                                   double allowed) {
    for (Index a = 0; a < length(outer); ++a) {
      outer[a] += std::inner_product(inner.begin(), inner.end(), hits_[a].begin(), 0.0);
    }
    if (!outer.empty()) outer_solver_->solve(Side::kLeft, as_block(outer, length(outer), 1));
    for (Index a = 0; a < length(outer); ++a) {
      for_each_inner_move(a,
                          [&](int i, double p) { inner[i] += p * static_cast<double>(outer[a]); });
    }
    return iteration_.solve(Side::kLeft, inner, products_, allowed);
  }

  const System& system_;
  std::vector<int> anchors_;
  Index products_;
  System inner_;
  IterativeSolver iteration_;
  std::vector<std::vector<double>>
      hits_;  // The chance of reaching each anchor, or the exit, first.
  double hit_bound_ = 0;
  OwnedRows watched_;
  std::optional<System> outer_system_;
  std::optional<DirectSolver> outer_solver_;
};

}  // namespace fastmarkov
