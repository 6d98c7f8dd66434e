#pragma once

#include "model.h"

namespace fastmarkov {

struct BestPath {
  std::vector<int> nodes;
  double log_probability;
};

// The likeliest path of `steps` steps from the distribution `start` (Viterbi 1967).
// Of equal paths, the one through earlier nodes wins.
inline BestPath most_likely_path(const Schedule& graphs, Span<double> start, Index steps,
                                 Runtime& runtime) {
  const auto n = static_cast<int>(start.size());
  runtime.require_memory(4.0 * n * static_cast<double>(steps), "Finding the likeliest path");
  std::vector<Buffer<double>> logs;
  for (const Model& graph : graphs.models) {
    const Rows& rows = graph.rows;
    Buffer<double>& entries = logs.emplace_back(rows.entries());
    for (int i = 0; i < rows.count; ++i) {
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        const bool has_jump = graph.has_hub() && i < n && rows.to[e] < n;
        entries[e] = std::log(has_jump ? graph.probability(i, rows.to[e]) : rows.value[e]);
      }
    }
  }
  std::vector<double> score(n + 1);
  std::vector<double> next(n + 1);
  std::transform(start.begin(), start.end(), score.begin(), [](double p) { return std::log(p); });
  Buffer<int> previous((n + 1) * steps, 0);
  runtime.expect(static_cast<double>(steps));
  for (Index t = 0; t < steps; ++t) {
    const int phase = graphs.phase_at(t + 1);
    const Rows& rows = graphs.models[phase].rows;
    int* came_from = &previous[t * (n + 1)];
    std::fill(next.begin(), next.end(), -INFINITY);
    // The hub comes last, and passes on its best arrival within the same step.
    for (int i = 0; i < rows.count; ++i) {
      const double own = i < n ? score[i] : next[n];
      for (int e = rows.start[i]; own > -INFINITY && e < rows.start[i + 1]; ++e) {
        if (own + logs[phase][e] <= next[rows.to[e]]) continue;
        next[rows.to[e]] = own + logs[phase][e];
        came_from[rows.to[e]] = i < n ? i : came_from[n];
      }
    }
    score.swap(next);
    runtime.advance(1);
  }
  const auto best = std::max_element(score.begin(), score.begin() + n);
  BestPath path{std::vector<int>(steps + 1, static_cast<int>(best - score.begin())), *best};
  for (Index t = steps; t > 0; --t) path.nodes[t - 1] = previous[(t - 1) * (n + 1) + path.nodes[t]];
  return path;
}

}  // namespace fastmarkov
