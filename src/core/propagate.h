#pragma once

#include <cfloat>

#include "model.h"
#include "product.h"

namespace fastmarkov {

// One step of a chain whose rows past `nodes` are hubs, which pass on at once what they get.
class Stepper {
 public:
  Stepper(const Rows& graph, int nodes, Runtime& runtime)
      : graph_(graph), nodes_(nodes), runtime_(runtime) {}

  // y = x P. Rows are split in two whatever the thread count, which keeps the rounding fixed.
  void forward(const double* x, double* y) {
    const bool split = graph_.entries() > 4 * kFineGrain;
    const int middle = split
                           ? static_cast<int>(std::lower_bound(graph_.start, graph_.start + nodes_,
                                                               graph_.start[nodes_] / 2) -
                                              graph_.start)
                           : nodes_;
    if (split) other_.resize(graph_.count);
    double* other = other_.data();
    runtime_.parallel_for(split ? 2 : 1, [&](Index half, int) {
      double* sums = half == 0 ? y : other;
      std::fill_n(sums, graph_.count, 0);
      const int first = half == 0 ? 0 : middle;
      const int end = half == 0 ? middle : nodes_;
      for (int i = first; i < end;) {
        const int stop = std::min(end, i + kBand);
        if (const Block<const double> band = wide_band(i, stop); band.rows > 0) {
          add_row_times(sums, x + std::exchange(i, stop), band);
        }
        for (; i < stop; ++i) {
          if (x[i] != 0) spread(i, x[i], sums);
        }
      }
    });
    if (split) add_scaled(y, 1, other, graph_.count);
    empty_hubs(y);
  }

  // y = the row of P for `node`.
  void forward_from(int node, double* y) const {
    std::fill_n(y, graph_.count, 0);
    spread(node, 1, y);
    empty_hubs(y);
  }

  // y = P x. The hubs' entries of x are set first.
  void backward(double* x, double* y) {
    for (int hub = nodes_; hub < graph_.count; ++hub) x[hub] = gather(hub, x);
    runtime_.parallel_ranges(
        nodes_, std::max<Index>(kBand, graph_.grain(kFineGrain)),
        [&](Index first, Index last, int) {
          if (const Block<const double> band = wide_band(first, last); band.rows > 0) {
            std::fill(y + first, y + last, 0.0);
            return add_times_column(y + first, band, x);
          }
          for (Index i = first; i < last; ++i) y[i] = gather(static_cast<int>(i), x);
        },
        graph_.entries() > 4 * kFineGrain);
  }

 private:
  static constexpr int kBand = 64;

  Block<const double> wide_band(Index first, Index last) const {
    return full_band(graph_, first, graph_.count >= 16 ? last : first);
  }

  // Whether a row's columns are many and consecutive, as in a dense chain.
  bool is_run(int i) const {
    const int degree = graph_.degree(i);
    return degree >= 16 &&
           graph_.to[graph_.start[i + 1] - 1] - graph_.to[graph_.start[i]] == degree - 1;
  }

  void spread(int i, double mass, double* y) const {
    const int* to = graph_.to;
    const double* value = graph_.value;
    const int first = graph_.start[i];
    if (is_run(i)) return add_scaled(y + to[first], mass, value + first, graph_.degree(i));
    for (int e = graph_.start[i], end = graph_.start[i + 1]; e < end; ++e) {
      y[to[e]] += mass * value[e];
    }
  }

  void empty_hubs(double* y) const {
    for (int hub = graph_.count - 1; hub >= nodes_; --hub) {
      if (y[hub] != 0) spread(hub, std::exchange(y[hub], 0), y);
    }
  }

  double gather(int i, const double* x) const {
    const int first = graph_.start[i];
    if (is_run(i)) return dot(graph_.value + first, x + graph_.to[first], graph_.degree(i));
    double total = 0;
    for (int e = graph_.start[i], end = graph_.start[i + 1]; e < end; ++e) {
      total += graph_.value[e] * x[graph_.to[e]];
    }
    return total;
  }

  Rows graph_;
  int nodes_;
  Runtime& runtime_;
  Buffer<double> other_;
};

// A distribution over nodes, moved on step by step. Mass on an unknown row stops it.
class Propagation {
 public:
  Propagation(const Schedule& graphs, Runtime& runtime)
      : graphs_(graphs), runtime_(runtime), most_rows_(graphs.most_rows()) {
    for (const Model& graph : graphs.models) {
      steppers_.emplace_back(graph.rows, graph.nodes(), runtime);
      std::vector<int>& unknown = unknown_.emplace_back();
      for (int i = 0; i < graph.nodes(); ++i) {
        if (graph.rows.degree(i) == 0) unknown.push_back(i);
      }
    }
  }

  // Goes to time 0, with a row of `starts` as its mass. Its phases are those from `first_phase` on.
  void begin(const Rows& starts, int row, Index first_phase = 0) {
    x_.assign(most_rows_, 0.0);
    y_.resize(x_.size());
    for (int e = starts.start[row]; e < starts.start[row + 1]; ++e)
      x_[starts.to[e]] = starts.value[e];
    first_phase_ = first_phase;
    time_ = told_ = saved_at_ = period_ = 0;
  }

  const Buffer<double>& mass() const { return x_; }
  Index time() const { return time_; }
  int phase() const { return graphs_.phase_at(first_phase_ + time_); }

  // Moves to `time`, dropping what lies on `removed` before each step.
  // Returns the unknown row that is in the way, or -1.
  int advance_to(Index time, Span<int> removed) {
    while (time_ < time) {
      if (period_ > 0) time_ += (time - time_ - 1) / period_ * period_;
      const int phase = graphs_.phase_at(first_phase_ + ++time_);
      for (const int node : removed) x_[node - 1] = 0;
      for (const int node : unknown_[phase]) {
        if (x_[node] > 0) return node;
      }
      steppers_[phase].forward(x_.data(), y_.data());
      x_.swap(y_);
      if (time_ % 64 == 0 || graphs_.models[phase].rows.entries() > 4096)
        runtime_.advance(time_ - std::exchange(told_, time_));
      if (period_ == 0 && time_ >= 64 && graphs_.phase.empty()) look_for_period();
    }
    return -1;
  }

 private:
  // If each mass is back within a rounding a step of its saved value, no later period moves it
  // more, since no chance is negative. So skipping periods errs no more than stepping may.
  void look_for_period() {
    const Index lag = time_ - saved_at_;
    const double slack = static_cast<double>(lag) * DBL_EPSILON;
    const auto is_back = [&](Index i) { return std::abs(x_[i] - saved_[i]) <= slack * saved_[i]; };
    if (saved_at_ > 0 && is_back(differing_)) {
      const Index nodes = graphs_.models[0].nodes();
      for (differing_ = 0; differing_ < nodes && is_back(differing_);) ++differing_;
      if (differing_ == nodes) period_ = lag;
      differing_ %= nodes;
    }
    if (lag >= std::max<Index>(64, time_ / 4)) {
      saved_ = x_;
      saved_at_ = time_;
    }
  }

  const Schedule& graphs_;
  Runtime& runtime_;
  int most_rows_;
  Buffer<double> x_;
  Buffer<double> y_;
  std::vector<Stepper> steppers_;
  std::vector<std::vector<int>> unknown_;
  Index first_phase_ = 0;
  Index time_ = 0;
  Index told_ = 0;
  Buffer<double> saved_;
  Index saved_at_ = 0;
  Index differing_ = 0;  // The node that last differed, which is tried first.
  Index period_ = 0;
};

// The chance, from each row of `starts`, of being on a node flagged in `goal` at each of the
// ascending `times`. Written time by time. One pass serves every start.
inline void chances_ahead(const Model& graph, const Rows& starts, Span<double> times,
                          Buffer<double> goal, double* out, Runtime& runtime) {
  Stepper stepper(graph.rows, graph.nodes(), runtime);
  goal.resize(graph.rows.count, 0.0);
  Buffer<double> next(goal.size());
  for (Index t = 0, time = 0; t < times.size(); ++t) {
    for (; time < static_cast<Index>(times[t]); ++time, goal.swap(next)) {
      stepper.backward(goal.data(), next.data());
      runtime.advance(1);
    }
    for (int s = 0; s < starts.count; ++s, ++out) {
      *out = 0;
      for (int e = starts.start[s]; e < starts.start[s + 1]; ++e)
        *out += starts.value[e] * goal[starts.to[e]];
    }
  }
}

// Turns the reward at each node into its expected total at times 0 to `steps`, discounted. Returns
// whether further steps would change nothing.
inline bool add_later_rewards(const Schedule& graphs, Buffer<double>& total, Index steps,
                              double discount, Runtime& runtime) {
  std::vector<Stepper> steppers;
  steppers.reserve(graphs.models.size());
  for (const Model& graph : graphs.models)
    steppers.emplace_back(graph.rows, graph.nodes(), runtime);
  const Buffer<double> reward = total;
  total.resize(graphs.most_rows(), 0.0);
  Buffer<double> next(total.size());
  runtime.expect(static_cast<double>(steps));
  bool changed = true;
  for (; changed && steps > 0; runtime.advance(1)) {
    steppers[graphs.phase_at(steps--)].backward(total.data(), next.data());
    changed = !graphs.phase.empty();
    for (Index i = 0; i < length(reward); ++i) {
      const double value = reward[i] + discount * next[i];
      changed = std::exchange(total[i], value) != value || changed;
    }
  }
  total.resize(reward.size());
  return !changed;
}

}  // namespace fastmarkov
