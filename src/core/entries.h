#pragma once

#include "arrange.h"
#include "cells.h"
#include "rows.h"

namespace fastmarkov {

// Rows from entries in any order, with indices from 1. Repeats add up, in the order given, and
// zeros are dropped. Rows are sorted side by side, so they are left with space between them.
class EntryRows {
 public:
  EntryRows(Span<int> from, Span<int> to, Span<double> value, int rows, Runtime& runtime)
      : runtime_(runtime), cells_(from.size()), start_(rows + 1, 0) {
    Buffer<int> order(from.size());
    ends_ = group_rows(from, 1, rows, order.data(), runtime);
    for_each_range([&](Index first, Index last) {
      for (Index e = begin(first), end = begin(last); e < end; ++e) {
        if (e + 24 < end) {
          __builtin_prefetch(&to[order[e + 24] - 1]);
          __builtin_prefetch(&value[order[e + 24] - 1]);
        }
        cells_[e] = {static_cast<std::uint64_t>(to[order[e] - 1] - 1), value[order[e] - 1]};
      }
      Buffer<Cell> copy;
      for (Index i = first; i < last; ++i) {
        Cell* row = cells_.data() + begin(i);
        sort_in_place(row, ends_[i] - begin(i), copy, runtime);
        start_[i + 1] = merge_repeats(row, cells_.data() + ends_[i]);
      }
    });
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
  }

  const Buffer<int>& start() const { return start_; }

  OwnedRows owned() {
    OwnedRows rows{start_, Buffer<int>(start_.back()), Buffer<double>(start_.back())};
    write(rows.to.data(), rows.value.data());
    return rows;
  }

  void write(int* to, double* value) {
    for_each_range([&](Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        const Cell* cell = cells_.data() + begin(i);
        for (int e = start_[i]; e < start_[i + 1]; ++e, ++cell) {
          to[e] = static_cast<int>(cell->key);
          value[e] = cell->weight;
        }
      }
    });
  }

 private:
  Index begin(Index row) const { return row == 0 ? 0 : ends_[row - 1]; }

  template <class Work>
  void for_each_range(const Work& work) {
    runtime_.parallel_ranges(
        length(ends_), grain_for(length(ends_), length(cells_)),
        [&](Index first, Index last, int) { work(first, last); }, length(cells_) > 2 * kGrain);
  }

  static int merge_repeats(Cell* row, const Cell* end) {
    int kept = 0;
    for (const Cell* cell = row; cell != end; ++cell) {
      if (kept > 0 && row[kept - 1].key == cell->key) {
        row[kept - 1].weight += cell->weight;
      } else if (cell->weight != 0) {
        row[kept++] = *cell;
      }
    }
    return kept;
  }

  Runtime& runtime_;
  Buffer<Cell> cells_;
  Buffer<int> start_;
  std::vector<int> ends_;
};

}  // namespace fastmarkov
