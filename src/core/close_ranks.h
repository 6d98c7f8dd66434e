#pragma once

#include <cmath>

#include "runtime.h"

namespace fastmarkov {

// Ranks numbers from `low` to below `low + range` by a bit for each, which for ids is far
// smaller than a hash table. Writes the ranks from 1 and returns the distinct numbers, or returns
// none if some number is not a whole step from `low`.
template <class Number>
Buffer<Number> rank_close_numbers(Span<Number> numbers, double low, Index range, int* ranks,
                                  Runtime& runtime) {
  const auto offset = [low](Number number) { return static_cast<Index>(number - low); };
  std::vector<std::uint64_t> seen(range / 64 + 1, 0);
  bool whole = true;
  runtime.parallel_ranges(
      numbers.size(), 16 * kGrain,
      [&](Index first, Index last, int) {
        for (Index i = first; i < last; ++i) {
          const Index at = offset(numbers[i]);
          whole &= static_cast<double>(at) + low == numbers[i];
          seen[at >> 6] |= std::uint64_t{1} << (at & 63);
        }
      },
      false);
  Buffer<Number> distinct;
  if (!whole) return distinct;
  Buffer<int> before(seen.size());
  for (Index word = 0; word < length(seen); ++word) {
    before[word] = static_cast<int>(distinct.size());
    for (std::uint64_t bits = seen[word]; bits != 0; bits &= bits - 1) {
      distinct.push_back(
          static_cast<Number>(low + static_cast<double>(64 * word + __builtin_ctzll(bits))));
    }
  }
  runtime.parallel_ranges(numbers.size(), kGrain, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      const Index at = offset(numbers[i]);
      ranks[i] = before[at >> 6] + __builtin_popcountll(seen[at >> 6] << (63 - (at & 63)));
    }
  });
  return distinct;
}

}  // namespace fastmarkov
