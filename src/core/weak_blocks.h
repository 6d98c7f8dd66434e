#pragma once

#include "classes.h"
#include "system.h"

namespace fastmarkov {

// The blocks that are left only by moves under `weak` times their row's largest.
struct WeakBlocks {
  std::vector<std::vector<int>> members;  // Ascending in each.
  std::vector<int> anchors;               // A much visited node of each, ascending.
};

inline WeakBlocks find_weak_blocks(const System& system, double weak, Runtime& runtime) {
  const int n = system.size();
  OwnedRows strong;
  std::vector<double> inflow(n, 0.0);
  for (int i = 0; i < n; ++i) {
    double largest = 0;
    const double exit =
        system.for_each_move(i, [&](int, double p) { largest = std::max(largest, p); });
    largest = std::max(largest, exit);
    system.for_each_move(i, [&](int j, double p) {
      if (p < weak * largest) return;
      strong.to.push_back(j);
      inflow[j] += p / largest;
    });
    if (exit >= weak * largest) strong.to.push_back(n);
    strong.end_row();
  }
  strong.end_row();
  const Classes blocks(strong.view(), runtime);
  WeakBlocks found;
  std::vector<Index> place(blocks.first.size(), -1);
  for (int i = 0; i < n; ++i) {
    const int c = blocks.of[i];
    if (blocks.closed[c] == 0) continue;
    if (place[c] < 0) {
      place[c] = length(found.members);
      found.members.emplace_back();
      found.anchors.push_back(i);
    }
    found.members[place[c]].push_back(i);
    if (inflow[i] > inflow[found.anchors[place[c]]]) found.anchors[place[c]] = i;
  }
  std::sort(found.anchors.begin(), found.anchors.end());
  return found;
}

}  // namespace fastmarkov
