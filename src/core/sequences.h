#pragma once

#include "dictionary.h"

namespace fastmarkov {

// Observations one after another. Each sequence stops at its entry of `ends`, and no transition
// leads into the observation at an offset in `breaks`.
struct Sequences {
  const void* data;
  Storage storage;
  Span<double> ends;
  Span<double> breaks;

  Index count() const { return ends.size(); }
  Index begin(Index sequence) const { return sequence == 0 ? 0 : end(sequence - 1); }
  Index end(Index sequence) const { return static_cast<Index>(ends[sequence]); }
  Index total() const { return begin(count()); }

  // Calls visit(begin, end) on each unbroken stretch of [from, to).
  template <class Visit>
  void for_each_stretch(Index from, Index to, const Visit& visit) const {
    const double* next = std::upper_bound(breaks.begin(), breaks.end(), from);
    while (from < to) {
      const Index stop = next == breaks.end() ? to : std::min(to, static_cast<Index>(*next++));
      visit(from, stop);
      from = stop;
    }
  }
};

// A value for each observation or for each sequence, or none.
template <class T>
struct Covariate {
  Span<T> values;
  bool per_sequence = false;
  T at(Index sequence, Index position) const { return values[per_sequence ? sequence : position]; }
};

}  // namespace fastmarkov
