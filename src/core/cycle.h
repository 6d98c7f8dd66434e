#pragma once

#include "iterate.h"
#include "propagate.h"

namespace fastmarkov {

// The long run of a schedule that repeats and mixes quickly, by stepping round it, with a proof.
// If x comes back from a cycle within r of itself, and c cycles shrink every difference by a share
// d, then x is within c r / d of the true law, and so is each step after it.
class CycleMethod {
 public:
  // `graphs.phase` has the cycle. Node i adds to the column `column[i]` (from 1) of a result.
  CycleMethod(const Schedule& graphs, Span<int> column, Runtime& runtime)
      : graphs_(graphs),
        column_(column),
        runtime_(runtime),
        size_(graphs.phase.size()),
        nodes_(graphs.models[0].nodes()),
        x_(graphs.most_rows()),
        y_(x_.size()),
        heaviest_(size_) {
    for (const Model& graph : graphs.models)
      steppers_.emplace_back(graph.rows, graph.nodes(), runtime);
  }

  // Writes a row of `laws` for each step. Returns the proved bound, or nothing.
  std::optional<double> run(double* laws, int columns) {
    const double rounding = rounding_in_a_cycle();
    if (!(rounding < kErrorLimit)) return std::nullopt;
    // From one likely node, so that the nodes that are left for good stay at exactly zero.
    std::fill(x_.begin(), x_.end(), 1.0);
    for (Index t = -kLead - kLead / 4; t < -kLead; ++t) step(t);
    const int start = heaviest();
    std::fill(x_.begin(), x_.end(), 0.0);
    x_[start] = 1;
    for (Index t = -kLead; t < 0; ++t) step(t);

    // Every entry must settle, however small. Each pass is long enough to show progress.
    const Index rounds = (kLead + size_ - 1) / size_;
    for (double earlier = INFINITY;;) {
      const double total = sum(x_.data(), nodes_);
      for (double& mass : x_) mass /= total;
      const Buffer<double> before = x_;
      record_cycle(laws, columns);
      double residual = 0;
      double change = 0;
      for (int i = 0; i < nodes_; ++i) {
        const double gap = std::abs(x_[i] - before[i]);
        residual += gap;
        change = std::max(change, gap / (std::max(x_[i], before[i]) + DBL_MIN));
      }
      if (change < 1e-13) return prove(1.01 * (residual + rounding), rounding);
      if (!(change < 0.5 * std::exchange(earlier, change))) return std::nullopt;
      for (Index t = size_; t < rounds * size_; ++t) step(t);
    }
  }

 private:
  static constexpr Index kLead = 96;

  Index in_cycle(Index t) const { return (t % size_ + size_) % size_; }
  Stepper& stepper_at(Index t) { return steppers_[graphs_.phase_at(in_cycle(t))]; }

  Eigen::Map<const Eigen::ArrayXd> masses() const { return {x_.data(), nodes_}; }

  int heaviest() const {
    const double most = masses().maxCoeff();
    return static_cast<int>(std::find(x_.begin(), x_.begin() + nodes_ - 1, most) - x_.begin());
  }

  void step(Index t) {
    stepper_at(t).forward(x_.data(), y_.data());
    x_.swap(y_);
    runtime_.checkpoint();
  }

  void record_cycle(double* laws, int columns) {
    // A few steps are gathered first, since a step's entries lie far apart in the result.
    constexpr Index kBatch = 32;
    Buffer<double> batch(std::min(kBatch, size_) * columns);
    for (Index first = 0; first < size_; first += kBatch) {
      const Index count = std::min(kBatch, size_ - first);
      std::fill(batch.begin(), batch.end(), 0.0);
      for (Index t = 0; t < count; ++t) {
        step(first + t);
        heaviest_[first + t] = heaviest();
        double* law = &batch[t * columns];
        for (int i = 0; i < nodes_; ++i) law[column_[i] - 1] += x_[i];
      }
      for (Index c = 0; c < columns; ++c) {
        for (Index t = 0; t < count; ++t) laws[c * size_ + first + t] = batch[t * columns + c];
      }
    }
  }

  // Of a unit of mass: sums into a node, and rows that miss one. Infinite if a row is unknown.
  double rounding_in_a_cycle() const {
    std::vector<double> each;
    for (const Model& graph : graphs_.models) {
      const Rows& rows = graph.rows;
      std::vector<int> into(rows.count, 0);
      int most = 0;
      for (int i = 0; i < rows.count; ++i) {
        if (rows.degree(i) == 0) return INFINITY;
        most = std::max(most, rows.degree(i));
      }
      for (int e = 0; e < rows.entries(); ++e) ++into[rows.to[e]];
      const double terms = 2.0 + most + *std::max_element(into.begin(), into.end());
      each.push_back(terms * (1 + rows.count - nodes_) * DBL_EPSILON / 2);
    }
    double total = nodes_ * DBL_EPSILON;
    for (Index t = 0; t < size_; ++t) total += each[graphs_.phase_at(t)];
    return total;
  }

  // Goes back from the end of a cycle. A stretch of steps in which every node has the chance d to
  // end on one node shrinks differences by the share d (Doeblin).
  std::optional<double> prove(double residual, double rounding) {
    const Index earliest = -std::max(2 * size_, 16 * kLead);
    double log_kept = 0;
    for (Index t = 0; t > earliest;) {
      std::fill(x_.begin(), x_.end(), 0.0);
      x_[heaviest_[in_cycle(t - 1)]] = 1;
      for (double least = 0, most = 1; least < most / 2 && t > earliest;) {
        stepper_at(--t).backward(x_.data(), y_.data());
        x_.swap(y_);
        runtime_.checkpoint();
        least = masses().minCoeff();
        most = masses().maxCoeff();
        if (least >= most / 2) log_kept += std::log1p(-0.99 * least);
      }
      const Index cycles = (size_ - 1 - t) / size_;
      const double bound = static_cast<double>(cycles) * residual / -std::expm1(log_kept);
      if (log_kept < 0 && bound + rounding <= kErrorLimit) return bound + rounding;
    }
    return std::nullopt;
  }

  const Schedule& graphs_;
  Span<int> column_;
  Runtime& runtime_;
  Index size_;
  int nodes_;
  Buffer<double> x_;
  Buffer<double> y_;
  std::vector<int> heaviest_;  // After each step.
  std::vector<Stepper> steppers_;
};

}  // namespace fastmarkov
