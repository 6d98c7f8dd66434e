#pragma once

#include "rows.h"

namespace fastmarkov {

inline bool have_same_cells(const ContextRows& a, const ContextRows& b) {
  return a.rows.count == b.rows.count && a.rows.entries() > 0 &&
         std::equal(a.rows.start, a.rows.start + a.rows.count + 1, b.rows.start) &&
         std::equal(a.rows.to, a.rows.to + a.rows.entries(), b.rows.to) &&
         std::equal(a.contexts.begin(), a.contexts.end(), b.contexts.begin());
}

// The sum of `a` and `b`, in one pass. Its contexts go to `contexts`.
inline OwnedRows merge_rows(const ContextRows& a, const ContextRows& b,
                            std::vector<double>& contexts) {
  require_few_entries(static_cast<double>(a.rows.entries() + b.rows.entries()));
  OwnedRows sum;
  sum.to.resize(a.rows.entries() + b.rows.entries());
  sum.value.resize(sum.to.size());
  int* columns = sum.to.data();
  double* values = sum.value.data();
  int size = 0;
  for (int i = 0, j = 0; i < a.rows.count || j < b.rows.count; sum.start.push_back(size)) {
    const bool from_a = j == b.rows.count || (i < a.rows.count && a.contexts[i] <= b.contexts[j]);
    const bool from_b = !from_a || (j < b.rows.count && b.contexts[j] == a.contexts[i]);
    contexts.push_back(from_a ? a.contexts[i] : b.contexts[j]);
    int e = a.rows.start[i];
    int f = b.rows.start[j];
    const int e_end = from_a ? a.rows.start[++i] : e;
    const int f_end = from_b ? b.rows.start[++j] : f;
    for (; e < e_end && f < f_end; ++size) {
      const int to = columns[size] = std::min(a.rows.to[e], b.rows.to[f]);
      values[size] = a.rows.to[e] == to ? a.rows.value[e++] : 0;
      if (b.rows.to[f] == to) values[size] += b.rows.value[f++];
    }
    const Rows& rest = e < e_end ? a.rows : b.rows;
    for (int g = e < e_end ? e : f, end = e < e_end ? e_end : f_end; g < end; ++g, ++size) {
      columns[size] = rest.to[g];
      values[size] = rest.value[g];
    }
  }
  sum.to.resize(size);
  sum.value.resize(size);
  return sum;
}

}  // namespace fastmarkov
