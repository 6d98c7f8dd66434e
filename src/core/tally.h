#pragma once

#include "cells.h"
#include "sequences.h"

namespace fastmarkov {

struct TallyOptions {
  int depth = 1;
  Index lag = 1;
  Covariate<double> weights;
  Covariate<int> groups;  // From 1.
  int group_count = 1;
};

// Counts every observation under the context before it, in one pass that also finds the states.
// Contexts cut short by a break or a start are kept, as is each sequence's move into kBoundary:
// first states, last states and all lower orders follow from them.
class Tally {
 public:
  Tally(const Sequences& sequences, const TallyOptions& options, Runtime& runtime)
      : sequences_(sequences), options_(options), runtime_(runtime) {
    // Sums of fractional weights depend on their order, which only one thread keeps fixed.
    const bool threaded = sequences.total() > 2 * kGrain && options.weights.values.empty();
    const int workers = threaded ? runtime.threads() : 1;
    dictionaries_.assign(workers, first_dictionary());
    for (int w = 0; w < workers; ++w) {
      tables_.emplace_back(layout_for(dictionaries_[w].size()), sequences.total(),
                           !options.weights.values.empty());
    }
    find_observed_spans();
    const Index block = std::max<Index>(2048, 4 * reach());
    runtime.expect(static_cast<double>(sequences.total()));
    runtime.parallel_ranges(
        sequences.total(), std::max(block, kGrain),
        [&](Index begin, Index end, int worker) {
          Scratch scratch;
          for (Index i = begin; i < end; i += block) {
            count_block(i, std::min(end, i + block), worker, scratch);
          }
          runtime.advance(end - begin);
        },
        threaded);
  }

  const std::vector<Dictionary>& dictionaries() const { return dictionaries_; }

  CellTable finish(const std::vector<SymbolMap>& maps, Index states) {
    const KeyLayout layout = layout_for(states);
    runtime_.parallel_for(length(tables_),
                          [&](Index w, int) { tables_[w].translate(layout, maps[w]); });
    return CellTable::combine(std::move(tables_), runtime_);
  }

 private:
  struct Scratch {
    Buffer<Symbol> symbols;
    Buffer<Single> keys;
    Buffer<Single> lagged;
  };

  KeyLayout layout_for(Index states) const {
    return KeyLayout(states, options_.depth, options_.group_count);
  }
  Index reach() const { return options_.depth + options_.lag - 1; }

  // Tables start at the size that the first observations call for. If those show every state,
  // numbers and letters also get their final symbols, and no table need be renumbered.
  Dictionary first_dictionary() const {
    constexpr Index kSample = 1 << 14;
    Dictionary dictionary(sequences_.storage);
    if (sequences_.total() > 32 * kSample) {
      Buffer<Symbol> symbols(kSample);
      dictionary.encode(sequences_.data, 0, kSample, symbols.data());
      dictionary.sort_symbols();
    }
    return dictionary;
  }

  // Missing values at either end of a sequence are padding: it runs between its known states.
  void find_observed_spans() {
    spans_.resize(2 * sequences_.count());
    const auto missing = [&](Index i) {
      Symbol symbol = kNone;
      dictionaries_[0].encode(sequences_.data, i, i + 1, &symbol);
      return symbol == kNone;
    };
    for (Index s = 0; s < sequences_.count(); ++s) {
      Index first = sequences_.begin(s);
      Index last = sequences_.end(s);
      while (first < last && missing(first)) ++first;
      while (first < last && missing(last - 1)) --last;
      spans_[2 * s] = first;
      spans_[2 * s + 1] = last;
    }
  }

  // Blocks are independent: each reads back far enough to know its first contexts.
  void count_block(Index begin, Index end, int worker, Scratch& scratch) {
    const Index origin = std::max<Index>(0, begin - reach());
    scratch.symbols.resize(end - origin);
    scratch.keys.resize(end - origin + 1);
    Dictionary& dictionary = dictionaries_[worker];
    dictionary.encode(sequences_.data, origin, end, scratch.symbols.data());
    CellTable& table = tables_[worker];
    const KeyLayout layout = layout_for(dictionary.size());
    if (layout.bits != table.layout().bits) {
      SymbolMap identity(std::size_t{1} << table.layout().bits);
      std::iota(identity.begin(), identity.end(), 0);
      table.translate(layout, identity);
    }
    const Span<double> ends = sequences_.ends;
    Index s = std::upper_bound(ends.begin(), ends.end(), begin) - ends.begin();
    for (; s < ends.size() && sequences_.begin(s) < end; ++s) {
      const Index first = spans_[2 * s];
      const Index last = spans_[2 * s + 1];
      sequences_.for_each_stretch(
          std::max(first, origin), std::min(last, end), [&](Index from, Index to) {
            if (to <= begin) return;
            const Symbol* symbols = &scratch.symbols[from - origin];
            Single* keys = scratch.keys.data();
            pack(symbols, to - from, from == first ? kBoundary : kNone, layout, keys);
            if (options_.lag > 1) apply_lag(symbols, to - from, layout, keys, scratch.lagged);
            const Index skip = std::max<Index>(0, begin - from);
            const Index n = to - from + (to == last ? 1 : 0) - skip;
            add(keys + skip, n, s, from + skip, to - 1, table);
          });
    }
  }

  // Writes n keys, then the key that would end the sequence there.
  static void pack(const Symbol* symbols, Index n, std::uint64_t context, const KeyLayout& layout,
                   Single* keys) {
    const int bits = layout.bits;
    if (layout.depth == 1) {
      keys[0].key = (context << bits) | symbols[0];
      for_each_in_blocks(n - 1, [=](Index i) {
        keys[i + 1].key = (std::uint64_t{symbols[i]} << bits) | symbols[i + 1];
      });
      context = symbols[n - 1];
    } else {
      const std::uint64_t mask = layout.mask(layout.depth);
      for (Index i = 0; i < n; ++i) {
        keys[i].key = (context << bits) | symbols[i];
        context = keys[i].key & (symbols[i] == kNone ? 0 : mask);
      }
    }
    keys[n].key = (context << bits) | kBoundary;
  }

  // Gives each observation the context that ended `lag` steps before it, if nothing is missing.
  void apply_lag(const Symbol* symbols, Index n, const KeyLayout& layout, Single* keys,
                 Buffer<Single>& plain) const {
    plain.assign(keys, keys + n);
    Index known = 0;
    for (Index i = 1; i < n; ++i) {
      known = symbols[i - 1] == kNone ? 0 : known + 1;
      const std::uint64_t past = known >= options_.lag ? plain[i - options_.lag].key : 0;
      keys[i].key = ((past & layout.mask(layout.depth)) << layout.bits) | symbols[i];
    }
  }

  // A transition takes its destination's weight and group; the ending takes the last state's.
  void add(Single* keys, Index n, Index sequence, Index position, Index last, CellTable& table) {
    if (!options_.groups.values.empty()) {
      const int shift = table.layout().group_shift();
      for (Index i = 0; i < n; ++i) {
        const int group = options_.groups.at(sequence, std::min(position + i, last));
        require_intact(group >= 1 && group <= options_.group_count);
        keys[i].key |= static_cast<std::uint64_t>(group - 1) << shift;
      }
    }
    if (options_.weights.values.empty()) return table.add_each(keys, n, runtime_);
    for (Index i = 0; i < n; ++i) {
      table.add(keys[i].key, options_.weights.at(sequence, std::min(position + i, last)));
    }
  }

  const Sequences& sequences_;
  const TallyOptions& options_;
  Runtime& runtime_;
  Buffer<Index> spans_;
  std::vector<Dictionary> dictionaries_;
  std::vector<CellTable> tables_;
};

}  // namespace fastmarkov
