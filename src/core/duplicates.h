#pragma once

#include "random.h"
#include "sequences.h"

namespace fastmarkov {

// Tells whether a sequence of codes equals one shown before. A gap tells two apart, since it
// changes their counts.
class SeenSequences {
 public:
  explicit SeenSequences(const Sequences& sequences)
      : sequences_(sequences), codes_(static_cast<const int*>(sequences.data)) {}

  bool was_seen(Index sequence) {
    const std::uint64_t key = hash(sequence);
    Slot& slot = find(key, [&](Index other) { return are_equal(sequence, other); });
    if (slot.sequence >= 0) return true;
    slot = {key, sequence};
    if (2 * ++used_ > length(slots_)) grow();
    return false;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Index sequence = -1;
  };

  std::uint64_t hash(Index sequence) const {
    std::uint64_t key = 0;
    sequences_.for_each_stretch(
        sequences_.begin(sequence), sequences_.end(sequence), [&](Index begin, Index end) {
          for (Index i = begin; i < end; ++i)
            key = ((key >> 29 ^ key) + static_cast<std::uint32_t>(codes_[i])) * kOdd;
          key = RandomStream::mix(key);
        });
    return key;
  }

  Span<double> breaks_in(Index sequence) const {
    const Span<double>& all = sequences_.breaks;
    const double* first = std::upper_bound(all.begin(), all.end(), sequences_.begin(sequence));
    return {first, std::lower_bound(first, all.end(), sequences_.end(sequence)) - first};
  }

  bool are_equal(Index a, Index b) const {
    const Span<double> left = breaks_in(a);
    const Span<double> right = breaks_in(b);
    const auto shift = static_cast<double>(sequences_.begin(a) - sequences_.begin(b));
    return std::equal(codes_ + sequences_.begin(a), codes_ + sequences_.end(a),
                      codes_ + sequences_.begin(b), codes_ + sequences_.end(b)) &&
           std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [shift](double x, double y) { return x == y + shift; });
  }

  // The slot of a sequence that `matches`, or else a vacant one.
  template <class Matches>
  Slot& find(std::uint64_t key, const Matches& matches) {
    for (std::size_t i = key;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.sequence < 0 || (slot.key == key && matches(slot.sequence))) return slot;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, Buffer<Slot>(4 * slots_.size()))) {
      if (slot.sequence >= 0) find(slot.key, [](Index) { return false; }) = slot;
    }
  }

  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  const Sequences& sequences_;
  const int* codes_;
  Buffer<Slot> slots_ = Buffer<Slot>(64);
  Index used_ = 0;
};

}  // namespace fastmarkov
