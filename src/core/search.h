#pragma once

#include "rows.h"

namespace fastmarkov {

// Breadth-first search. Returns the nodes in order of visit and sets their `depth`, which is -1 on
// entry where unvisited. Nodes for which `expand` is false are visited but not left.
template <class Expand>
Buffer<int> search(const Rows& graph, const std::vector<int>& sources, Buffer<int>& depth,
                   const Expand& expand, Runtime& runtime) {
  Buffer<int> queue(graph.count + 1);
  // Marks as bits stay in cache when depths would not.
  std::vector<std::uint64_t> seen(graph.count / 64 + 1, 0);
  Index size = 0;
  const auto visit = [&](int node) {
    const std::uint64_t bit = std::uint64_t{1} << (node & 63);
    queue[size] = node;
    size += (seen[node >> 6] & bit) == 0 ? 1 : 0;
    seen[node >> 6] |= bit;
  };
  for (const int source : sources) visit(source);
  for (Index head = 0, level = 0, level_end = size; head < size; ++head) {
    if (head == level_end) {
      ++level;
      level_end = size;
      // In a wide level, reading rows in storage order is far faster.
      if (size - head > graph.count / 32 && size - head > 4096) {
        for (Index i = head; i < size; ++i) depth[queue[i]] = static_cast<int>(level);
        for (Index node = 0, i = head; i < size; ++node) {
          queue[i] = static_cast<int>(node);
          i += depth[node] == level ? 1 : 0;
        }
      }
    }
    const int node = queue[head];
    depth[node] = static_cast<int>(level);
    if (head + 8 < size) __builtin_prefetch(graph.to + graph.start[queue[head + 8]]);
    if (size == graph.count || !expand(node)) continue;
    for (int e = graph.start[node], end = graph.start[node + 1]; e < end; ++e) visit(graph.to[e]);
    if (head % kGrain == 0) runtime.checkpoint();
  }
  queue.resize(size);
  return queue;
}

// Marks each of the `pending` nodes that leads to a marked one through others of them, and leaves
// the rest pending. Passes in storage order, to and fro, are several times faster than a search,
// and few settle most graphs. They are capped, so the time stays linear: false means unsettled.
inline bool mark_by_passes(const Rows& graph, Buffer<int>& pending, std::vector<char>& marked,
                           Runtime& runtime) {
  for (Index pass = 0, earlier = 0; pass < 24; ++pass) {
    Index kept = 0;
    for (const int node : pending) {
      char found = 0;
      for (int e = graph.start[node]; e < graph.start[node + 1]; ++e) {
        if (e % 32 == 0 && found != 0) break;
        found = static_cast<char>(found | marked[graph.to[e]]);
      }
      marked[node] = found;
      pending[kept] = node;
      kept += found == 0 ? 1 : 0;
    }
    const Index gained = length(pending) - kept;
    pending.resize(kept);
    if (gained == 0 || kept == 0) return true;
    if (pass >= 3 && 2 * gained < 3 * earlier && 2 * gained > earlier && gained < kept / 32) break;
    earlier = gained;
    std::reverse(pending.begin(), pending.end());
    runtime.checkpoint();
  }
  return false;
}

// Adds to the `marked` nodes those that lead to one, never through a node that `stops`.
template <class Stops>
void mark_leading_to(const Rows& graph, std::vector<char>& marked, const Stops& stops,
                     Runtime& runtime) {
  Buffer<int> pending;
  pending.reserve(graph.count);
  for (int node = 0; node < graph.count; ++node) {
    if (marked[node] == 0 && !stops(node)) pending.push_back(node);
  }
  if (mark_by_passes(graph, pending, marked, runtime)) return;
  std::vector<int> sources;
  for (int node = 0; node < graph.count; ++node) {
    if (marked[node] != 0) sources.push_back(node);
  }
  Buffer<int> depth(graph.count, -1);
  const auto leads = [&](int node) { return marked[node] != 0 || !stops(node); };
  const OwnedRows reverse = transposed(graph, graph.count, runtime);
  for (const int node : search(reverse.view(), sources, depth, leads, runtime)) {
    marked[node] = leads(node) ? 1 : 0;
  }
}

}  // namespace fastmarkov
