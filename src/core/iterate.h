#pragma once

#include "flows.h"
#include "random.h"

namespace fastmarkov {

// The largest error that an iterative answer may have.
constexpr double kErrorLimit = 1e-8;

// Solves A x = b, with A = D - Q and b >= 0, by iteration, and proves a relative error for every
// entry. A^-1 has no negative entry, so |b - A x| <= e w and A y >= w / 2 give |error| <= 2 e y.
// Here w is each node's own flow, which makes the bound hold for tiny entries too.
class IterativeSolver {
 public:
  IterativeSolver(const System& system, Runtime& runtime)
      : n_(system.size()), runtime_(runtime), flows_(system, runtime), inverse_(n_) {
    for (int i = 0; i < n_; ++i) inverse_[i] = static_cast<double>(1 / flows_.leave(i));
    if (flows_.are_dense()) needed_ = products_needed();
  }

  // Replaces b by x and returns the bound, or nothing if it converges too slowly for `products`.
  // The bound is brought under `allowed` if it can be.
  std::optional<double> solve(Side side, std::vector<double>& b, Index products, double allowed) {
    budget_ = patience_ = static_cast<double>(products);
    reserve_ = std::min(8 * budget_, 5000.0);
    if (flows_.are_dense()) {
      // Elimination is never far behind here, so only a quick solve is worth trying.
      if (!(needed_ <= budget_)) return std::nullopt;
      budget_ = 1.5 * needed_;
      reserve_ = 16;
    }
    flows_.face(side);
    direction_ = flows_.direction();
    std::vector<char> fed(n_);
    std::transform(b.begin(), b.end(), fed.begin(), [](double source) { return source > 0; });
    if (std::count(fed.begin(), fed.end(), 1) == 0) return 0.0;
    flows_.mark_fed(fed);

    Solution x(n_, 0.0);
    const auto own_flow = [&](Index i) {
      return fed[i] == 0 ? 0 : static_cast<double>(x[i]) / inverse_[i] + kSafeRange;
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
      const double weight = side == Side::kRight ? inverse_[i] : 1;
      gap += weight * (b[i] + flows_.into(i, x.data()) - flows_.leave(i) * x[i]);
      source += weight * Precise{b[i]};
    }
    return static_cast<double>(gap / source);
  }

  // From the rate at which steps flatten a random vector.
  double products_needed() {
    Eigen::ArrayXd x(n_);
    RandomStream stream(1);
    for (int i = 0; i < n_; ++i) x[i] = stream.uniform() - 0.5;
    const auto roughness = [&] { return (x - x.mean()).matrix().norm(); };
    // Uneven exits alone leave about this much.
    const double floor = 0.05 * roughness() / std::sqrt(n_);
    double earlier = 0;
    flows_.face(Side::kRight);
    for (int step = 0; step < 3; ++step) {
      earlier = roughness();
      flows_.prepare(x.data());
      for (int i = 0; i < n_; ++i) x[i] = inverse_[i] * flows_.into(i, x.data());
    }
    const double rate = roughness() / (earlier + floor);
    return rate < 0.6 ? 14 - 14 / std::log10(rate) : INFINITY;
  }

  // Sums two terms over ranges of nodes, in an order that no thread count changes.
  template <class Terms>
  std::array<double, 2> reduce(const Terms& terms) {
    const Index grain = grain_for(n_, flows_.entries(), kFineGrain);
    std::vector<std::array<double, 2>> parts((n_ + grain - 1) / grain);
    runtime_.parallel_ranges(
        n_, grain,
        [&](Index first, Index last, int) {
          std::array<double, 2> part{};
          for (Index i = first; i < last; ++i) terms(i, part);
          parts[first / grain] = part;
        },
        n_ + flows_.entries() > 2 * kFineGrain);
    std::array<double, 2> total{};
    for (const auto& part : parts) total = {total[0] + part[0], total[1] + part[1]};
    return total;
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
      reduce([&](Index i, std::array<double, 2>&) {
        const Precise total = b[i] + (blank ? 0 : flows_.into(i, x.data()));
        const auto gap = static_cast<double>(total - flows_.leave(i) * x[i]);
        const double rounding = flows_.rounding(static_cast<int>(i)) * static_cast<double>(total);
        ratio[i] = scale(i) > 0 ? (std::abs(gap) + rounding) / scale(i) : 0;
        if (std::isnan(gap)) ratio[i] = INFINITY;
        residual[i] = std::abs(gap) > goal * scale(i) + rounding ? gap * inverse_[i] : 0;
      });
      double size = 0;
      for (const double r : residual) size = std::max(size, std::abs(r));
      const double worst = *std::max_element(ratio.begin(), ratio.end());
      // Only the last digits and the proof are left.
      if (worst < kErrorLimit) budget_ += std::exchange(reserve_, 0);
      if (size == 0 || budget_ <= 0 || round == 80) return worst;
      if (worst < 8 * goal && worst < 1e-12) return worst;
      for (double& r : residual) r /= size;
      const Vector correction = solve_roughly(residual, std::clamp(goal / worst / 64, gain, 1e-2));
      for (int i = 0; i < n_; ++i) x[i] = std::max<Precise>(0, x[i] + size * correction[i]);
    }
  }

  // Sets y = (I - D^-1 Q) x, and sums `terms` as each entry is set. Where flows run one way, as
  // through the days of a year, a whole sweep stands for D^-1 Q: it goes once round, not one step.
  template <class Terms>
  std::array<double, 2> apply(const Vector& x, Vector& y, const Terms& terms) {
    if (direction_ != 0) sweep(direction_, nullptr, y = x);
    flows_.prepare(x.data());
    return reduce([&](Index i, std::array<double, 2>& sums) {
      y[i] = x[i] - (direction_ != 0 ? y[i] : inverse_[i] * flows_.into(i, x.data()));
      terms(i, sums);
    });
  }

  // x = r + D^-1 Q x in place, up the nodes or down. With no `r` it is 0.
  void sweep(int direction, const double* r, Vector& x) {
    flows_.prepare(x.data());
    for (int i = direction > 0 ? 0 : n_ - 1; i >= 0 && i < n_; i += direction)
      x[i] = (r != nullptr ? r[i] : 0) + inverse_[i] * flows_.into(i, x.data());
  }

  // BiCGSTAB (van der Vorst 1992) on (I - D^-1 Q) x = r, to a relative residual of `tolerance`.
  Vector solve_roughly(const Vector& start, double tolerance) {
    Vector r = start;
    if (direction_ != 0) {
      r.assign(n_, 0.0);
      sweep(direction_, start.data(), r);
    }
    Vector x(n_, 0.0);
    Vector p = r;
    Vector v(n_);
    Vector t(n_);
    Vector shadow(n_);
    RandomStream stream(static_cast<std::uint64_t>(budget_));
    for (double& value : shadow) value = stream.uniform();
    const auto measure = [&](Index i, std::array<double, 2>& sums) {
      sums = {sums[0] + shadow[i] * r[i], sums[1] + r[i] * r[i]};
    };
    std::array<double, 2> state = reduce(measure);
    const double initial = state[1];
    double least = initial;
    for (; state[1] > tolerance * tolerance * initial && budget_ > 0; budget_ -= 2) {
      runtime_.checkpoint();
      const double rho = state[0];
      const double alpha = rho / apply(p, v, [&](Index i, std::array<double, 2>& sums) {
                             sums[0] += shadow[i] * v[i];
                           })[0];
      if (!std::isfinite(alpha)) break;
      reduce([&](Index i, std::array<double, 2>&) { r[i] -= alpha * v[i]; });
      const std::array<double, 2> fit = apply(r, t, [&](Index i, std::array<double, 2>& sums) {
        sums = {sums[0] + t[i] * r[i], sums[1] + t[i] * t[i]};
      });
      const double omega = fit[1] > 0 ? fit[0] / fit[1] : 0;
      state = reduce([&](Index i, std::array<double, 2>& sums) {
        x[i] += alpha * p[i] + omega * r[i];
        r[i] -= omega * t[i];
        measure(i, sums);
      });
      const double beta = state[0] / rho * alpha / omega;
      if (!std::isfinite(beta) || state[1] > 1e20 * initial) break;
      reduce([&](Index i, std::array<double, 2>&) { p[i] = r[i] + beta * (p[i] - omega * v[i]); });
      if (state[1] < least) reward(std::log10(std::exchange(least, state[1]) / state[1]) / 2);
    }
    return state[1] < initial ? x : gauss_seidel(start);
  }

  // Steady progress earns more products, since any other method would have to start afresh.
  void reward(double digits) {
    const double earned =
        std::min(reserve_, std::clamp(patience_ - budget_, 0.0, digits * patience_ / 4));
    reserve_ -= earned;
    budget_ += earned;
  }

  // Gauss-Seidel always converges. It takes over where BiCGSTAB breaks down, as on one-way paths.
  Vector gauss_seidel(const Vector& r) {
    Vector x(n_, 0.0);
    for (int pass = 0; pass < 16; ++pass, budget_ -= 2) {
      runtime_.checkpoint();
      for (const int direction : {1, -1}) sweep(direction, r.data(), x);
    }
    return x;
  }

  int n_;
  Runtime& runtime_;
  Flows flows_;
  Vector inverse_;
  int direction_ = 0;
  double needed_ = 0;    // The products that a dense system is expected to take.
  double patience_ = 0;  // The products allowed for each four digits.
  double budget_ = 0;    // Those left.
  double reserve_ = 0;   // Those that may still be earned.
};

}  // namespace fastmarkov
