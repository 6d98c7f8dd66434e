#pragma once

#include <numeric>
#include <unordered_map>

#include "model.h"

namespace fastmarkov {

// The hub of a chain above order 1, as hubs of the graph on its nodes.
//
// Where a jump lands depends on the history, but only for the few states that make a longer known
// context. So the hub becomes a tree with the states as leaves, and each history copies only the
// branches that lead to those few. A hub leads to nodes and to earlier hubs.
class HubTree {
 public:
  HubTree(const Model& model, Runtime& runtime)
      : model_(model),
        runtime_(runtime),
        states_(model.rows.to + model.rows.start[model.nodes()], model.rows.degree(model.nodes())),
        chances_(model.rows.value + model.rows.start[model.nodes()]) {
    while (span_ < states_.size()) span_ *= kFan;
    base_ = grow(0, span_).first;
  }

  // The hub that `node` jumps to.
  int hub_of(int node) { return root(model_.key(node), model_.layout.depth - 1); }

  void append_to(OwnedRows& graph) const {
    for (int hub = 0; hub < hubs_.view().count; ++hub) {
      Moves moves = moves_of(hub + model_.nodes());
      add_sorted_row(moves, graph);
      if (hub % 4096 == 0) runtime_.checkpoint();
    }
  }

 private:
  static constexpr Index kFan = 16;

  // A place among the hub's states, and the node that it leads to.
  using Leaf = std::pair<Index, int>;

  int add(const Moves& moves) {
    for (const auto& [to, chance] : moves) hubs_.add(to, chance);
    hubs_.end_row();
    const int count = hubs_.view().count;
    if (count % 4096 == 0) {
      runtime_.require_memory(48.0 * static_cast<double>(length(hubs_.to)), "This chain's jumps");
      require_few_entries(static_cast<double>(length(hubs_.to) + model_.rows.entries()) + 1e5);
    }
    return model_.nodes() + count - 1;
  }

  Moves moves_of(int hub) const {
    const int row = hub - model_.nodes();
    Moves moves;
    moves.reserve(kFan);
    for (int e = hubs_.start[row]; e < hubs_.start[row + 1]; ++e)
      moves.emplace_back(hubs_.to[e], hubs_.value[e]);
    return moves;
  }

  // The branch for `span` places from `first` on, with its total chance.
  std::pair<int, double> grow(Index first, Index span) {
    if (span == 1) return {states_[first], chances_[first]};
    Moves moves;
    double total = 0;
    for (Index place = first; place < std::min(first + span, states_.size()); place += span / kFan)
      total += moves.emplace_back(grow(place, span / kFan)).second;
    for (auto& move : moves) move.second /= total;
    return {add(moves), total};
  }

  // A copy of a branch of `span` places, with the leaves [first, last) replaced.
  int graft(int branch, Index span, const Leaf* first, const Leaf* last) {
    if (span == 1) return first->second;
    const Index width = span / kFan;
    Moves moves = moves_of(branch);
    while (first != last) {
      const Index part = first->first / width;
      const Leaf* end =
          std::find_if(first, last, [=](const Leaf& leaf) { return leaf.first / width != part; });
      int& child = moves[part % kFan].first;
      child = graft(child, width, std::exchange(first, end), end);
    }
    return add(moves);
  }

  // The tree for the last `symbols` symbols of `history`: that for one fewer, and the contexts that
  // go on from them.
  int root(std::uint64_t history, int symbols) {
    if (symbols == 0) return base_;
    const KeyLayout& layout = model_.layout;
    history &= layout.mask(symbols);
    if (history <= layout.mask(symbols - 1)) return root(history, symbols - 1);
    if (const auto known = roots_.find(history); known != roots_.end()) return known->second;
    const Span<double>& contexts = model_.contexts;
    std::vector<Leaf> leaves;
    for (auto node =
             static_cast<int>(std::lower_bound(contexts.begin(), contexts.end(),
                                               static_cast<double>(history << layout.bits)) -
                              contexts.begin());
         node < model_.nodes() && model_.key(node) >> layout.bits == history; ++node) {
      const int* place = std::lower_bound(states_.begin(), states_.end(), model_.state_of(node));
      if (place != states_.end() && *place == model_.state_of(node))
        leaves.emplace_back(place - states_.begin(), node);
    }
    const int shorter = root(history, symbols - 1);
    return roots_[history] =
               leaves.empty() ? shorter
                              : graft(shorter, span_, leaves.data(), leaves.data() + leaves.size());
  }

  const Model& model_;
  Runtime& runtime_;
  Span<int> states_;
  const double* chances_;
  Index span_ = kFan;
  OwnedRows hubs_;  // Each row is in the order of the places.
  int base_ = 0;
  std::unordered_map<std::uint64_t, int> roots_;
};

// The rows of a chain with no hub, by next node.
inline OwnedRows rows_by_node(const Model& model, Runtime& runtime) {
  const Rows& rows = model.rows;
  OwnedRows graph{Buffer<int>(rows.start, rows.start + rows.count + 1), Buffer<int>(rows.entries()),
                  Buffer<double>(rows.value, rows.value + rows.entries())};
  runtime.parallel_ranges(rows.count, rows.grain(kFineGrain), [&](Index first, Index last, int) {
    for (auto i = static_cast<int>(first); i < last; ++i) {
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e)
        graph.to[e] = model.advance(i, rows.to[e]);
    }
    Moves moves;
    for (Index i = first; i < last; ++i) {
      if (std::is_sorted(graph.to.data() + rows.start[i], graph.to.data() + rows.start[i + 1]))
        continue;
      moves.clear();
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e)
        moves.emplace_back(graph.to[e], rows.value[e]);
      std::sort(moves.begin(), moves.end());
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e)
        std::tie(graph.to[e], graph.value[e]) = moves[e - rows.start[i]];
    }
  });
  return graph;
}

// The rows of a chain above order 1 by next node, followed by any hubs.
inline OwnedRows node_graph(const Model& model, Runtime& runtime) {
  if (!model.has_hub()) return rows_by_node(model, runtime);
  if (explicit_entries(model) < 4.0 * static_cast<double>(model.rows.entries()) + 1e4)
    return explicit_rows(model, true, runtime);
  const Rows& rows = model.rows;
  HubTree tree(model, runtime);
  OwnedRows graph;
  Moves moves;
  for (int i = 0; i < model.nodes(); ++i) {
    moves.clear();
    for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
      const int state = rows.to[e];
      moves.emplace_back(state == model.states ? tree.hub_of(i) : model.advance(i, state),
                         rows.value[e]);
    }
    add_sorted_row(moves, graph);
    if (i % 256 == 0) runtime.checkpoint();
  }
  tree.append_to(graph);
  return graph;
}

}  // namespace fastmarkov
