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
  const auto each_row = [&](const auto& visit) {
    runtime.parallel_for(shares, [&](Index share, int) {
      int* place = next[share].data();
      for (Index i = n * share / shares, end = n * (share + 1) / shares; i < end; ++i) {
        visit(i, place[ids[i] - low]);
        if (i % (16 * kGrain) == 0) runtime.checkpoint();
      }
    });
  };
  each_row([](Index, int& count) { ++count; });
  int total = 0;
  for (Index id = 0; id < range; ++id) {
    for (std::vector<int>& place : next) total += std::exchange(place[id], total);
  }
  each_row([rows](Index i, int& place) { rows[place++] = static_cast<int>(i) + 1; });
  return std::move(next.back());
}

// Sorts each sequence's `rows` by `time`, stably, and writes the times in that order.
template <class Time>
void sort_by_time(const Time* time, Span<double> ends, int* rows, Time* sorted, Runtime& runtime) {
  struct Stamp {
    std::uint64_t key;
    int row;
  };
  const Index n = ends.empty() ? 0 : static_cast<Index>(ends[ends.size() - 1]);
  runtime.parallel_ranges(ends.size(), grain_for(ends.size(), n),
                          [&](Index first, Index last, int) {
                            Buffer<Stamp> stamps;
                            Buffer<Stamp> ordered;
                            Index begin = first == 0 ? 0 : static_cast<Index>(ends[first - 1]);
                            const auto stop = static_cast<Index>(ends[last - 1]);
                            for (Index i = begin; i < stop; ++i) sorted[i] = time[rows[i] - 1];
                            for (Index s = first; s < last; begin = static_cast<Index>(ends[s++])) {
                              const Index size = static_cast<Index>(ends[s]) - begin;
                              Time* times = sorted + begin;
                              if (std::is_sorted(times, times + size)) continue;
                              stamps.resize(size);
                              ordered.resize(size);
                              for (Index i = 0; i < size; ++i)
                                stamps[i] = {sort_key(times[i]), rows[begin + i]};
                              if (size <= 48) {
                                // Counting ranks has no branch to mispredict, which wins on short
                                // shuffled runs.
                                for (Index i = 0; i < size; ++i) {
                                  Index rank = 0;
                                  for (Index j = 0; j < i; ++j)
                                    rank += times[j] <= times[i] ? 1 : 0;
                                  for (Index j = i + 1; j < size; ++j)
                                    rank += times[j] < times[i] ? 1 : 0;
                                  ordered[rank] = stamps[i];
                                }
                              } else {
                                radix_sort<Stamp>({stamps}, ordered.data(), runtime);
                              }
                              for (Index i = 0; i < size; ++i) {
                                rows[begin + i] = ordered[i].row;
                                times[i] = time[ordered[i].row - 1];
                              }
                            }
                          });
}

}  // namespace fastmarkov
