#pragma once

#include <climits>
#include <cmath>
#include <cstring>

#include "runtime.h"

namespace fastmarkov {

constexpr int kMissingInt = INT_MIN;
constexpr std::uint64_t kMissingWord = std::uint64_t{1} << 63;

// A symbol is a digit of a packed key: one of these two marks, or a state from kFirstState on.
using Symbol = std::uint32_t;
constexpr Symbol kNone = 0;      // A missing value, or no memory that far back.
constexpr Symbol kBoundary = 1;  // The start or end of a sequence.
constexpr Symbol kFirstState = 2;

// How observations are stored. Codes run from 1 to `levels`; text is known by its address.
struct Storage {
  enum Kind { kCodes, kIntegers, kDoubles, kAddresses, kBytes } kind = kCodes;
  int levels = 0;
  std::array<std::uint64_t, 2> missing_addresses{};
  bool allow_fractions = false;
  bool are_words = false;  // The doubles hold the bits of 64-bit integers.
};

// Gives each distinct value a symbol, in order of first sight. Each thread has its own.
class Dictionary {
 public:
  explicit Dictionary(const Storage& storage) : storage_(storage) { rehash(8); }

  // The bit patterns of the values met so far, by symbol.
  const std::vector<std::uint64_t>& values() const { return values_; }
  Index size() const {
    return storage_.kind == Storage::kCodes ? storage_.levels : length(values_);
  }

  // The place of `value` among those met, or -1.
  Index place_of(std::uint64_t value) const {
    const Symbol symbol = slots_[probe(value)].symbol;
    return symbol == kVacant || symbol == kNone ? -1 : Index{symbol} - kFirstState;
  }

  // Gives the values met so far new symbols, in the order of their bit patterns.
  void sort_symbols() {
    std::vector<std::uint64_t> values = std::move(values_);
    std::sort(values.begin(), values.end());
    *this = Dictionary(storage_);
    for (const std::uint64_t value : values) find_or_add(value);
  }

  void encode(const void* data, Index begin, Index end, Symbol* out) {
    switch (storage_.kind) {
      case Storage::kCodes:
        return copy_codes(static_cast<const int*>(data) + begin, end - begin, out);
      case Storage::kIntegers:
        return look_up_small(static_cast<const std::uint32_t*>(data), begin, end, out);
      case Storage::kDoubles:
        return look_up<std::uint64_t>(data, begin, end, out);
      case Storage::kAddresses:
        return look_up<std::uintptr_t>(data, begin, end, out);
      case Storage::kBytes:
        return look_up_small(static_cast<const std::uint8_t*>(data), begin, end, out);
    }
  }

 private:
  static constexpr Symbol kVacant = UINT32_MAX;
  static constexpr Index kCachedSlots = 1 << 16;
  struct Slot {
    std::uint64_t value;
    Symbol symbol;
  };

  static std::uint64_t hash(std::uint64_t value) {
    return (value ^ (value >> 32)) * 0x9E3779B97F4A7C15ULL;
  }

  void copy_codes(const int* codes, Index n, Symbol* out) const {
    const auto levels = static_cast<Symbol>(storage_.levels);
    Symbol faults = 0;
    for_each_in_blocks(n, [&](Index i) {
      const Symbol code = static_cast<Symbol>(codes[i]) - 1;
      const Symbol known = code < levels ? UINT32_MAX : 0;
      out[i] = (code + kFirstState) & known;
      faults |= static_cast<Symbol>(codes[i] ^ kMissingInt) & ~known;
    });
    require_intact(faults == 0);
  }

  template <class Bits, bool kPrefetch = false>
  void look_up(const void* data, Index begin, Index end, Symbol* out) {
    if (!kPrefetch && length(slots_) > kCachedSlots)
      return look_up<Bits, true>(data, begin, end, out);
    const auto value_at = [data](Index i) {
      Bits value = 0;
      std::memcpy(&value, static_cast<const char*>(data) + i * sizeof value, sizeof value);
      return value;
    };
    const Slot* slots = slots_.data();
    int shift = shift_;
#pragma GCC unroll 4
    for (Index i = begin; i < end; ++i) {
      if (kPrefetch && i + 24 < end) __builtin_prefetch(&slots[hash(value_at(i + 24)) >> shift]);
      const Bits value = value_at(i);
      const Slot& slot = slots[hash(value) >> shift];
      Symbol symbol = slot.symbol;
      if (__builtin_expect(slot.value != value, 0)) {
        symbol = find_or_add(value);
        slots = slots_.data();
        shift = shift_;
      }
      *out++ = symbol;
    }
  }

  // Small whole numbers index a table of their own, which is far more compact than the hash table.
  // A block with any other value goes the general way from there.
  template <class Bits>
  void look_up_small(const Bits* values, Index begin, Index end, Symbol* out) {
    constexpr std::size_t kSmall = 1 << 16;
    const Symbol* known = small_.data();
    std::size_t size = small_.size();
#pragma GCC unroll 4
    for (Index i = begin; i < end; ++i, ++out) {
      const std::size_t value = values[i];
      if (__builtin_expect(value >= size || known[value] == kVacant, 0)) {
        if (value >= kSmall) return look_up<Bits>(values, i, end, out);
        if (value >= size) small_.resize(size = std::min(kSmall, 2 * value + 1), kVacant);
        small_[value] = find_or_add(value);
        known = small_.data();
      }
      *out = known[value];
    }
  }

  // The slot that holds `value`, or that would.
  std::size_t probe(std::uint64_t value) const {
    std::size_t i = hash(value) >> shift_;
    while (slots_[i].symbol != kVacant && slots_[i].value != value)
      i = (i + 1) & (slots_.size() - 1);
    return i;
  }

  __attribute__((noinline)) Symbol find_or_add(std::uint64_t value) {
    Slot& slot = slots_[probe(value)];
    if (slot.symbol != kVacant) return slot.symbol;
    Symbol symbol = kNone;
    if (!is_missing(value)) {
      if (length(values_) >= INT_MAX / 2) throw fastmarkov_error("There are over 2^30 states.");
      symbol = static_cast<Symbol>(values_.size()) + kFirstState;
      values_.push_back(value);
    }
    slot = {value, symbol};
    // A collision is a mispredicted branch, so a table that fits in cache is kept nearly empty.
    const Index spare = length(slots_) < kCachedSlots ? 32 : 2;
    if (++used_ * spare > length(slots_)) rehash(65 - shift_);
    return symbol;
  }

  bool is_missing(std::uint64_t value) const {
    if (storage_.kind == Storage::kIntegers)
      return value == static_cast<std::uint32_t>(kMissingInt);
    if (storage_.kind == Storage::kAddresses) {
      return value == storage_.missing_addresses[0] || value == storage_.missing_addresses[1];
    }
    if (storage_.kind != Storage::kDoubles) return false;
    if (storage_.are_words) return value == kMissingWord;
    double number = 0;
    std::memcpy(&number, &value, sizeof number);
    if (std::isnan(number)) return true;
    if (!storage_.allow_fractions && (number != std::floor(number) || std::isinf(number))) {
      throw fastmarkov_error(
          "States must be labels or whole numbers, but `x` holds " + number_text(number) +
          ". Turn measurements into states first, with `wet_days()`, `cut()` or `factor()`.");
    }
    return false;
  }

  void rehash(int bits) {
    // A vacant slot holds a value that hashes elsewhere, so one comparison confirms a hit.
    Buffer<Slot> old(std::size_t{1} << bits, Slot{0, kVacant});
    old[0].value = 1;
    old.swap(slots_);
    shift_ = 64 - bits;
    for (const Slot& slot : old) {
      if (slot.symbol != kVacant) slots_[probe(slot.value)] = slot;
    }
  }

  Storage storage_;
  Buffer<Slot> slots_;
  std::vector<Symbol> small_;
  std::vector<std::uint64_t> values_;
  Index used_ = 0;
  int shift_ = 0;
};

// Where one worker's symbols go in the final order of states.
using SymbolMap = std::vector<Symbol>;

}  // namespace fastmarkov
