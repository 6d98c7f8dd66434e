#pragma once

#include "dictionary.h"

namespace fastmarkov {

// Turns pieces of observations into one vector of codes from 1, in two steps: `read` finds the
// distinct values, the caller puts them in order, and `relabel` applies that order.
class Encoder {
 public:
  Encoder(const Storage& storage, Index total, int* codes, Runtime& runtime)
      : total_(total),
        codes_(codes),
        runtime_(runtime),
        dictionaries_(total > kGrain ? runtime.threads() : 1, Dictionary(storage)),
        reader_((total + kGrain - 1) / kGrain) {}

  const std::vector<Dictionary>& dictionaries() const { return dictionaries_; }

  void read(Span<const void*> pieces, Span<double> ends) {
    auto* symbols = reinterpret_cast<Symbol*>(codes_);
    runtime_.parallel_ranges(total_, kGrain, [&](Index begin, Index end, int worker) {
      reader_[begin / kGrain] = worker;
      Index piece = std::upper_bound(ends.begin(), ends.end(), begin) - ends.begin();
      for (; begin < end; ++piece) {
        if (piece + 16 < length(pieces)) prefetch_start(pieces[piece + 16]);
        const Index offset = piece == 0 ? 0 : static_cast<Index>(ends[piece - 1]);
        const Index stop = std::min(end, static_cast<Index>(ends[piece]));
        dictionaries_[worker].encode(pieces[piece], begin - offset, stop - offset, symbols + begin);
        begin = stop;
      }
    });
  }

  void relabel(const std::vector<SymbolMap>& maps) {
    runtime_.parallel_ranges(total_, kGrain, [&](Index begin, Index end, int) {
      const Symbol* map = maps[reader_[begin / kGrain]].data();
      for (Index i = begin; i < end; ++i) {
        const Symbol symbol = map[codes_[i]];
        codes_[i] = symbol == kNone ? kMissingInt : static_cast<int>(symbol - kFirstState) + 1;
      }
    });
  }

 private:
  // Even a short piece seldom lies within one cache line.
  static void prefetch_start(const void* data) {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    for (const std::uintptr_t ahead : {0, 64}) {
      __builtin_prefetch(
          reinterpret_cast<const void*>(address + ahead));  // NOLINT(*-no-int-to-ptr)
    }
  }

  Index total_;
  int* codes_;
  Runtime& runtime_;
  std::vector<Dictionary> dictionaries_;
  std::vector<int> reader_;
};

}  // namespace fastmarkov
