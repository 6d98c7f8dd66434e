#pragma once

#include "keys.h"
#include "rows.h"

namespace fastmarkov {

// A chain of any order as an automaton. Its nodes are the states, then any longer contexts; each
// has a row of next-state probabilities. Column `states`, if used, is a jump to the hub: one extra
// row shared by all, which takes no time. It keeps priors and restarts sparse.
// A graph is a model of order 1 on a chain's nodes. It may have many hubs: see hub_tree.h.
struct Model {
  Rows rows;
  int states = 0;
  KeyLayout layout;
  Span<double> contexts;  // Each node's key, ascending. Empty up to order 1.

  int nodes() const { return contexts.empty() ? states : static_cast<int>(contexts.size()); }
  bool has_hub() const { return rows.count > nodes(); }
  int columns() const { return states + rows.count - nodes(); }

  std::uint64_t key(int node) const {
    require_intact(contexts[node] >= 0 && contexts[node] <= 0x1p53);
    return static_cast<std::uint64_t>(contexts[node]);
  }

  int state_of(int node) const {
    if (contexts.empty()) return node;
    const Symbol state = layout.last(key(node)) - kFirstState;
    require_intact(state < static_cast<Symbol>(states));
    return static_cast<int>(state);
  }

  // The longest known context that the packed `history` ends in.
  int node_of(std::uint64_t history) const {
    for (int depth = contexts.empty() ? 1 : layout.depth; depth > 1; --depth) {
      const auto suffix = static_cast<double>(history & layout.mask(depth));
      // A search with no branch, so that several can be under way at once.
      Index place = 0;
      for (Index left = contexts.size(); left > 1; left -= left / 2)
        place += left / 2 & -Index{contexts[place + left / 2] <= suffix};
      if (contexts[place] == suffix) return static_cast<int>(place);
    }
    return static_cast<int>(layout.last(history) - kFirstState);
  }

  // The node that is reached when `state` follows `node`.
  int advance(int node, int state) const {
    return contexts.empty() ? state : node_of((key(node) << layout.bits) | (state + kFirstState));
  }

  double probability(int node, int state) const {
    const double direct = rows.at(node, state);
    return has_hub() ? direct + rows.at(node, states) * rows.at(nodes(), state) : direct;
  }

  // Calls visit(state, probability) for each possible next state, in order, jumps included.
  template <class Visit>
  void for_each_next(int node, const Visit& visit) const {
    int e = rows.start[node];
    int end = rows.start[node + 1];
    if (end > e && rows.to[end - 1] == states) {
      const double jump = rows.value[--end];
      for (int h = rows.start[nodes()]; h < rows.entries(); ++h) {
        for (; e < end && rows.to[e] < rows.to[h]; ++e) visit(rows.to[e], rows.value[e]);
        const double direct = e < end && rows.to[e] == rows.to[h] ? rows.value[e++] : 0;
        const double total = direct + jump * rows.value[h];
        if (total > 0) visit(rows.to[h], total);
      }
    }
    for (; e < end; ++e) visit(rows.to[e], rows.value[e]);
  }
};

// The model that drives each step: `phase[t]` (from 1) for the move into position t.
// With no phases there is one model. All have the same nodes.
struct Schedule {
  std::vector<Model> models;
  Span<int> phase;
  int phase_at(Index position) const { return phase.empty() ? 0 : phase[position] - 1; }

  int most_rows() const {
    int most = 0;
    for (const Model& model : models) most = std::max(most, model.rows.count);
    return most;
  }
};

using Moves = std::vector<std::pair<int, double>>;

inline void add_sorted_row(Moves& moves, OwnedRows& rows) {
  if (!std::is_sorted(moves.begin(), moves.end())) std::sort(moves.begin(), moves.end());
  for (const auto& [column, p] : moves) rows.add(column, p);
  rows.end_row();
}

// The states' own nodes and those within `steps` of `sources`, ascending; or none if finding them
// takes over `budget` moves. Rows are checked as they are met.
inline std::vector<int> nodes_within(const Model& model, const std::vector<int>& sources,
                                     Index steps, Index budget, Runtime& runtime) {
  std::vector<bool> seen(model.nodes(), false);
  std::vector<int> found;
  const auto meet = [&](int node) {
    if (!seen[node]) found.push_back(node);
    seen[node] = true;
  };
  if (model.has_hub()) model.rows.check_row(model.nodes(), model.states);
  std::for_each(sources.begin(), sources.end(), meet);
  for (Index head = 0; head < length(found) && steps-- > 0;) {
    for (const Index end = length(found); head < end; ++head) {
      const int node = found[head];
      model.rows.check_row(node, model.columns());
      model.for_each_next(node, [&](int state, double) {
        meet(model.advance(node, state));
        --budget;
      });
      if (budget < 0) return {};
      if (head % 256 == 0) runtime.checkpoint();
    }
  }
  for (int state = 0; state < model.states; ++state) meet(state);
  std::sort(found.begin(), found.end());
  return found;
}

// At most the number of entries once jumps are written out.
inline double explicit_entries(const Model& model) {
  auto entries = static_cast<double>(model.rows.entries());
  for (int i = 0; model.has_hub() && i < model.nodes(); ++i) {
    if (model.rows.at(i, model.states) > 0) entries += model.rows.degree(model.nodes());
  }
  return entries;
}

// The rows with jumps written out and, if `by_node`, each next state replaced by the next node.
inline OwnedRows explicit_rows(const Model& model, bool by_node, Runtime& runtime) {
  const double entries = explicit_entries(model);
  runtime.require_memory(24 * entries, "Writing out every transition of this chain");
  require_few_entries(entries);
  OwnedRows result;
  result.to.reserve(static_cast<std::size_t>(entries));
  result.value.reserve(static_cast<std::size_t>(entries));
  Moves row;
  for (int i = 0; i < model.nodes(); ++i) {
    row.clear();
    model.for_each_next(i, [&](int state, double p) {
      row.emplace_back(by_node ? model.advance(i, state) : state, p);
    });
    add_sorted_row(row, result);
    if (i % 256 == 0) runtime.checkpoint();
  }
  return result;
}

}  // namespace fastmarkov
