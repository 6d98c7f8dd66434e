#pragma once

#include "model.h"

namespace fastmarkov {

struct BestPath {
  std::vector<int> nodes;
  double log_probability;
};

// The likeliest path of `steps` steps from the distribution `start` (Viterbi 1967).
// Of equal paths, the one through earlier nodes wins.
inline BestPath most_likely_path(const Schedule& chains, const Schedule& graphs, Span<double> start,
                                 Index steps, Runtime& runtime) {
  const auto n = static_cast<int>(start.size());
  runtime.require_memory(4.0 * n * static_cast<double>(steps), "Finding the likeliest path");
  std::vector<Buffer<double>> logs;
  for (Index m = 0; m < length(graphs.models); ++m) {
    const Model& chain = chains.models[m];
    const Rows& rows = graphs.models[m].rows;
    Buffer<double>& entries = logs.emplace_back(rows.entries());
    for (int i = 0; i < rows.count; ++i) {
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        const bool has_jump = rows.count > n && i < n && rows.to[e] < n;
        entries[e] =
            std::log(has_jump ? chain.probability(i, chain.state_of(rows.to[e])) : rows.value[e]);
      }
    }
  }
  std::vector<double> score(graphs.most_rows());
  std::vector<double> next(score.size());
  std::vector<int> came_from(score.size(), 0);
  std::transform(start.begin(), start.end(), score.begin(), [](double p) { return std::log(p); });
  Buffer<int> previous(n * steps);
  runtime.expect(static_cast<double>(steps));
  for (Index t = 0; t < steps; ++t) {
    const int phase = graphs.phase_at(t + 1);
    const Rows& rows = graphs.models[phase].rows;
    const auto leave = [&](int i, double own, int origin) {
      for (int e = rows.start[i]; own > -INFINITY && e < rows.start[i + 1]; ++e) {
        if (own + logs[phase][e] <= next[rows.to[e]]) continue;
        next[rows.to[e]] = own + logs[phase][e];
        came_from[rows.to[e]] = origin;
      }
    };
    std::fill(next.begin(), next.end(), -INFINITY);
    for (int i = 0; i < n; ++i) leave(i, score[i], i);
    // A hub passes on its best arrival within the same step.
    for (int hub = rows.count - 1; hub >= n; --hub) leave(hub, next[hub], came_from[hub]);
    std::copy_n(came_from.begin(), n, &previous[t * n]);
    score.swap(next);
    runtime.advance(1);
  }
  const auto best = std::max_element(score.begin(), score.begin() + n);
  BestPath path{std::vector<int>(steps + 1, static_cast<int>(best - score.begin())), *best};
  for (Index t = steps; t > 0; --t) path.nodes[t - 1] = previous[(t - 1) * n + path.nodes[t]];
  return path;
}

}  // namespace fastmarkov
