#pragma once

#include <climits>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime.h"

namespace fastmarkov {

// A word whose top bit is set unless 0 < x < infinity.
inline std::uint64_t not_positive_and_finite(double x) {
  const std::uint64_t bits = bits_of(x);
  return (bits - 1) | (bits + (std::uint64_t{1} << 52));
}

// A matrix by compressed rows: positive entries only, columns ascending in each row.
// Every chain is stored so, however full. An empty row is an unknown one.
struct Rows {
  int count = 0;
  const int* start = nullptr;
  const int* to = nullptr;
  const double* value = nullptr;

  Index entries() const { return start[count]; }
  int degree(int row) const { return start[row + 1] - start[row]; }
  Index grain(Index size = kGrain) const { return grain_for(count, entries(), size); }

  // The place of an entry, or -1.
  Index find(int row, int column) const {
    const int* end = to + start[row + 1];
    const int* place = to + start[row] + std::min(column, degree(row));
    // In a full row the column is the place.
    if (place != end && *place == column) return place - to;
    place = std::lower_bound(to + start[row], place, column);
    return place != end && *place == column ? place - to : -1;
  }
  double at(int row, int column) const {
    const Index place = find(row, column);
    return place < 0 ? 0 : value[place];
  }

  // Guards the algorithms, which check no index, against an object altered by hand.
  void check_span(int row) const {
    require_intact(start[row] >= 0 && start[row] <= start[row + 1] && start[row + 1] <= entries());
  }
  void check_row(int row, int columns, int lowest = 0) const {
    check_span(row);
    const int first = start[row];
    const int end = start[row + 1];
    if (first == end) return;
    // Any fault sets a top bit, so that the loop has no branch.
    std::uint32_t order_faults = to[first] < lowest ? UINT32_MAX : 0;
    std::uint64_t value_faults = not_positive_and_finite(value[first]);
    const int* previous = to + first;
    const double* values = value + first + 1;
    for_each_in_blocks(end - first - 1, [&](Index i) {
      const auto column = static_cast<std::uint32_t>(previous[i + 1]);
      order_faults |= column | (column - static_cast<std::uint32_t>(previous[i]) - 1);
      value_faults |= not_positive_and_finite(values[i]);
    });
    require_intact(order_faults >> 31 == 0 && value_faults >> 63 == 0 && to[end - 1] < columns);
  }
};

// Rows with a context each, ascending.
struct ContextRows {
  Rows rows;
  Span<double> contexts;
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

// Calls visit(row) for each row, on threads if there are many entries.
template <class Visit>
void for_each_row(const Rows& rows, Runtime& runtime, const Visit& visit,
                  Index threaded_from = kThreadedPass) {
  runtime.parallel_ranges(
      rows.count, rows.grain(kFineGrain),
      [&](Index first, Index last, int) {
        for (Index i = first; i < last; ++i) visit(static_cast<int>(i));
      },
      rows.entries() > threaded_from);
}

// Sums in long double, so that a long row's total is right to the last place.
inline double row_sum(const Rows& rows, int row) {
  const double* value = rows.value + rows.start[row];
  const double* end = rows.value + rows.start[row + 1];
  long double even = 0;
  long double odd = 0;
  for (; end - value >= 2; value += 2) {
    even += value[0];
    odd += value[1];
  }
  return static_cast<double>(even + odd + (value < end ? *value : 0));
}

// Writes the row's values over their sum to their places in `out`. None becomes zero.
inline void write_shares(const Rows& rows, int row, double* out) {
  const double total = row_sum(rows, row);
  for (int e = rows.start[row]; e < rows.start[row + 1]; ++e) {
    out[e] = std::max(rows.value[e] / total, std::numeric_limits<double>::denorm_min());
  }
}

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
  const bool threaded = rows.entries() > kThreadedPass;
  const int band =
      rows.entries() / 64 > rows.count ? 256 : std::max(1, threaded ? (columns + 1) / 2 : columns);
  runtime.parallel_ranges(
      columns, band,
      [&, places = next.data()](Index low, Index high, int) {
        for (int i = 0; i < rows.count; ++i) {
          const int* end = rows.to + rows.start[i + 1];
          const int* column = rows.to + rows.start[i];
          if (low > 0) column = std::lower_bound(column, end, low);
          for (; column != end && *column < high; ++column) {
            const int place = places[*column]++;
            to[place] = i;
            value[place] = rows.value[column - rows.to];
          }
          if (i % kGrain == 0) runtime.checkpoint();
        }
      },
      threaded);
}

inline OwnedRows transposed(const Rows& rows, int columns, Runtime& runtime) {
  OwnedRows result{Buffer<int>(columns + 1), Buffer<int>(rows.entries()),
                   Buffer<double>(rows.entries())};
  transpose(rows, columns, result.start.data(), result.to.data(), result.value.data(), runtime);
  return result;
}

}  // namespace fastmarkov
