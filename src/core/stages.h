#pragma once

#include <deque>
#include <optional>

#include "classes.h"
#include "model.h"
#include "product.h"
#include "system.h"

namespace fastmarkov {

// A system cut into stages that lead only one way, as in a funnel or a graph of citations. Each is
// solved once those that feed it are, so a node on no cycle costs only its own moves.
class Stages {
 public:
  // Whether no class holds most of the system, so that stages would gain much.
  static bool would_help(const System& system, const Classes& classes) {
    std::vector<Index> entries(classes.first.size(), 0);
    for (int i = 0; i < system.size(); ++i)
      entries[classes.of[system.node(i)]] += system.graph().degree(system.node(i));
    return 4 * *std::max_element(entries.begin(), entries.end()) < 3 * system.entries();
  }

  // `classes` are those of the system's graph, with the nodes outside it cut off.
  Stages(const System& system, const Classes& classes, Runtime& runtime)
      : system_(system), runtime_(runtime), order_(system.size()), position_(system.size()) {
    std::vector<int> next(classes.first.size(), 0);
    for (int i = 0; i < system.size(); ++i) ++next[classes.of[system.node(i)]];
    int placed = 0;
    for (const int c : classes.downstream_first) {
      const int first = std::exchange(placed, placed + next[c]);
      next[c] = first;
      if (placed - first < 2) continue;
      // A solver for each of very many tiny classes would cost more than they do.
      if (parts_.empty() || placed - parts_.back().first > kTiny)
        parts_.emplace_back().first = first;
      parts_.back().end = placed;
    }
    for (int i = 0; i < system.size(); ++i) {
      position_[i] = next[classes.of[system.node(i)]]++;
      order_[position_[i]] = i;
    }
    for (Part& part : parts_) copy_moves(part);
  }

  // The stages that need a solver: a class with a cycle, or a run of a few tiny classes.
  Index parts() const { return length(parts_); }
  const System& part(Index p) const { return *parts_[p].system; }

  // Calls solve_part(p, x) for those stages in turn. Without `whole`, none feeds another.
  template <class SolvePart>
  void solve(Side side, Block<Wide> x, bool whole, const SolvePart& solve_part) const {
    Buffer<Wide> own;
    const auto solve_stage = [&](int first, int end, Index p) {
      if (side == Side::kRight && whole) pass_flows(side, first, end, x);
      own.clear();
      for (int k = first; p >= 0 && k < end; ++k)
        own.insert(own.end(), x[order_[k]], x[order_[k]] + x.columns);
      if (p < 0) {
        divide(x[order_[first]], leave(order_[first]), x.columns);
      } else if (!std::all_of(own.begin(), own.end(), [](Wide b) { return b.is_zero(); })) {
        const Block<Wide> block = as_block(own, end - first, x.columns);
        solve_part(p, block);
        for (int k = first; k < end; ++k) std::copy_n(block[k - first], x.columns, x[order_[k]]);
      }
      if (side == Side::kLeft && whole) pass_flows(side, first, end, x);
    };
    const int way = side == Side::kRight ? 1 : -1;
    Index p = way > 0 ? 0 : parts() - 1;
    for (int k = way > 0 ? 0 : system_.size() - 1, done = 0; k >= 0 && k < system_.size(); ++done) {
      if (p >= 0 && p < parts() && k >= parts_[p].first && k < parts_[p].end) {
        solve_stage(parts_[p].first, parts_[p].end, p);
        k += way * (parts_[p].end - parts_[p].first);
        p += way;
      } else {
        solve_stage(k, k + 1, -1);
        k += way;
      }
      if (done % 1024 == 0) runtime_.checkpoint();
    }
  }

 private:
  static constexpr int kTiny = 16;

  // The places from `first` to `end` of the order, on a graph of their own.
  struct Part {
    int first = 0;
    int end = 0;
    OwnedRows graph;
    std::optional<System> system;
  };

  void copy_moves(Part& part) {
    std::vector<int> nodes(part.end - part.first);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::vector<double> leak(nodes.size(), 0.0);
    Moves moves;
    for (const int own : nodes) {
      double onward = 0;
      moves.clear();
      leak[own] = system_.for_each_move(order_[part.first + own], [&](int j, double p) {
        if (position_[j] < part.first) {
          onward += p;
        } else {
          moves.emplace_back(position_[j] - part.first, p);
        }
      });
      leak[own] += onward;
      add_sorted_row(moves, part.graph);
      if (own % 4096 == 0) runtime_.checkpoint();
    }
    part.system.emplace(part.graph.view(), std::move(nodes), std::move(leak));
  }

  double leave(int i) const {
    double onward = 0;
    const double exit = system_.for_each_move(i, [&](int, double p) { onward += p; });
    return exit + onward;
  }

  // Along the moves out of a stage: values come back to the right, and visits go on to the left.
  void pass_flows(Side side, int first, int end, Block<Wide> x) const {
    for (int k = first; k < end; ++k) {
      Wide* own = x[order_[k]];
      system_.for_each_move(order_[k], [&](int j, double p) {
        if (end > first + 1 && position_[j] >= first) return;
        side == Side::kRight ? add_scaled(own, p, x[j], x.columns)
                             : add_scaled(x[j], p, own, x.columns);
      });
      if (k % 1024 == 0) runtime_.checkpoint();
    }
  }

  const System& system_;
  Runtime& runtime_;
  Buffer<int> order_;  // Every move goes to an earlier place, or stays within a part.
  Buffer<int> position_;
  std::deque<Part> parts_;
};

}  // namespace fastmarkov
