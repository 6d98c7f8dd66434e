#pragma once

#include "rows.h"

namespace fastmarkov {

// The non-zero entries of a column-major matrix, by rows. It is read in tiles that fit the cache.
class DenseRows {
 public:
  DenseRows(const double* dense, int rows, int columns, Runtime& runtime)
      : dense_(dense), rows_(rows), columns_(columns), runtime_(runtime), start_(rows + 1, 0) {
    for_each_band([&](Index first, Index last) {
      for (Index j = 0; j < columns; ++j) {
        const double* column = dense + j * rows;
        for (Index i = first; i < last; ++i) start_[i + 1] += column[i] != 0 ? 1 : 0;
      }
    });
    require_few_entries(std::accumulate(start_.begin(), start_.end(), 0.0));
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
  }

  const Buffer<int>& start() const { return start_; }

  void write(int* to, double* value) {
    Buffer<int> next = start_;
    for_each_band([&](Index first, Index last) {
      for (Index left = 0; left < columns_; left += kTile) {
        const auto right = static_cast<int>(std::min(columns_, left + kTile));
        for (Index i = first; i < last; ++i) {
          int place = next[i];
          const double* row = dense_ + i;
          const Index stride = rows_;
          for (auto j = static_cast<int>(left); j < right; ++j) {
            if (row[j * stride] == 0) continue;
            to[place] = j;
            value[place++] = row[j * stride];
          }
          next[i] = place;
        }
      }
    });
  }

 private:
  static constexpr Index kTile = 128;

  template <class Work>
  void for_each_band(const Work& work) {
    runtime_.parallel_ranges(
        rows_, kTile, [&](Index first, Index last, int) { work(first, last); },
        rows_ * columns_ > kThreadedPass);
  }

  const double* dense_;
  Index rows_;
  Index columns_;
  Runtime& runtime_;
  Buffer<int> start_;
};

}  // namespace fastmarkov
