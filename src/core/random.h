#pragma once

#include <cstdint>

namespace fastmarkov {

// SplitMix64 (Steele, Lea and Flood 2014). Any word of a stream can be had without the ones
// before it, so a result does not depend on which thread drew what.
class RandomStream {
 public:
  RandomStream() = default;
  explicit RandomStream(std::uint64_t seed) : state_(seed) {}

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
  }

  RandomStream skipped(std::uint64_t words) const { return RandomStream(state_ + words * kGamma); }
  RandomStream substream(std::uint64_t i) const { return RandomStream(skipped(i).next()); }
  std::uint64_t next() { return mix(state_ += kGamma); }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

 private:
  static constexpr std::uint64_t kGamma = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_ = 0;
};

}  // namespace fastmarkov
