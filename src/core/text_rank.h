#pragma once

#include <string_view>

#include "radix_sort.h"

namespace fastmarkov {

// Writes each text's rank (from 1) among the distinct ones in byte order, and returns the first
// text of each rank. It sorts by eight bytes, and then each run of ties by the next eight.
inline Buffer<int> rank_texts(Span<std::string_view> texts, int* ranks, Runtime& runtime) {
  struct Item {
    std::uint64_t key;
    int text;
    bool tied;  // With the item before it, so far.
  };
  struct Run {
    Index begin;
    Index end;
    std::size_t depth;
  };
  Buffer<Item> items(texts.size());
  for (int i = 0; i < length(items); ++i) items[i] = {0, i, i > 0};
  Buffer<Item> scratch;
  std::vector<Run> runs{{0, length(items), 0}};
  for (Index done = 1; !runs.empty(); ++done) {
    const Run run = runs.back();
    runs.pop_back();
    runtime.parallel_ranges(run.end - run.begin, kGrain, [&](Index first, Index last, int) {
      for (Index i = run.begin + first; i < run.begin + last; ++i) {
        if (i + 8 < run.end) __builtin_prefetch(texts[items[i + 8].text].data());
        const std::string_view text = texts[items[i].text];
        std::uint64_t key = 0;
        for (std::size_t at = run.depth; at < run.depth + 8; ++at) {
          key = (key << 8) | (at < text.size() ? static_cast<unsigned char>(text[at]) : 0U);
        }
        items[i].key = key;
      }
    });
    sort_in_place(items.data() + run.begin, run.end - run.begin, scratch, runtime);
    for (Index first = run.begin, last = first; first < run.end; first = last) {
      for (; last < run.end && items[last].key == items[first].key; ++last)
        items[last].tied = last > first;
      // Text has no zero byte, so one in the key means that these have ended, and are equal.
      if (last - first > 1 && (items[first].key & 0xFF) != 0)
        runs.push_back({first, last, run.depth + 8});
    }
    if (done % 4096 == 0) runtime.checkpoint();
  }
  Buffer<int> leaders;
  for (const Item& item : items) {
    if (!item.tied) leaders.push_back(item.text);
    ranks[item.text] = static_cast<int>(leaders.size());
  }
  return leaders;
}

}  // namespace fastmarkov
