#pragma once

#include <cmath>

#include "model.h"

namespace fastmarkov {

inline double surprise(double p) { return p > 0 ? -p * std::log(p) : 0; }

inline double row_entropy(const Rows& rows, int row) {
  double total = 0;
  double unlikely = 0;
  double likely = 0;
  for (int e = rows.start[row]; e < rows.start[row + 1]; ++e) {
    const double p = rows.value[e];
    if (p > 0.5 && likely == 0) {
      likely = p;
    } else {
      total += surprise(p);
      unlikely += p;
    }
  }
  // A probability near one is known best from the others in its row.
  return likely > 0 ? total - likely * std::log1p(-unlikely) : total;
}

// Writes the entropy of the next state from each node.
inline void next_state_entropies(const Model& model, double* out, Runtime& runtime) {
  const Rows& rows = model.rows;
  const int hub = model.nodes();
  const double hub_entropy = model.has_hub() ? row_entropy(rows, hub) : 0;
  for_each_row(
      rows, runtime,
      [&](int node) {
        if (node == hub) return;
        const double jump = rows.at(node, model.states);
        if (jump == 0) {
          out[node] = row_entropy(rows, node);
          return;
        }
        // A jump's entropy is the hub's, corrected where a direct move adds to it.
        double total = surprise(jump) + jump * hub_entropy;
        for (int e = rows.start[node]; e + 1 < rows.start[node + 1]; ++e) {
          const double through_hub = jump * rows.at(hub, rows.to[e]);
          total += surprise(rows.value[e] + through_hub) - surprise(through_hub);
        }
        out[node] = total;
      },
      kGrain);
}

}  // namespace fastmarkov
