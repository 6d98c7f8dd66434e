#pragma once

#include <array>
#include <cmath>

namespace fastmarkov {

// A cell's share of the G or Pearson statistic, as `cell_statistic()` in R gives it.
class CellStatistic {
 public:
  explicit CellStatistic(bool pearson) : pearson_(pearson) {
    for (int n = 1; n < kSmall; ++n) logs_[n] = std::log(n);
  }

  // A difference of logarithms is quick, but at a large count its rounding would break ties.
  double operator()(double n, double expected, double log_expected) const {
    if (pearson_) return n == 0 ? 0 : n * (n / expected - 1);
    return 2 * n *
           (n < kSmall ? logs_[static_cast<int>(n)] - log_expected : std::log(n / expected));
  }

 private:
  static constexpr int kSmall = 16;
  bool pearson_;
  std::array<double, kSmall> logs_{};
};

}  // namespace fastmarkov
