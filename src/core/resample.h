#pragma once

#include "rows.h"
#include "variates.h"

namespace fastmarkov {

// Multinomial counts: each is a binomial of what the ones before it left.
inline void draw_counts(const double* p, int cells, double size, RandomStream& stream,
                        double* out) {
  double rest = 0;
  for (int i = cells - 1; i >= 0; --i) out[i] = p[i] / (rest += p[i]);
  for (int i = 0; i < cells; ++i) size -= out[i] = draw_binomial(size, out[i], stream);
}

// Writes `draws` tables of weights, one after another, around the probabilities `rows`: multinomial
// counts of each row's size, or with `dirichlet` gammas whose shapes sum to it. A row of size 0 is
// copied.
inline void draw_tables(const Rows& rows, Span<double> sizes, Index draws, bool dirichlet,
                        RandomStream seed, double* out, Runtime& runtime) {
  const Index tasks = draws * rows.count;
  runtime.parallel_ranges(tasks, grain_for(tasks, draws * rows.entries(), kFineGrain / 2),
                          [&](Index first, Index last, int) {
                            for (Index task = first; task < last; ++task) {
                              const auto row = static_cast<int>(task % rows.count);
                              const double* p = rows.value + rows.start[row];
                              double* weights =
                                  out + task / rows.count * rows.entries() + rows.start[row];
                              RandomStream stream = seed.substream(task);
                              if (sizes[row] == 0) {
                                std::copy_n(p, rows.degree(row), weights);
                              } else if (dirichlet) {
                                for (int i = 0; i < rows.degree(row); ++i) {
                                  weights[i] = GammaLaw(sizes[row] * p[i]).draw(stream);
                                }
                              } else {
                                draw_counts(p, rows.degree(row),
                                            std::max(1.0, std::round(sizes[row])), stream, weights);
                              }
                            }
                          });
}

// Hyndman and Fan's type 7, as R's default. The values are left in another order.
inline double quantile(std::vector<double>& values, double level) {
  const double place = static_cast<double>(values.size() - 1) * level;
  const auto low = values.begin() + static_cast<Index>(place);
  std::nth_element(values.begin(), low, values.end());
  const double share = place - std::floor(place);
  const double high = share > 0 ? *std::min_element(low + 1, values.end()) : *low;
  return high == *low ? high : (1 - share) * *low + share * high;
}

// Measured from the first value, so that equal values give exactly 0. Infinite if any value is.
inline double standard_deviation(const std::vector<double>& values) {
  if (std::any_of(values.begin(), values.end(), [](double value) { return std::isinf(value); }))
    return INFINITY;
  const auto n = static_cast<double>(values.size());
  double mean = 0;
  double squares = 0;
  for (const double value : values) mean += (value - values[0]) / n;
  for (const double value : values) squares += std::pow(value - values[0] - mean, 2);
  return std::sqrt(squares / (n - 1));
}

}  // namespace fastmarkov
