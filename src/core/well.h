#pragma once

#include "random.h"
#include "rows.h"

namespace fastmarkov {

// The node that a short walk from `node` enters most often, after that number of times.
inline std::pair<Index, int> most_entered(const Rows& graph, int node) {
  RandomStream stream(1);
  std::vector<int> path;
  for (Index budget = std::min<Index>(graph.entries() / 8, 1 << 16); budget > 0;) {
    const int first = graph.start[node];
    const int end = graph.start[node + 1];
    budget -= end - first;
    const auto chance = [&](int e) { return graph.to[e] == node ? 0 : graph.value[e]; };
    double left = 0;
    for (int e = first; e < end; ++e) left += chance(e);
    left *= stream.uniform();
    int e = first;
    while (e + 1 < end && (left -= chance(e)) > 0) ++e;
    path.push_back(node = graph.to[e]);
  }
  std::sort(path.begin(), path.end());
  std::pair<Index, int> best{0, node};
  for (auto run = path.begin(); run != path.end();) {
    const auto end = std::find_if(run, path.end(), [&](int other) { return other != *run; });
    best = std::max(best, {end - run, *run});
    run = end;
  }
  return best;
}

// A node that walks from the `first` or `last` of a closed class keep coming back to, as they do to
// a queue's empty state; else -1.
inline int find_well(const Rows& graph, int first, int last) {
  const auto [visits, node] = std::max(most_entered(graph, first), most_entered(graph, last));
  return visits >= 12 ? node : -1;
}

}  // namespace fastmarkov
