#pragma once

#include "dictionary.h"
#include "radix_sort.h"

namespace fastmarkov {

// Writes the rows of a table (from 1) by id, keeping their order. `ids` run from `low` to
// `low + range - 1`. Returns where each id's rows end; an id that does not occur has none.
inline std::vector<int> group_rows(Span<int> ids, int low, Index range, int* rows,
                                   Runtime& runtime) {
  const Index n = ids.size();
  const Index shares = n > kGrain && range * runtime.threads() <= n ? runtime.threads() : 1;
  std::vector<std::vector<int>> next(shares, std::vector<int>(range, 0));
  // A block's places are all taken before any is written to, so its cache misses overlap.
  constexpr Index kBlock = 1024;
  const auto each_block = [&](const auto& visit) {
    runtime.parallel_for(shares, [&](Index share, int) {
      int* place = next[share].data();
      std::array<int, kBlock> taken;
      for (Index i = n * share / shares, end = n * (share + 1) / shares; i < end; i += kBlock) {
        const Index count = std::min(kBlock, end - i);
        for (Index j = 0; j < count; ++j) taken[j] = place[ids[i + j] - low]++;
        visit(i, Span<int>(taken.data(), count));
        if (i / kBlock % 1024 == 0) runtime.checkpoint();
      }
    });
  };
  each_block([](Index, Span<int>) {});
  int total = 0;
  for (Index id = 0; id < range; ++id) {
    for (std::vector<int>& place : next) total += std::exchange(place[id], total);
  }
  each_block([rows](Index first, Span<int> places) {
    for (Index j = 0; j < places.size(); ++j) {
      if (j + 32 < places.size()) __builtin_prefetch(rows + places[j + 32], 1);
      rows[places[j]] = static_cast<int>(first + j) + 1;
    }
  });
  return std::move(next.back());
}

// A row with the `sort_key` of its value.
struct Stamp {
  std::uint64_t key;
  int row;
};

constexpr Index kShortSequence = 48;

// Sorts one short sequence's `rows` and their `times`, stably. Counting ranks has no branch to
// mispredict, which wins on shuffled runs.
template <class Time>
void sort_short_sequence(Index size, int* rows, Time* times) {
  std::array<Time, kShortSequence> ordered_times;
  std::array<int, kShortSequence> ordered_rows;
  for (Index i = 0; i < size; ++i) {
    Index rank = 0;
    for (Index j = 0; j < i; ++j) rank += times[j] <= times[i] ? 1 : 0;
    for (Index j = i + 1; j < size; ++j) rank += times[j] < times[i] ? 1 : 0;
    ordered_times[rank] = times[i];
    ordered_rows[rank] = rows[i];
  }
  for (Index i = 0; i < size; ++i) {
    times[i] = ordered_times[i];
    rows[i] = ordered_rows[i];
  }
}

// The same for a longer one. `time` holds the time of every row.
template <class Time>
void sort_sequence(const Time* time, Index size, int* rows, Time* times, Buffer<Stamp>& scratch,
                   Runtime& runtime) {
  scratch.resize(2 * size);
  Stamp* stamps = scratch.data();
  Stamp* ordered = stamps + size;
  for (Index i = 0; i < size; ++i) stamps[i] = {sort_key(times[i]), rows[i]};
  radix_sort<Stamp>({Span<Stamp>(stamps, size)}, ordered, runtime);
  for (Index i = 0; i < size; ++i) {
    rows[i] = ordered[i].row;
    times[i] = time[ordered[i].row - 1];
  }
}

// Sorts each sequence's `rows` by `time`, and writes the times in that order.
template <class Time>
void sort_by_time(const Time* time, Span<double> ends, int* rows, Time* sorted, Runtime& runtime) {
  const auto begin = [ends](Index s) { return s == 0 ? 0 : static_cast<Index>(ends[s - 1]); };
  const auto sort_range = [&](Index first, Index last, int) {
    for (Index i = begin(first), end = begin(last); i < end; ++i) sorted[i] = time[rows[i] - 1];
    Buffer<Stamp> scratch;
    for (Index s = first; s < last; ++s) {
      if (std::is_sorted(sorted + begin(s), sorted + begin(s + 1))) continue;
      const Index size = begin(s + 1) - begin(s);
      size <= kShortSequence
          ? sort_short_sequence(size, rows + begin(s), sorted + begin(s))
          : sort_sequence(time, size, rows + begin(s), sorted + begin(s), scratch, runtime);
    }
  };
  runtime.parallel_ranges(ends.size(), grain_for(ends.size(), begin(ends.size())), sort_range);
}

}  // namespace fastmarkov
