#pragma once

#include "dictionary.h"

namespace fastmarkov {

// A transition packed into one word: its group, `depth` past symbols (oldest first), the next one.
// The past symbols alone are a context, which R holds exactly in a double.
struct KeyLayout {
  int bits;
  int depth;
  int group_bits;

  KeyLayout(Index states, int context_length, Index groups = 1)
      : bits(bit_width(states + kFirstState - 1)),
        depth(context_length),
        group_bits(bit_width(groups - 1)) {
    if (depth <= 53 && bits * depth <= 53 && width() <= 63) return;
    throw fastmarkov_error("`order = " + number_text(depth) + "` on " +
                           number_text(static_cast<double>(states)) + " states has " +
                           number_text(std::pow(static_cast<double>(states), depth), 3) +
                           " contexts, too many to number. The highest order for these data is " +
                           number_text(std::min(53 / bits, (63 - group_bits) / bits - 1)) + ".");
  }

  int group_shift() const { return bits * (depth + 1); }
  int width() const { return group_shift() + group_bits; }
  std::uint64_t mask(int symbols) const { return (std::uint64_t{1} << (bits * symbols)) - 1; }
  std::uint64_t context(std::uint64_t key) const { return (key >> bits) & mask(depth); }
  Symbol last(std::uint64_t key) const { return static_cast<Symbol>(key & mask(1)); }

  // Whether a key is a move between states with the whole context known.
  bool is_complete(std::uint64_t key) const {
    return last(key) >= kFirstState && last(key >> (bits * depth)) >= kFirstState;
  }

  // The same transition in another layout, with its symbols replaced through `map`.
  std::uint64_t translate(std::uint64_t key, const KeyLayout& target, const Symbol* map) const {
    std::uint64_t result = key >> group_shift();
    for (int i = depth; i >= 0; --i)
      result = (result << target.bits) | map[last(key >> (bits * i))];
    return result;
  }
};

}  // namespace fastmarkov
