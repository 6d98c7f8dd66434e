#pragma once

#include "product.h"
#include "rewriting.h"

namespace fastmarkov {

// One round of exact elimination of nodes that cost little and slow iteration most: those on paths
// and trees, and those that mostly swap with one neighbour. No two are adjacent, so all go at once.
class Reduction : public Rewriting {
 public:
  Reduction(const System& system, Runtime& runtime) : place_(system.size(), 0) {
    std::vector<double> exits;
    const OwnedRows moves = system.moves(exits, runtime);
    const OwnedRows reverse = transposed(moves.view(), system.size(), runtime);
    choose(moves.view(), reverse.view(), exits);
    if (!removed_.empty()) reroute(moves.view(), exits, runtime);
  }

  Buffer<Wide> restrict(Side side, const Buffer<Wide>& b) override {
    Buffer<Wide> result(kept_.size());
    for (std::size_t i = 0; i < kept_.size(); ++i) result[i] = b[kept_[i]];
    const Rows fed = side == Side::kRight ? in_.view() : out_.view();
    for (int r = 0; r < fed.count; ++r) {
      for (int e = fed.start[r]; e < fed.start[r + 1]; ++e) {
        result[place_[fed.to[e]]] += b[removed_[r]] * fed.value[e] / leave_[r];
      }
    }
    return result;
  }

  void extend(Side side, const Buffer<Wide>& solved, Buffer<Wide>& b) override {
    for (std::size_t i = 0; i < kept_.size(); ++i) b[kept_[i]] = solved[i];
    const Rows feeders = side == Side::kRight ? out_.view() : in_.view();
    for (int r = 0; r < feeders.count; ++r) {
      Wide& x = b[removed_[r]];
      for (int e = feeders.start[r]; e < feeders.start[r + 1]; ++e)
        x += b[feeders.to[e]] * feeders.value[e];
      x /= leave_[r];
    }
  }

 private:
  static double smallest(const Rows& rows, int i) {
    return std::accumulate(rows.value + rows.start[i], rows.value + rows.start[i + 1], 1.0,
                           [](double a, double b) { return std::min(a, b); });
  }

  // The chance of being back at k after two moves.
  static double echo(int k, const Rows& out, const Rows& in, const std::vector<double>& leave) {
    double total = 0;
    for (int e = out.start[k], f = in.start[k]; e < out.start[k + 1] && f < in.start[k + 1];) {
      const int onward = out.to[e];
      const int back = in.to[f];
      if (onward == back) total += out.value[e] / leave[k] * in.value[f] / leave[back];
      e += onward <= back ? 1 : 0;
      f += back <= onward ? 1 : 0;
    }
    return total;
  }

  static void copy_row(const Rows& rows, int i, OwnedRows& target) {
    for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) target.add(rows.to[e], rows.value[e]);
    target.end_row();
  }

  void choose(const Rows& out, const Rows& in, const std::vector<double>& exits) {
    std::vector<double> leave = exits;
    for (int i = 0; i < out.count; ++i) leave[i] += sum(out.value + out.start[i], out.degree(i));
    const auto is_worth_it = [&](int k) {
      const Index fill = Index{in.degree(k)} * out.degree(k);
      return fill <= in.degree(k) + out.degree(k) ||
             (fill <= 900 && echo(k, out, in, leave) >= 0.7);
    };
    const auto is_safe = [&](int k) {
      const double least_exit =
          exits[k] > 0 ? std::min(exits[k], smallest(out, k)) : smallest(out, k);
      return smallest(in, k) * least_exit > 1e-200;
    };
    std::vector<char> blocked(out.count, 0);
    for (int k = 0; k < out.count; ++k) {
      const bool last = k + 1 == out.count && kept_.empty();
      if (blocked[k] != 0 || last || !is_worth_it(k) || !is_safe(k)) {
        place_[k] = static_cast<int>(kept_.size());
        kept_.push_back(k);
        continue;
      }
      place_[k] = -1 - static_cast<int>(removed_.size());
      removed_.push_back(k);
      leave_.push_back(leave[k]);
      for (const Rows& rows : {out, in}) {
        for (int e = rows.start[k]; e < rows.start[k + 1]; ++e) blocked[rows.to[e]] = 1;
      }
      copy_row(out, k, out_);
      copy_row(in, k, in_);
    }
  }

  void reroute(const Rows& moves, const std::vector<double>& exits, Runtime& runtime) {
    const auto sink = static_cast<int>(kept_.size());
    for (int i = 0; i < sink; ++i) {
      add_move(i, sink, exits[kept_[i]]);
      for (int e = moves.start[kept_[i]]; e < moves.start[kept_[i] + 1]; ++e) {
        const int k = moves.to[e];
        if (place_[k] >= 0) {
          add_move(i, place_[k], moves.value[e]);
          continue;
        }
        const double share = moves.value[e] / leave_[-1 - place_[k]];
        add_move(i, sink, share * exits[k]);
        for (int f = moves.start[k]; f < moves.start[k + 1]; ++f)
          add_move(i, place_[moves.to[f]], share * moves.value[f]);
      }
      if (i % 4096 == 0) runtime.checkpoint();
    }
    make_rest(sink, runtime);
  }

  std::vector<int> place_;  // Among the kept nodes, or -1 less the place among the removed.
  std::vector<int> kept_;
  std::vector<int> removed_;
  std::vector<double> leave_;
  OwnedRows out_;
  OwnedRows in_;
};

}  // namespace fastmarkov
