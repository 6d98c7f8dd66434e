#pragma once

#include "search.h"
#include "system.h"

namespace fastmarkov {

// A level of a search separates the graph, and elimination must make some separator dense: lines
// and grids have narrow levels, web graphs wide ones.
inline bool has_wide_levels(const System& system, Index limit, Runtime& runtime) {
  const Rows& graph = system.graph();
  int busiest = system.node(0);
  for (int i = 0; i < system.size(); ++i) {
    if (graph.degree(system.node(i)) > graph.degree(busiest)) busiest = system.node(i);
  }
  Buffer<int> depth(graph.count, -1);
  Index expanded = 0;
  const Buffer<int> order = search(
      graph, {busiest}, depth, [&](int) { return ++expanded < 4 * limit; }, runtime);
  return length(order) - std::min(expanded, 4 * limit) > limit ||
         length(order) > limit / 4 * (depth[order.back()] + 1);
}

// Whether there are under `spare` more links than a tree has, leaving out those of the very busiest
// nodes, which can be eliminated last. A link is a move either way or both.
inline bool is_nearly_tree(const System& system, Index spare, Runtime& runtime) {
  const int n = system.size();
  if (system.entries() > 4 * Index{n}) return false;
  std::vector<int> degree(n, 0);
  for (int i = 0; i < n; ++i) {
    system.for_each_move(i, [&](int j, double) {
      ++degree[i];
      ++degree[j];
    });
  }
  const double busy = 10 * std::sqrt(n);
  Index links = 0;
  for (int i = 0; i < n; ++i) {
    if (i % kGrain == 0) runtime.checkpoint();
    if (degree[i] > busy) continue;
    system.for_each_move(i, [&](int j, double) {
      if (degree[j] > busy) return;
      links += j > i || system.graph().at(system.node(j), system.node(i)) == 0 ? 1 : 0;
    });
  }
  return links < n + spare;
}

// Whether a third of the nodes have only one other to go to, as on paths and at the tips of trees.
inline bool has_many_twigs(const System& system) {
  Index twigs = 0;
  for (int i = 0; i < system.size(); ++i) {
    const int node = system.node(i);
    const int degree = system.graph().degree(node);
    twigs += degree == 1 || (degree == 2 && system.graph().at(node, node) > 0) ? 1 : 0;
  }
  return 3 * twigs > system.size();
}

// How many of the first `nodes` move to a later one, and how many to an earlier one, until both are
// over `enough`. Moves to the hubs after them do not count.
inline std::pair<int, int> count_ways(const Rows& graph, int nodes, int enough) {
  int rising = 0;
  int falling = 0;
  for (int i = 0; i < nodes && std::min(rising, falling) <= enough; ++i) {
    int end = graph.start[i + 1];
    while (end > graph.start[i] && graph.to[end - 1] >= nodes) --end;
    if (end == graph.start[i]) continue;
    rising += graph.to[end - 1] > i ? 1 : 0;
    falling += graph.to[graph.start[i]] < i ? 1 : 0;
  }
  return {rising, falling};
}

// Whether nearly all of them move one way only, as citations do.
inline bool runs_one_way(const Rows& graph, int nodes) {
  const auto [rising, falling] = count_ways(graph, nodes, nodes / 100);
  return std::min(rising, falling) <= nodes / 100;
}

// Whether every node leaks fast, as under a heavy discount.
inline bool is_soon_left(const System& system) {
  for (int i = 0; i < system.size(); ++i) {
    if (system.leak(i) < 0.1) return false;
  }
  return true;
}

// Whether an elimination is likely to make a dense matrix of over `width` nodes.
inline bool fills_in(const System& system, Index width, Runtime& runtime) {
  const Index beyond_grids = 8 * static_cast<Index>(std::sqrt(system.graph().count));
  return has_wide_levels(system, std::max(width, beyond_grids), runtime) &&
         !is_nearly_tree(system, width, runtime);
}

// Whether that fill is likely to be huge.
inline bool looks_tangled(const System& system, Runtime& runtime) {
  return system.entries() >= 60000 && fills_in(system, 2000, runtime);
}

// Whether it goes round wide layers, as through the days of a year. A sweep is then a whole round,
// and even planning an elimination takes longer than iterating.
inline bool is_wide_cycle(const System& system, Runtime& runtime) {
  return system.entries() >= 60000 && runs_one_way(system.graph(), system.graph().count) &&
         has_wide_levels(system, 150, runtime) && !is_nearly_tree(system, 150, runtime);
}

}  // namespace fastmarkov
