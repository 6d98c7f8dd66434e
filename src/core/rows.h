#pragma once

#include <climits>
#include <cmath>

#include "runtime.h"

namespace fastmarkov {

// A matrix by compressed rows: positive entries only, columns ascending in each row.
// Every chain is stored so, however full. An empty row is an unknown one.
struct Rows {
  int count = 0;
  const int* start = nullptr;
  const int* to = nullptr;
  const double* value = nullptr;

  Index entries() const { return start[count]; }
  int degree(int row) const { return start[row + 1] - start[row]; }
  Index grain() const { return grain_for(count, entries()); }

  double at(int row, int column) const {
    const int* end = to + start[row + 1];
    const int* place = std::lower_bound(to + start[row], end, column);
    return place != end && *place == column ? value[place - to] : 0;
  }

  // Guards the algorithms, which check no index, against an object altered by hand.
  void check_row(int row, int columns) const {
    require_intact(start[row] >= 0 && start[row] <= start[row + 1] && start[row + 1] <= entries());
    bool intact = true;
    int previous = -1;
    for (int e = start[row]; e < start[row + 1]; ++e) {
      intact &= static_cast<int>(to[e] > previous) & static_cast<int>(value[e] > 0) &
                static_cast<int>(value[e] < INFINITY);
      previous = to[e];
    }
    require_intact(intact && previous < columns);
  }
};

struct OwnedRows {
  Buffer<int> start = Buffer<int>(1, 0);
  Buffer<int> to;
  Buffer<double> value;

  Rows view() const {
    return {static_cast<int>(start.size()) - 1, start.data(), to.data(), value.data()};
  }
  void add(int column, double entry) {
    to.push_back(column);
    value.push_back(entry);
  }
  void end_row() { start.push_back(static_cast<int>(to.size())); }
};

inline void require_few_entries(double entries) {
  if (entries <= INT_MAX) return;
  throw fastmarkov_error("This needs " + number_text(entries, 3) +
                         " non-zero cells. The limit is 2^31 - 1.");
}

// Writes the transpose, which has `columns` rows.
inline void transpose(const Rows& rows, int columns, int* start, int* to, double* value,
                      Runtime& runtime) {
  std::fill(start, start + columns + 1, 0);
  for (Index e = 0; e < rows.entries(); ++e) ++start[rows.to[e] + 1];
  for (int j = 0; j < columns; ++j) start[j + 1] += start[j];
  Buffer<int> next(start, start + columns);
  // Each band of columns is written while its part of the result stays in cache.
  const int band = rows.entries() / 64 > rows.count ? 256 : std::max(1, (columns + 1) / 2);
  runtime.parallel_ranges(
      columns, band,
      [&](Index low, Index high, int) {
        for (int i = 0; i < rows.count; ++i) {
          const int* end = rows.to + rows.start[i + 1];
          const int* column = std::lower_bound(rows.to + rows.start[i], end, low);
          for (; column != end && *column < high; ++column) {
            const int place = next[*column]++;
            to[place] = i;
            value[place] = rows.value[column - rows.to];
          }
          if (i % kGrain == 0) runtime.checkpoint();
        }
      },
      rows.entries() > kGrain);
}

inline OwnedRows transposed(const Rows& rows, int columns, Runtime& runtime) {
  OwnedRows result{Buffer<int>(columns + 1), Buffer<int>(rows.entries()),
                   Buffer<double>(rows.entries())};
  transpose(rows, columns, result.start.data(), result.to.data(), result.value.data(), runtime);
  return result;
}

// A column-major matrix read by rows, in bands narrow enough for the cache.
template <class Visit>
void for_each_nonzero(const double* dense, int rows, int columns, const Visit& visit,
                      Runtime& runtime) {
  runtime.parallel_ranges(
      rows, 32,
      [&](Index first, Index last, int) {
        for (Index left = 0; left < columns; left += 32) {
          const Index right = std::min<Index>(columns, left + 32);
          for (Index i = first; i < last; ++i) {
            for (Index j = left; j < right; ++j) {
              const double entry = dense[i + j * rows];
              if (entry != 0) visit(static_cast<int>(i), static_cast<int>(j), entry);
            }
          }
        }
      },
      Index{rows} * columns > kGrain);
}

}  // namespace fastmarkov
