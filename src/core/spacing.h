#pragma once

#include <cfloat>
#include <cmath>

#include "buffer.h"

namespace fastmarkov {

// Calls visit(position, earlier, later) for each observation that follows one of its sequence.
template <class Time, class Visit>
void for_each_pair(const Time* time, Span<double> ends, const Visit& visit) {
  Index begin = 0;
  for (const double end : ends) {
    const auto stop = static_cast<Index>(end);
    for (Index i = begin + 1; i < stop; ++i) {
      visit(i, static_cast<double>(time[i - 1]), static_cast<double>(time[i]));
    }
    begin = stop;
  }
}

// Decimal steps such as 0.1 are not exact, so spacings are compared up to the times' rounding.
inline bool is_one_step(double earlier, double later, double step) {
  const double error = std::abs(later - earlier - step);
  return error <= 1e-9 * step ||
         (error <= 4 * DBL_EPSILON * std::abs(later) && error <= 0.01 * step);
}

// The smallest positive spacing, or infinity.
template <class Time>
double smallest_spacing(const Time* time, Span<double> ends) {
  double smallest = INFINITY;
  for_each_pair(time, ends, [&](Index, double earlier, double later) {
    if (later > earlier && later - earlier < smallest) smallest = later - earlier;
  });
  return smallest;
}

// Offsets of the observations that share the previous one's time, or are not one step after it.
struct Spacing {
  std::vector<double> ties;
  std::vector<double> gaps;
};

template <class Time>
Spacing classify_spacing(const Time* time, Span<double> ends, double step) {
  Spacing spacing;
  for_each_pair(time, ends, [&](Index i, double earlier, double later) {
    if (later == earlier) {
      spacing.ties.push_back(static_cast<double>(i));
    } else if (!is_one_step(earlier, later, step)) {
      spacing.gaps.push_back(static_cast<double>(i));
    }
  });
  return spacing;
}

}  // namespace fastmarkov
