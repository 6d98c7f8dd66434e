#pragma once

#include "rows.h"

namespace fastmarkov {

struct WalkOptions {
  double restart;  // The chance of a jump to the hub.
  double lazy;     // The chance of staying put instead of moving.
  bool dead_ends_restart;
};

// Calls visit(column, probability) for the walk's moves from `node`, in order of column.
template <class Visit>
void for_each_walk_move(const Rows& weights, int node, const WalkOptions& options,
                        const Visit& visit) {
  const int end = weights.start[node + 1];
  int e = weights.start[node];
  const double jump =
      (1 - options.lazy) * (e == end && options.dead_ends_restart ? 1 : options.restart);
  const double follow =
      e == end && options.dead_ends_restart ? 0 : (1 - options.lazy) * (1 - options.restart);
  const auto offer = [&](int column, double p) {
    if (p > 0) visit(column, p);
  };
  const auto share = [&, sum = row_sum(weights, node)](int i) {
    return follow * (weights.value[i] / sum);
  };
  double stay = options.lazy + (e == end ? follow : 0);
  for (; e < end && weights.to[e] < node; ++e) offer(weights.to[e], share(e));
  if (e < end && weights.to[e] == node) stay += share(e++);
  offer(node, stay);
  for (; e < end; ++e) offer(weights.to[e], share(e));
  offer(weights.count, jump);
}

// A walk on a line of states. `up` and `down` have one chance for all, or one for each.
struct LineWalk {
  Span<double> up;
  Span<double> down;
  int states;

  // Calls visit(column, probability) in order. False if the chances sum to more than one.
  template <class Visit>
  bool for_each_move(int i, const Visit& visit) const {
    const double rise = i + 1 == states ? 0 : up[up.size() > 1 ? i : 0];
    const double fall = i == 0 ? 0 : down[down.size() > 1 ? i : 0];
    const double stay = 1 - rise - fall;
    if (fall > 0) visit(i - 1, fall);
    if (stay > 1e-15) visit(i, stay);
    if (rise > 0) visit(i + 1, rise);
    return stay >= -1e-14;
  }
};

}  // namespace fastmarkov
