#pragma once

#include "sequences.h"

namespace fastmarkov {

// Calls visit(sequence, first position, length, censored) for each run of one known state.
template <class Visit>
void for_each_spell(const Sequences& sequences, const Visit& visit) {
  const int* codes = static_cast<const int*>(sequences.data);
  for (Index s = 0; s < sequences.count(); ++s) {
    sequences.for_each_stretch(sequences.begin(s), sequences.end(s), [&](Index begin, Index end) {
      for (Index first = begin, last = begin; first < end; first = last) {
        while (last < end && codes[last] == codes[first]) ++last;
        if (codes[first] == kMissingInt) continue;
        visit(s, first, last - first,
              first == begin || last == end || codes[first - 1] == kMissingInt ||
                  codes[last] == kMissingInt);
      }
    });
  }
}

}  // namespace fastmarkov
