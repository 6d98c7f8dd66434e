#pragma once

#include "sequences.h"

namespace fastmarkov {

// Calls visit(sequence, first position, length, censored) for each run of one known state.
template <class Visit>
void for_each_spell(const Sequences& sequences, const Visit& visit) {
  const int* codes = static_cast<const int*>(sequences.data);
  std::array<Index, 1024> ends{};
  for (Index s = 0; s < sequences.count(); ++s) {
    sequences.for_each_stretch(sequences.begin(s), sequences.end(s), [&](Index begin, Index end) {
      // Where spells end is listed with no branch, since it cannot be predicted.
      Index first = begin;
      for (Index block = begin; block < end; block += length(ends) - 1) {
        const Index stop = std::min(end, block + length(ends) - 1);
        Index count = 0;
        for (Index i = block + 1; i < std::min(end, stop + 1); ++i) {
          ends[count] = i;
          count += codes[i] != codes[i - 1] ? 1 : 0;
        }
        if (stop == end) ends[count++] = end;
        for (Index spell = 0; spell < count; first = ends[spell++]) {
          const Index last = ends[spell];
          if (codes[first] == kMissingInt) continue;
          visit(s, first, last - first,
                first == begin || last == end || codes[first - 1] == kMissingInt ||
                    codes[last] == kMissingInt);
        }
      }
    });
  }
}

}  // namespace fastmarkov
