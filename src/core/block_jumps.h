#pragma once

#include <deque>

#include "direct.h"
#include "rewriting.h"

namespace fastmarkov {

// The chain watched only as it jumps between blocks, which has none of their weak joins.
// With G the visits made before leaving one's block, by elimination, and C the moves that cross,
// x = G (b + C x). A node in no block is one of its own. The rest are the nodes that C enters.
class BlockJumps : public Rewriting {
 public:
  BlockJumps(const System& system, const std::vector<std::vector<int>>& blocks, Engine& engine)
      : engine_(engine),
        blocks_(length(blocks)),
        leave_(system.size(), 0.0),
        owner_(system.size(), -1) {
    const OwnedRows moves = system.moves(exits_, engine.runtime);
    for (int b = 0; b < blocks_; ++b) {
      for (const int i : blocks[b]) owner_[i] = b;
    }
    list_crossings(moves.view());
    for (const std::vector<int>& members : blocks) {
      if (!try_block(moves.view(), members)) {
        for (const int i : members) owner_[i] = -1;
      }
      if (!engine.runtime.fits(bytes_)) return;
      engine.runtime.checkpoint();
    }
    if (2 * length(parts_) < blocks_) return;
    if (length(parts_) < blocks_) list_crossings(moves.view());
    for (Part& part : parts_) {
      if (!add_jumps(part)) return;
      engine.runtime.checkpoint();
    }
    const Rows crossing = crossing_.view();
    for (const int i : entered_) {
      if (leave_[i] == 0) continue;
      add_move(place_[i], sink(), exits_[i] / leave_[i]);
      for (int e = crossing.start[i]; e < crossing.start[i + 1]; ++e)
        add_move(place_[i], place_[crossing.to[e]], crossing.value[e] / leave_[i]);
    }
    make_rest(sink(), engine.runtime);
  }

  Buffer<Wide> restrict(Side side, const Buffer<Wide>& b) override {
    Buffer<Wide> visits = b;
    spread_in_blocks(side, visits);
    Buffer<Wide> result(entered_.size());
    if (side == Side::kRight) {
      for (int r = 0; r < sink(); ++r) result[r] = visits[entered_[r]];
    } else {
      for_each_crossing([&](int i, int r, double p) { result[r] += visits[i] * p; });
    }
    return result;
  }

  void extend(Side side, const Buffer<Wide>& solved, Buffer<Wide>& b) override {
    if (side == Side::kRight) {
      for_each_crossing([&](int i, int r, double p) { b[i] += solved[r] * p; });
    } else {
      for (int r = 0; r < sink(); ++r) b[entered_[r]] += solved[r];
    }
    spread_in_blocks(side, b);
  }

 private:
  // A block is left as single nodes if it would cost more than its anchor does in
  // `AggregatedSolver`: a solve of the whole system. So these limits grow with the number of
  // blocks.
  static constexpr Index kTargets = 16;
  static constexpr double kWorkPerMove = 20000;
  // Each node of the rest moves to every target of its block, so these bound its memory.
  static constexpr Index kMostTargets = 512;
  static constexpr Index kLargestBlock = 5000;

  struct Part {
    std::vector<int> members;
    std::vector<int> targets;  // The nodes that it crosses to, ascending.
    OwnedRows moves;           // Among its members, and to one more node for all that leave.
    std::optional<System> system;
    std::optional<DirectSolver> solver;
  };

  static int place_in(const std::vector<int>& sorted, int node) {
    return static_cast<int>(std::lower_bound(sorted.begin(), sorted.end(), node) - sorted.begin());
  }

  int sink() const { return static_cast<int>(entered_.size()); }

  // Eliminates a block if it can afford to.
  bool try_block(const Rows& moves, const std::vector<int>& members) {
    const auto size = static_cast<int>(members.size());
    if (size > kLargestBlock) return false;
    Part& part = parts_.emplace_back();
    part.members = members;
    for (const int i : members) {
      double leaving = exits_[i];
      for (int e = moves.start[i]; e < moves.start[i + 1]; ++e) {
        if (owner_[moves.to[e]] == owner_[i]) {
          part.moves.add(place_in(members, moves.to[e]), moves.value[e]);
        } else {
          leaving += moves.value[e];
          part.targets.push_back(moves.to[e]);
        }
      }
      if (leaving > 0) part.moves.add(size, leaving);
      part.moves.end_row();
    }
    part.moves.end_row();
    std::sort(part.targets.begin(), part.targets.end());
    part.targets.erase(std::unique(part.targets.begin(), part.targets.end()), part.targets.end());
    if (length(part.targets) <= std::min(kTargets * blocks_, kMostTargets) && eliminate(part))
      return true;
    parts_.pop_back();
    return false;
  }

  bool eliminate(Part& part) {
    const auto size = static_cast<int>(part.members.size());
    FrontPlan plan = dense_plan(size);
    const System& system = part.system.emplace(part.moves.view(), plan.order);
    if (!is_dense(size, system.entries())) {
      plan = FrontPlan();
      FrontPlanner(system, plan, engine_.runtime).list_borders();
    }
    if (plan.work > kWorkPerMove * static_cast<double>(blocks_ * system.entries())) return false;
    const Index entered = std::count_if(part.members.begin(), part.members.end(),
                                        [&](int i) { return place_[i] >= 0; });
    bytes_ += 8 * plan.numbers() + 64 * static_cast<double>(entered * length(part.targets));
    if (!engine_.runtime.fits(bytes_)) return false;
    part.solver.emplace(system, std::move(plan), engine_);
    return true;
  }

  void list_crossings(const Rows& moves) {
    crossing_ = OwnedRows();
    entered_.clear();
    place_.assign(moves.count, -1);
    place_[0] = 0;  // The rest is never empty.
    for (int i = 0; i < moves.count; ++i) {
      if (owner_[i] < 0) leave_[i] = exits_[i] + row_sum(moves, i);
      for (int e = moves.start[i]; e < moves.start[i + 1]; ++e) {
        if (owner_[i] >= 0 && owner_[moves.to[e]] == owner_[i]) continue;
        crossing_.add(moves.to[e], moves.value[e]);
        place_[moves.to[e]] = 0;
      }
      crossing_.end_row();
    }
    for (int i = 0; i < moves.count; ++i) {
      if (place_[i] < 0) continue;
      place_[i] = sink();
      entered_.push_back(i);
    }
  }

  // Where the chain goes on leaving a block, from each node that it is entered at. False if a
  // chance is too small for a double.
  bool add_jumps(Part& part) {
    const Index exit = length(part.targets);
    Buffer<Wide> chances(length(part.members) * (exit + 1));
    const Block<Wide> x = as_block(chances, length(part.members), exit + 1);
    const Rows crossing = crossing_.view();
    for (Index k = 0; k < x.rows; ++k) {
      const int i = part.members[k];
      x[k][exit] = exits_[i];
      for (int e = crossing.start[i]; e < crossing.start[i + 1]; ++e)
        x[k][place_in(part.targets, crossing.to[e])] = crossing.value[e];
    }
    part.solver->solve(Side::kRight, x);
    for (Index k = 0; k < x.rows; ++k) {
      const int from = place_[part.members[k]];
      for (Index c = 0; c <= exit && from >= 0; ++c) {
        if (x[k][c].is_zero()) continue;
        const auto chance = static_cast<double>(x[k][c]);
        if (chance < kSafeRange) return false;
        add_move(from, c == exit ? sink() : place_[part.targets[c]], chance);
      }
    }
    return true;
  }

  // Calls visit(node, the place of its target among the rest, chance).
  template <class Visit>
  void for_each_crossing(const Visit& visit) const {
    const Rows crossing = crossing_.view();
    for (int i = 0; i < crossing.count; ++i) {
      for (int e = crossing.start[i]; e < crossing.start[i + 1]; ++e)
        visit(i, place_[crossing.to[e]], crossing.value[e]);
    }
  }

  // x = G x, or x G.
  void spread_in_blocks(Side side, Buffer<Wide>& x) {
    for (Index i = 0; i < length(x); ++i) {
      if (leave_[i] > 0) x[i] /= leave_[i];
    }
    Buffer<Wide> own;
    for (Part& part : parts_) {
      own.clear();
      for (const int i : part.members) own.push_back(x[i]);
      part.solver->solve(side, as_block(own, length(own), 1));
      for (Index k = 0; k < length(own); ++k) x[part.members[k]] = own[k];
      engine_.runtime.checkpoint();
    }
  }

  Engine& engine_;
  Index blocks_;
  std::vector<double> exits_;
  std::vector<double> leave_;  // For a node in no block, its rate of leaving; else 0.
  std::vector<int> owner_;     // Each node's block, or -1.
  std::vector<int> place_;     // Among the rest, or -1.
  std::vector<int> entered_;
  OwnedRows crossing_;
  std::deque<Part> parts_;
  double bytes_ = 0;
};

}  // namespace fastmarkov
