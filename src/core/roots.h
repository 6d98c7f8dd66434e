#pragma once

#include <cfloat>

#include "product.h"

namespace fastmarkov {

// c += a b, for square column-major matrices, which are the row-major views of their transposes.
inline void add_product(Eigen::ArrayXXd& c, Eigen::ArrayXXd& a, Eigen::ArrayXXd& b,
                        Engine& engine) {
  const auto view = [](Eigen::ArrayXXd& x) {
    return Block<double>{x.data(), x.cols(), x.rows(), x.rows()};
  };
  engine.multiply_add(view(c), view(b), view(a));
}

// x^power as c^power (I + a)^power, or nothing if that series is slow. Its terms are summed six at
// a time (Paterson and Stockmeyer 1973), which takes one product for each six.
inline Eigen::ArrayXXd binomial_power(Eigen::ArrayXXd x, double power, Engine& engine) {
  constexpr int kRun = 6;
  const Index n = x.rows();
  const double centre = (1 + x.matrix().diagonal().mean()) / 2;
  std::array<Eigen::ArrayXXd, kRun + 1> powers;
  x /= centre;
  x.matrix().diagonal().array() -= 1;
  powers[1] = std::move(x);
  for (int i = 2; i <= kRun; ++i)
    add_product(powers[i].setZero(n, n), powers[i - 1], powers[1], engine);
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(n);
  for (Index j = 0; j < n; ++j) sizes += powers[kRun].col(j).abs();
  if (!(sizes < 0.3).all()) return {};
  const int runs =
      std::max(1, static_cast<int>(std::ceil(std::log(1e-15) / std::log(sizes.maxCoeff()))));
  std::vector<double> weights(1, std::pow(centre, power));
  for (int i = 1; i < kRun * runs; ++i) weights.push_back(weights.back() * ((power + 1) / i - 1));
  Eigen::ArrayXXd total;
  Eigen::ArrayXXd terms;
  for (Index run = runs - 1; run >= 0; --run, total.swap(terms)) {
    const double* weight = &weights[kRun * run];
    terms = weight[1] * powers[1] + weight[2] * powers[2] + weight[3] * powers[3] +
            weight[4] * powers[4] + weight[5] * powers[5];
    terms.matrix().diagonal().array() += weight[0];
    if (total.size() > 0) add_product(terms, total, powers[kRun], engine);
  }
  return total;
}

// Moves each row of the column-major `x` to the nearest distribution, in Euclidean distance, over
// the columns that are `allowed` it (Michelot 1986).
inline void to_nearest_distributions(double* x, const int* allowed, Index n, Runtime& runtime) {
  runtime.parallel_ranges(
      n, 64,
      [&](Index first, Index last, int) {
        std::vector<double> row(n);
        for (Index i = first; i < last; ++i) {
          for (Index j = 0; j < n; ++j) row[j] = allowed[i + j * n] != 0 ? x[i + j * n] : -INFINITY;
          double excess = -DBL_MAX;
          for (Index kept = n + 1, before = n + 2; kept < before;) {
            before = std::exchange(kept, 0);
            double total = 0;
            for (const double value : row) {
              total += value > excess ? value : 0;
              kept += value > excess ? 1 : 0;
            }
            excess = (total - 1) / static_cast<double>(kept);
          }
          for (Index j = 0; j < n; ++j) x[i + j * n] = std::max(0.0, row[j] - excess);
        }
      },
      n * n > kGrain);
}

}  // namespace fastmarkov
