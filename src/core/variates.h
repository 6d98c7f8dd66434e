#pragma once

#include <cmath>

#include "random.h"

namespace fastmarkov {

// Marsaglia's polar method.
inline double draw_normal(RandomStream& stream) {
  for (;;) {
    const double u = 2 * stream.uniform() - 1;
    const double v = 2 * stream.uniform() - 1;
    const double radius = u * u + v * v;
    if (radius < 1) return u * std::sqrt(-2 * std::log(radius) / radius);
  }
}

// The gamma law of scale 1.
class GammaLaw {
 public:
  explicit GammaLaw(double shape) : shape_(shape), cut_(1 + shape / std::exp(1.0)) {}

  double draw(RandomStream& stream) const {
    if (shape_ == 1) return -std::log(stream.uniform());
    return shape_ < 1 ? small(stream) : large(stream);
  }

 private:
  // Ahrens and Dieter (1974), algorithm GS, with a squeeze.
  double small(RandomStream& stream) const {
    for (;;) {
      const double p = cut_ * stream.uniform();
      const double u = stream.uniform();
      if (p <= 1) {
        const double x = std::exp(std::log(p) / shape_);
        if (u * (2 + x) <= 2 - x || u <= std::exp(-x)) return x;
      } else {
        const double x = -std::log((cut_ - p) / shape_);
        if (u * (shape_ + x - shape_ * x) <= 1 || u <= std::pow(x, shape_ - 1)) return x;
      }
    }
  }

  // Marsaglia and Tsang (2000).
  double large(RandomStream& stream) const {
    const double d = shape_ - 1.0 / 3;
    const double c = 1 / std::sqrt(9 * d);
    for (;;) {
      const double z = draw_normal(stream);
      const double root = 1 + c * z;
      const double v = root * root * root;
      const double u = stream.uniform();
      if (v <= 0) continue;
      if (u < 1 - 0.0331 * z * z * z * z || std::log(u) < z * z / 2 + d * (1 - v + std::log(v)))
        return d * v;
    }
  }

  double shape_;
  double cut_;
};

// log(a! / b!) by Stirling's series, with no cancellation between large terms.
inline double log_factorial_ratio(double a, double b) {
  double scale = 1;
  while (a < 16) scale /= ++a;
  while (b < 16) scale *= ++b;
  const auto tail = [](double x) { return (1 - (1 - 2 / (7 * x * x)) / (30 * x * x)) / (12 * x); };
  return (b + 0.5) * std::log1p((a - b) / b) + (a - b) * (std::log(a) - 1) + tail(a) - tail(b) +
         (scale == 1 ? 0 : std::log(scale));
}

// Inversion where few successes are expected, else algorithm BTRS (Hormann 1993).
inline double draw_binomial(double n, double p, RandomStream& stream) {
  if (n == 0 || p <= 0) return 0;
  if (p > 0.5) return n - draw_binomial(n, 1 - p, stream);
  const double odds = p / (1 - p);
  if (n * p < 10) {
    double left = stream.uniform();
    double k = 0;
    for (double chance = std::exp(n * std::log1p(-p)); left > chance && chance > 0 && k < n; ++k) {
      left -= chance;
      chance *= odds * (n - k) / (k + 1);
    }
    return k;
  }
  const double sd = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * sd;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double mode = std::floor((n + 1) * p);
  for (;;) {
    const double u = stream.uniform() - 0.5;
    const double v = stream.uniform();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / edge + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    const double height = v * (2.83 + 5.1 / b) * sd / (a / (edge * edge) + b);
    if (std::log(height) <= log_factorial_ratio(mode, k) + log_factorial_ratio(n - mode, n - k) +
                                (k - mode) * std::log(odds)) {
      return k;
    }
  }
}

}  // namespace fastmarkov
