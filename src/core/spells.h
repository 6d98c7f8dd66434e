#pragma once

#include "sequences.h"

namespace fastmarkov {

// Positions that cut the observations into pieces of about kGrain, and split no spell.
inline std::vector<Index> cuts_between_spells(const Sequences& sequences) {
  const int* codes = static_cast<const int*>(sequences.data);
  std::vector<Index> cuts{0};
  for (Index at = kGrain; at < sequences.total(); at += kGrain) {
    while (at < sequences.total() && codes[at] == codes[at - 1]) ++at;
    if (at < sequences.total()) cuts.push_back(at);
  }
  cuts.push_back(sequences.total());
  return cuts;
}

// Calls visit(sequence, first position, length, censored) for each run of one known state between
// two such cuts.
template <class Visit>
void for_each_spell(const Sequences& sequences, Index from, Index to, const Visit& visit) {
  const int* codes = static_cast<const int*>(sequences.data);
  // A cut censors no spell, unless a sequence or stretch ends there anyway.
  const auto if_inside = [&](Index at) {
    const auto is_among = [at](Span<double> edges) {
      return std::binary_search(edges.begin(), edges.end(), at);
    };
    return at == 0 || is_among(sequences.ends) || is_among(sequences.breaks) ? -1 : at;
  };
  const Index open_begin = if_inside(from);
  const Index open_end = if_inside(to);
  std::array<Index, 1024> ends{};
  Index s =
      std::upper_bound(sequences.ends.begin(), sequences.ends.end(), from) - sequences.ends.begin();
  for (; from < to; from = sequences.end(s++)) {
    sequences.for_each_stretch(from, std::min(to, sequences.end(s)), [&](Index begin, Index end) {
      const Index left_edge = begin == open_begin ? -1 : begin;
      const Index right_edge = end == open_end ? -1 : end;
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
                first == left_edge || last == right_edge || codes[first - 1] == kMissingInt ||
                    codes[last] == kMissingInt);
        }
      }
    });
  }
}

}  // namespace fastmarkov
