#pragma once

#include "rows.h"
#include "wide.h"

namespace fastmarkov {

// Whether positive weights w exist with w[i] p[i, j] = w[j] p[j, i], to a relative `tolerance`.
// A spanning tree fixes the only candidates; every other move must then agree (Kolmogorov).
inline bool has_detailed_balance(const Rows& graph, double tolerance, Runtime& runtime) {
  std::vector<Wide> weight(graph.count);
  std::vector<int> queue;
  for (int root = 0; root < graph.count; ++root) {
    if (!weight[root].is_zero()) continue;
    weight[root] = 1;
    queue.assign(1, root);
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const int i = queue[head];
      for (int e = graph.start[i]; e < graph.start[i + 1]; ++e) {
        const int j = graph.to[e];
        const double back = graph.at(j, i);
        if (back == 0) return false;
        const Wide implied = weight[i] * graph.value[e] / back;
        if (weight[j].is_zero()) {
          weight[j] = implied;
          queue.push_back(j);
        } else if (!(std::abs(static_cast<double>(implied / weight[j]) - 1) <= tolerance)) {
          return false;
        }
      }
      if (head % 1024 == 1023) runtime.checkpoint();
    }
  }
  return true;
}

}  // namespace fastmarkov
