#pragma once

#include "flows.h"
#include "random.h"

namespace fastmarkov {

// Solves (I - D^-1 Q) x = r roughly, with no proof, within a budget of products by Q.
class RoughSolver {
 public:
  using Vector = Buffer<double>;

  RoughSolver(Flows& flows, Runtime& runtime) : n_(flows.size()), flows_(flows), runtime_(runtime) {
    if (flows.are_dense()) needed_ = products_needed();
  }

  // Sets the budget for the solves of one answer. False if that is hopeless.
  bool begin(Side side, Index products) {
    budget_ = patience_ = static_cast<double>(products);
    reserve_ = std::min(8 * budget_, 5000.0);
    if (flows_.are_dense()) {
      // Elimination is never far behind here, so only a quick solve is worth trying.
      if (!(needed_ <= budget_)) return false;
      budget_ = 1.5 * needed_;
      reserve_ = 16;
    }
    flows_.face(side);
    direction_ = flows_.direction();
    return true;
  }

  bool is_spent() const { return budget_ <= 0; }
  void spend_freely() { budget_ += std::exchange(reserve_, 0); }

  // BiCGSTAB (van der Vorst 1992), to a relative residual of `tolerance`.
  Vector solve(const Vector& start, double tolerance) {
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
    std::array<double, 2> state = flows_.reduce(measure);
    const double initial = state[1];
    double least = initial;
    for (; state[1] > tolerance * tolerance * initial && budget_ > 0; budget_ -= 2) {
      runtime_.checkpoint();
      const double rho = state[0];
      const double alpha = rho / apply(p, v, [&](Index i, std::array<double, 2>& sums) {
                             sums[0] += shadow[i] * v[i];
                           })[0];
      if (!std::isfinite(alpha)) break;
      flows_.reduce([&](Index i, std::array<double, 2>&) { r[i] -= alpha * v[i]; });
      const std::array<double, 2> fit = apply(r, t, [&](Index i, std::array<double, 2>& sums) {
        sums = {sums[0] + t[i] * r[i], sums[1] + t[i] * t[i]};
      });
      const double omega = fit[1] > 0 ? fit[0] / fit[1] : 0;
      state = flows_.reduce([&](Index i, std::array<double, 2>& sums) {
        x[i] += alpha * p[i] + omega * r[i];
        r[i] -= omega * t[i];
        measure(i, sums);
      });
      const double beta = state[0] / rho * alpha / omega;
      if (!std::isfinite(beta) || state[1] > 1e20 * initial) break;
      flows_.reduce(
          [&](Index i, std::array<double, 2>&) { p[i] = r[i] + beta * (p[i] - omega * v[i]); });
      if (state[1] < least) reward(std::log10(std::exchange(least, state[1]) / state[1]) / 2);
    }
    return state[1] < initial ? x : gauss_seidel(start);
  }

 private:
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
      for (int i = 0; i < n_; ++i) x[i] = flows_.stay(i) * flows_.into(i, x.data());
    }
    const double rate = roughness() / (earlier + floor);
    return rate < 0.6 ? 14 - 14 / std::log10(rate) : INFINITY;
  }

  // Sets y = (I - D^-1 Q) x, and sums `terms` as each entry is set. Where flows run one way, as
  // through the days of a year, a whole sweep stands for D^-1 Q: it goes once round, not one step.
  template <class Terms>
  std::array<double, 2> apply(const Vector& x, Vector& y, const Terms& terms) {
    if (direction_ != 0) sweep(direction_, nullptr, y = x);
    flows_.prepare(x.data());
    return flows_.reduce([&](Index i, std::array<double, 2>& sums) {
      y[i] = x[i] - (direction_ != 0 ? y[i] : flows_.stay(i) * flows_.into(i, x.data()));
      terms(i, sums);
    });
  }

  // x = r + D^-1 Q x in place, up the nodes or down. With no `r` it is 0.
  void sweep(int direction, const double* r, Vector& x) {
    flows_.prepare(x.data());
    for (int i = direction > 0 ? 0 : n_ - 1; i >= 0 && i < n_; i += direction)
      x[i] = (r != nullptr ? r[i] : 0) + flows_.stay(i) * flows_.into(i, x.data());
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
  Flows& flows_;
  Runtime& runtime_;
  int direction_ = 0;
  double needed_ = 0;    // The products that a dense system is expected to take.
  double patience_ = 0;  // The products allowed for each four digits.
  double budget_ = 0;    // Those left.
  double reserve_ = 0;   // Those that may still be earned.
};

}  // namespace fastmarkov
