#pragma once

#include "rows.h"

namespace fastmarkov {

// The sum of `a` and `b`, in one pass. Its contexts go to `contexts`.
inline OwnedRows merge_rows(const ContextRows& a, const ContextRows& b,
                            std::vector<double>& contexts) {
  require_few_entries(static_cast<double>(a.rows.entries() + b.rows.entries()));
  OwnedRows sum;
  sum.to.reserve(a.rows.entries() + b.rows.entries());
  sum.value.reserve(sum.to.capacity());
  for (int i = 0, j = 0; i < a.rows.count || j < b.rows.count; sum.end_row()) {
    const bool from_a = j == b.rows.count || (i < a.rows.count && a.contexts[i] <= b.contexts[j]);
    const bool from_b = !from_a || (j < b.rows.count && b.contexts[j] == a.contexts[i]);
    contexts.push_back(from_a ? a.contexts[i] : b.contexts[j]);
    int e = a.rows.start[i];
    int f = b.rows.start[j];
    const int e_end = from_a ? a.rows.start[++i] : e;
    const int f_end = from_b ? b.rows.start[++j] : f;
    while (e < e_end || f < f_end) {
      const int to =
          std::min(e < e_end ? a.rows.to[e] : INT_MAX, f < f_end ? b.rows.to[f] : INT_MAX);
      double value = e < e_end && a.rows.to[e] == to ? a.rows.value[e++] : 0;
      if (f < f_end && b.rows.to[f] == to) value += b.rows.value[f++];
      sum.add(to, value);
    }
  }
  return sum;
}

}  // namespace fastmarkov
