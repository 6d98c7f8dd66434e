#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace fastmarkov {

// A non-negative number, mantissa * 2^(512 * exponent), that neither underflows nor overflows.
// A walk with drift on a long line has probabilities far outside a double's range.
struct Wide {
  static constexpr std::int64_t kZeroExponent = -(std::int64_t{1} << 60);
  double mantissa = 0;
  std::int64_t exponent = kZeroExponent;

  Wide() = default;
  Wide(double value, std::int64_t scale = 0) : mantissa(value), exponent(scale) {
    if (value >= 0x1p-256 && value < 0x1p256) return;
    if (value == 0) {
      exponent = kZeroExponent;
    } else if (value > 0 && value < INFINITY) {
      for (; mantissa < 0x1p-256; --exponent) mantissa *= 0x1p512;
      for (; mantissa >= 0x1p256; ++exponent) mantissa *= 0x1p-512;
    }
  }

  explicit operator double() const {
    if (exponent == 0 || is_zero()) return mantissa;
    return std::ldexp(mantissa, 512 * static_cast<int>(std::clamp<std::int64_t>(exponent, -4, 4)));
  }

  bool is_zero() const { return mantissa == 0; }

  friend Wide operator*(const Wide& a, const Wide& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }
  friend Wide operator/(const Wide& a, const Wide& b) {
    return {a.mantissa / b.mantissa, a.exponent - b.exponent};
  }
  friend Wide operator+(const Wide& a, const Wide& b) {
    const std::int64_t lead = a.exponent - b.exponent;
    if (lead == 0) return {a.mantissa + b.mantissa, a.exponent};
    if (lead == 1) return {a.mantissa + b.mantissa * 0x1p-512, a.exponent};
    if (lead == -1) return {b.mantissa + a.mantissa * 0x1p-512, b.exponent};
    return lead > 0 ? a : b;
  }
  Wide& operator+=(const Wide& other) { return *this = *this + other; }
  Wide& operator/=(const Wide& other) { return *this = *this / other; }
};

inline bool is_zero(double value) { return value == 0; }
inline bool is_zero(const Wide& value) { return value.is_zero(); }

// Ratios smaller than this leave too little room above a double's underflow.
constexpr double kSafeRange = 1e-290;

}  // namespace fastmarkov
