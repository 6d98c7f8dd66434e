#pragma once

#include "krylov.h"

namespace fastmarkov {

// The largest error that an iterative answer may have.
constexpr double kErrorLimit = 1e-8;

// Solves A x = b, with A = D - Q and b >= 0, by iteration, and proves a relative error for every
// entry. A^-1 has no negative entry, so |b - A x| <= e w and A y >= w / 2 give |error| <= 2 e y.
// Here w is each node's own flow, which makes the bound hold for tiny entries too.
class IterativeSolver {
 public:
  IterativeSolver(const System& system, Runtime& runtime)
      : n_(system.size()), flows_(system, runtime), rough_(flows_, runtime) {}

  // Replaces b by x and returns the bound, or nothing if it converges too slowly for `products`.
  // The bound is brought under `allowed` if it can be.
  std::optional<double> solve(Side side, std::vector<double>& b, Index products, double allowed) {
    if (!rough_.begin(side, products)) return std::nullopt;
    std::vector<char> fed(n_);
    std::transform(b.begin(), b.end(), fed.begin(), [](double source) { return source > 0; });
    if (std::count(fed.begin(), fed.end(), 1) == 0) return 0.0;
    flows_.mark_fed(fed);

    Solution x(n_, 0.0);
    const auto own_flow = [&](Index i) {
      return fed[i] == 0 ? 0 : static_cast<double>(x[i]) / flows_.stay(i) + kSafeRange;
    };
    const double gain = flows_.are_dense() ? 1e-14 : 1e-9;
    double residual = refine(b.data(), x, own_flow, 4 * DBL_EPSILON, gain);
    if (!(residual < kErrorLimit)) return std::nullopt;
    const double drift = flows_.are_dense() ? scale_error(side, b, x) : 0;
    Vector flow(n_);
    for (int i = 0; i < n_; ++i) flow[i] = own_flow(i);
    const auto settled_flow = [&](Index i) { return flow[i]; };
    // If every node has a source, as for times, the exact solution itself serves as y.
    double spread = 0;
    for (int i = 0; i < n_; ++i) spread = std::max(spread, flow[i] > 0 ? flow[i] / b[i] : 0);
    if (!(residual * spread < std::min(allowed, 1e-3 * kErrorLimit))) {
      Solution y(n_, 0.0);
      const double slack = refine(flow.data(), y, settled_flow, 0.25, 1e-4);
      if (!(slack <= 0.5)) return std::nullopt;
      spread = largest_ratio(y, x, fed) / (1 - slack);
      // The longer the chain stays, the more digits of x the proof needs.
      if (residual * spread > allowed && spread * LDBL_EPSILON < allowed) {
        residual = refine(b.data(), x, settled_flow, allowed / spread / 16, 1e-9);
        spread = largest_ratio(y, x, fed) / (1 - slack);
      }
    }
    for (int i = 0; i < n_; ++i) b[i] = static_cast<double>(x[i] * (1 + Precise{drift}));
    return residual * spread + 2 * std::abs(drift) + DBL_EPSILON;
  }

 private:
  using Vector = Buffer<double>;
  using Precise = Flows::Precise;
  using Solution = Buffer<Precise>;

  static double largest_ratio(const Solution& y, const Solution& x, const std::vector<char>& fed) {
    Precise largest = 0;
    for (Index i = 0; i < length(x); ++i) {
      if (fed[i] != 0) largest = std::max<Precise>(largest, x[i] > 0 ? y[i] / x[i] : INFINITY);
    }
    return static_cast<double>(largest);
  }

  // A dense system's one slow mode is nearly x itself. Its error hides in the rounding of each
  // residual, but shows in their sum. The flows must be those of x.
  double scale_error(Side side, const std::vector<double>& b, const Solution& x) const {
    Precise gap = 0;
    Precise source = 0;
    for (int i = 0; i < n_; ++i) {
      const double weight = side == Side::kRight ? flows_.stay(i) : 1;
      gap += weight * (b[i] + flows_.into(i, x.data()) - flows_.leave(i) * x[i]);
      source += weight * Precise{b[i]};
    }
    return static_cast<double>(gap / source);
  }

  // Corrects x until each residual is within `goal` of its `scale`, and returns the worst ratio,
  // rounding included. Residuals already there are left out of a correction, so that each round
  // reaches entries `gain` times smaller than the last.
  template <class Scale>
  double refine(const double* b, Solution& x, const Scale& scale, double goal, double gain) {
    Vector residual(n_);
    Vector ratio(n_);
    for (int round = 0;; ++round) {
      const bool blank = std::all_of(x.begin(), x.end(), [](Precise value) { return value == 0; });
      if (!blank) flows_.prepare(x.data());
      flows_.reduce([&](Index i, std::array<double, 2>&) {
        const Precise total = b[i] + (blank ? 0 : flows_.into(i, x.data()));
        const auto gap = static_cast<double>(total - flows_.leave(i) * x[i]);
        const double rounding = flows_.rounding(static_cast<int>(i)) * static_cast<double>(total);
        ratio[i] = scale(i) > 0 ? (std::abs(gap) + rounding) / scale(i) : 0;
        if (std::isnan(gap)) ratio[i] = INFINITY;
        residual[i] = std::abs(gap) > goal * scale(i) + rounding ? gap * flows_.stay(i) : 0;
      });
      double size = 0;
      for (const double r : residual) size = std::max(size, std::abs(r));
      const double worst = *std::max_element(ratio.begin(), ratio.end());
      // Only the last digits and the proof are left.
      if (worst < kErrorLimit) rough_.spend_freely();
      if (size == 0 || rough_.is_spent() || round == 80) return worst;
      if (worst < 8 * goal && worst < 1e-12) return worst;
      for (double& r : residual) r /= size;
      const Vector correction = rough_.solve(residual, std::clamp(goal / worst / 64, gain, 1e-2));
      for (int i = 0; i < n_; ++i) x[i] = std::max<Precise>(0, x[i] + size * correction[i]);
    }
  }

  int n_;
  Flows flows_;
  RoughSolver rough_;
};

}  // namespace fastmarkov
