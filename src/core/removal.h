#pragma once

#include "iterate.h"

namespace fastmarkov {

// The nodes on the way to a target. Each has a `state` from 1 or else 0, a `chance` of reaching the
// target, its mean number of `visits`, and its mass at the `start`.
struct Passage {
  Rows rows;
  Span<int> state;
  Span<double> chance;
  Span<double> visits;
  Span<double> start;
};

// The chance of reaching the target by way of a state, for several states at once, since reading
// the rows is most of a sweep (Gauss-Seidel). Values only rise, and a sweep that raises them by d
// leaves them at most visits . d short at the start.
class RemovalSweeps {
 public:
  static constexpr int kWidth = 8;

  RemovalSweeps(const Passage& passage, Span<int> states)
      : passage_(passage), count_(states.size()), values_(Index{kWidth} * passage.rows.count, 0.0) {
    lane_.assign(passage.rows.count, -1);
    for (int i = 0; i < passage.rows.count; ++i) {
      const Index lane = std::find(states.begin(), states.end(), passage.state[i]) - states.begin();
      if (lane < count_) lane_[i] = static_cast<std::int8_t>(lane);
      if (lane < count_) at(i)[lane] = passage.chance[i];
    }
  }

  // Writes each state's chance and returns their relative bound, or nothing if paths are too long.
  std::optional<double> run(double* chances, Runtime& runtime) {
    double earlier = INFINITY;
    for (int sweeps = 1;; ++sweeps) {
      const Lanes short_by = sweep(runtime);
      if (sweeps % 4 != 0) continue;
      const Lanes found = weighted_by(passage_.start);
      const double gap = (short_by / (found + DBL_MIN)).maxCoeff();
      if (gap < 1e-11) {
        std::copy_n(found.data(), count_, chances);
        const double bound = 1.01 * (gap + (rounding() / (found + DBL_MIN)).maxCoeff());
        return bound <= kErrorLimit ? std::optional<double>(bound) : std::nullopt;
      }
      if (sweeps % 16 == 0 && !(gap < std::exchange(earlier, gap) / 2)) return std::nullopt;
    }
  }

 private:
  using Lanes = Eigen::Array<double, kWidth, 1>;

  Eigen::Map<Lanes> at(Index node) { return Lanes::Map(&values_[node * kWidth]); }

  Lanes sweep(Runtime& runtime) {
    const Rows& rows = passage_.rows;
    const Index last = rows.entries() - 1;
    Lanes raised = Lanes::Zero();
    for (int i = 0; i < rows.count; ++i) {
      Lanes total = Lanes::Zero();
      for (int e = rows.start[i], end = rows.start[i + 1]; e < end; ++e) {
        __builtin_prefetch(at(rows.to[std::min<Index>(e + 24, last)]).data());
        total += rows.value[e] * at(rows.to[e]);
      }
      if (lane_[i] >= 0) total[lane_[i]] = passage_.chance[i];
      raised += passage_.visits[i] * (total - at(i));
      at(i) = total;
      if (i % 4096 == 0) runtime.checkpoint();
    }
    return raised;
  }

  template <class Weights>
  Lanes weighted_by(const Weights& weights) {
    Lanes total = Lanes::Zero();
    for (int i = 0; i < passage_.rows.count; ++i) {
      if (weights[i] != 0) total += weights[i] * at(i);
    }
    return total;
  }

  Lanes rounding() {
    Buffer<double> weights(passage_.rows.count);
    for (int i = 0; i < passage_.rows.count; ++i)
      weights[i] = passage_.visits[i] * (passage_.rows.degree(i) + 2) * DBL_EPSILON;
    return weighted_by(weights);
  }

  const Passage& passage_;
  Index count_;
  Buffer<double> values_;
  std::vector<std::int8_t> lane_;  // Of each node's state, or -1.
};

// The same for any number of distinct `states`.
inline std::optional<double> chances_by_way_of(const Passage& passage, Span<int> states,
                                               double* chances, Runtime& runtime) {
  constexpr Index kWidth = RemovalSweeps::kWidth;
  std::vector<double> bounds((states.size() + kWidth - 1) / kWidth, 0.0);
  std::atomic<bool> failed{false};
  runtime.require_memory(16.0 * kWidth * passage.rows.count, "Removing these states");
  runtime.expect(static_cast<double>(bounds.size()));
  runtime.parallel_for(length(bounds), [&](Index block, int) {
    if (failed) return;
    const Index first = block * kWidth;
    const Span<int> some{states.data + first, std::min(kWidth, states.size() - first)};
    const std::optional<double> bound = RemovalSweeps(passage, some).run(chances + first, runtime);
    if (!bound) failed = true;
    bounds[block] = bound.value_or(0);
    runtime.advance(1);
  });
  if (failed) return std::nullopt;
  return *std::max_element(bounds.begin(), bounds.end());
}

}  // namespace fastmarkov
