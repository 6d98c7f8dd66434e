#pragma once

#include "rows.h"

namespace fastmarkov {

// A right solve gives a value for each start: x = b + Qx. A left solve gives visits: x = b + xQ.
enum class Side { kRight, kLeft };

// Whether this many nodes and entries should be treated as a dense matrix.
inline bool is_dense(Index nodes, Index entries) {
  return nodes <= 64 || (entries >= nodes * nodes / 8 && nodes <= 20000);
}

// A chain watched until it leaves a set of nodes, from each of which it must be able to.
class System {
 public:
  // `leak`, if given, is an extra rate of leaving from each node of the set.
  System(const Rows& graph, std::vector<int> nodes, std::vector<double> leak = {})
      : graph_(graph), nodes_(std::move(nodes)), leak_(std::move(leak)), place_(graph.count, -1) {
    for (int i = 0; i < size(); ++i) {
      require_intact(nodes_[i] >= 0 && nodes_[i] < graph.count && place_[nodes_[i]] < 0);
      place_[nodes_[i]] = i;
      entries_ += graph.degree(nodes_[i]);
    }
  }

  int size() const { return static_cast<int>(nodes_.size()); }
  Index entries() const { return entries_; }
  const Rows& graph() const { return graph_; }
  int node(int i) const { return nodes_[i]; }
  int place(int node) const { return place_[node]; }
  bool is_full(int i) const { return graph_.degree(nodes_[i]) == graph_.count; }
  double leak(int i) const { return leak_.empty() ? 0 : leak_[i]; }

  std::vector<int> nodes_outside() const {
    std::vector<int> outside;
    for (int node = 0; node < graph_.count; ++node) {
      if (place_[node] < 0) outside.push_back(node);
    }
    return outside;
  }

  // Calls visit(j, p) for each move from i to another node of the set. Returns the exit rate.
  template <class Visit>
  double for_each_move(int i, const Visit& visit) const {
    double exit = leak(i);
    for (int e = graph_.start[nodes_[i]], end = graph_.start[nodes_[i] + 1]; e < end; ++e) {
      const int j = place_[graph_.to[e]];
      if (j < 0) {
        exit += graph_.value[e];
      } else if (j != i) {
        visit(j, graph_.value[e]);
      }
    }
    return exit;
  }

  // The moves within the set, and each node's exit rate.
  OwnedRows moves(std::vector<double>& exits, Runtime& runtime) const {
    OwnedRows result;
    result.to.reserve(entries_);
    result.value.reserve(entries_);
    exits.resize(size());
    for (int i = 0; i < size(); ++i) {
      exits[i] = for_each_move(i, [&](int j, double p) { result.add(j, p); });
      result.end_row();
      if (i % 4096 == 0) runtime.checkpoint();
    }
    return result;
  }

 private:
  Rows graph_;
  std::vector<int> nodes_;  // Ascending.
  std::vector<double> leak_;
  std::vector<int> place_;
  Index entries_ = 0;
};

}  // namespace fastmarkov
