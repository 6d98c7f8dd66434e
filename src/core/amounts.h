#pragma once

#include "runtime.h"
#include "variates.h"

namespace fastmarkov {

// A wet day's excess over the threshold: gamma, of the first scale with chance `weight` and else
// of the second. A mixed exponential has shape 1; a plain gamma has weight 1.
struct AmountLaw {
  double shape;
  double weight;
  std::array<double, 2> scales;
  GammaLaw gamma{shape};

  double draw(RandomStream& stream) const {
    const double scale = scales[stream.uniform() < weight ? 0 : 1];
    return scale * gamma.draw(stream);
  }
};

struct RainOptions {
  std::vector<AmountLaw> laws;  // January to December.
  double threshold;
  double spread;       // The standard deviation of the log of the slow factor.
  double persistence;  // Its correlation from month to month.
};

// Amounts for `paths` paths of wet (2) and dry (1) days. `months` holds each day's month, counted
// from year 0. Path i goes to `out + i * stride`.
inline void draw_amounts(const int* states, Index paths, Span<int> months,
                         const RainOptions& options, RandomStream seed, double* out, Index stride,
                         Runtime& runtime) {
  constexpr Index kBlock = 4096;
  const Index days = months.size();
  const Index span = months[days - 1] - months[0] + 1;
  Buffer<double> factors(paths * span, 1.0);
  const double innovation = std::sqrt(1 - options.persistence * options.persistence);
  runtime.parallel_ranges(
      options.spread > 0 ? paths : 0, grain_for(paths, 8 * paths * span),
      [&](Index first, Index last, int) {
        for (Index path = first; path < last; ++path) {
          RandomStream stream = seed.substream(path).substream(0);
          double level = draw_normal(stream);
          for (Index m = 0; m < span; ++m) {
            factors[path * span + m] = std::exp(options.spread * (level - options.spread / 2));
            level = options.persistence * level + innovation * draw_normal(stream);
          }
        }
      });
  const Index blocks = (days + kBlock - 1) / kBlock;
  runtime.expect(static_cast<double>(paths * blocks));
  runtime.parallel_ranges(
      paths * blocks, grain_for(paths * blocks, paths * days), [&](Index first, Index last, int) {
        std::array<int, kBlock + 1> wet{};
        for (Index task = first; task < last; ++task) {
          const Index path = task / blocks;
          const Index begin = task % blocks * kBlock;
          const Index size = std::min(kBlock, days - begin);
          const int* state = states + path * days + begin;
          double* mm = out + path * stride + begin;
          std::fill_n(mm, size, 0.0);
          Index count = 0;
          for (int day = 0; day < size; ++day) {
            wet[count] = day;
            count += state[day] - 1;
          }
          RandomStream stream = seed.substream(path).substream(1 + task % blocks);
          for (Index i = 0; i < count; ++i) {
            const int month = months[begin + wet[i]];
            const double excess =
                factors[path * span + month - months[0]] * options.laws[month % 12].draw(stream);
            // However small its excess, a wet day stays above the threshold.
            mm[wet[i]] = options.threshold + std::max(excess, 1e-9 + 1e-6 * options.threshold);
          }
        }
        runtime.advance(last - first);
      });
}

// The maximum-likelihood mixture of two exponentials for `values` seen `counts` times, by EM.
inline AmountLaw fit_mixed_exponential(Span<double> values, Span<double> counts, Runtime& runtime) {
  double n = 0;
  double total = 0;
  for (Index i = 0; i < values.size(); ++i) {
    n += counts[i];
    total += counts[i] * values[i];
  }
  AmountLaw law{1, 0.5, {0.4 * total / n, 1.6 * total / n}};
  for (int round = 0; round < 2000; ++round) {
    const double odds = (1 - law.weight) / law.weight * law.scales[0] / law.scales[1];
    const double rate = 1 / law.scales[0] - 1 / law.scales[1];
    double light = 0;
    double light_total = 0;
    for (Index i = 0; i < values.size(); ++i) {
      const double share = counts[i] / (1 + odds * std::exp(rate * values[i]));
      light += share;
      light_total += share * values[i];
    }
    if (!(light > 1e-6 && light < n - 1e-6)) break;
    const double change =
        std::abs(light / n - law.weight) + std::abs(light_total / light / law.scales[0] - 1);
    law.weight = light / n;
    law.scales = {light_total / light, (total - light_total) / (n - light)};
    if (change < 1e-7) break;
    runtime.checkpoint();
  }
  return law;
}

}  // namespace fastmarkov
