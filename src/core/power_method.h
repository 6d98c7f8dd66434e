#pragma once

#include "iterate.h"
#include "propagate.h"

namespace fastmarkov {

// The stationary law of a closed class that mixes quickly, by repeated steps, with a proof.
// If every node reaches node s in mean time T or less, the total variation error of x is at most
// T |x - xP|. And T <= t / d if s is reached within t steps with chance d or more from anywhere.
class PowerMethod {
 public:
  PowerMethod(const Model& graph, const std::vector<int>& members, Runtime& runtime)
      : graph_(graph.rows),
        hub_(graph.has_hub() ? graph.nodes() : -1),
        members_(members),
        runtime_(runtime),
        x_(graph_.count, 0.0),
        y_(graph_.count),
        stay_(graph_.count) {
    runtime.parallel_ranges(graph_.count, graph_.grain(), [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i) {
        double stay = 0;
        for (int e = graph_.start[i]; e < graph_.start[i + 1]; ++e) {
          if (__builtin_expect(graph_.to[e] == i, 0)) stay = graph_.value[e];
        }
        stay_[i] = stay;
      }
    });
    for (const int i : members) {
      x_[i] = i == hub_ ? 0 : 1 / static_cast<double>(members.size());
      least_leave_ = std::min(least_leave_, 1 - stay_[i]);
    }
  }

  const Buffer<double>& law() const { return x_; }

  // Returns the proved bound, or nothing if the class mixes too slowly for this method.
  std::optional<double> run() {
    if (least_leave_ < 1e-3 || !converge(1e-6)) return std::nullopt;
    set_hub_mass();
    const auto heaviest = static_cast<int>(std::max_element(x_.begin(), x_.end()) - x_.begin());
    const double time = hitting_time_bound(heaviest) * (hub_ >= 0 ? 2 : 1);
    if (!(time * DBL_EPSILON < kErrorLimit)) return std::nullopt;
    converge(std::min(1e-12, kErrorLimit / time));
    set_hub_mass();
    const double bound = time * residual();
    return bound <= kErrorLimit ? std::optional<double>(bound) : std::nullopt;
  }

 private:
  // Steps that stay put are skipped (Jacobi's method), so stickiness costs nothing.
  bool converge(double goal) {
    Stepper stepper(graph_, hub_ >= 0, runtime_);
    if (hub_ >= 0) x_[hub_] = 0;
    for (double earlier = INFINITY; change_ > goal; ++steps_) {
      runtime_.checkpoint();
      stepper.forward(x_.data(), y_.data());
      double change = 0;
      double total = 0;
      for (const int i : members_) {
        change += std::abs(y_[i] - x_[i]);
        if (stay_[i] > 0) y_[i] = std::max(0.0, (y_[i] - x_[i] * stay_[i]) / (1 - stay_[i]));
        total += y_[i];
      }
      x_.swap(y_);
      change_ = change / total;
      if (steps_ % 8 == 7 && change_ > 0.3 * std::exchange(earlier, change_)) return false;
    }
    return true;
  }

  // The proof treats the hub as a node like any other.
  void set_hub_mass() {
    if (hub_ < 0) return;
    double mass = 0;
    double lost = 0;
    for (const int i : members_) {
      const int last = graph_.start[i + 1] - 1;
      if (graph_.to[last] == hub_) add_exactly(x_[i] * graph_.value[last], mass, lost);
    }
    x_[hub_] = mass + lost;
  }

  double hitting_time_bound(int target) {
    Stepper stepper(graph_, false, runtime_);
    Buffer<double> hit(graph_.count, 0.0);
    hit[target] = 1;
    double best = INFINITY;
    for (int t = 1; t <= 4 * steps_ + 16; ++t) {
      runtime_.checkpoint();
      stepper.backward(hit.data(), y_.data());
      y_[target] = 1;
      double least = 1;
      for (const int i : members_) {
        if (stay_[i] > 0 && i != target) y_[i] = (y_[i] - hit[i] * stay_[i]) / (1 - stay_[i]);
        least = std::min(least, y_[i]);
      }
      hit.swap(y_);
      // The extra 1% covers the rounding of these sums of positive terms many times over.
      if (least > 1e-200) best = std::min(best, 1.01 * t / least / least_leave_);
      if (best < (t < steps_ + 8 ? 3e6 : 2e7)) break;
    }
    return best;
  }

  // Knuth's two-sum: what rounding takes from `sum` is kept in `lost`.
  static void add_exactly(double term, double& sum, double& lost) {
    const double total = sum + term;
    const double part = total - sum;
    lost += (sum - (total - part)) + (term - part);
    sum = total;
  }

  // An upper bound on |x - xP| / |x|. Only the products are rounded, each flow counting twice.
  double residual() {
    std::array<Buffer<std::array<double, 2>>, 2> halves;
    const Index count = length(members_);
    runtime_.parallel_for(2, [&](Index half, int) {
      Buffer<std::array<double, 2>>& net = halves[half];
      net.assign(graph_.count, {0, 0});
      for (Index m = count * half / 2; m < count * (half + 1) / 2; ++m) {
        const int i = members_[m];
        std::array<double, 2> out{};
        for (int e = graph_.start[i], end = graph_.start[i + 1]; e < end; ++e) {
          const double flow = x_[i] * graph_.value[e];
          add_exactly(flow, net[graph_.to[e]][0], net[graph_.to[e]][1]);
          add_exactly(-flow, out[0], out[1]);
        }
        add_exactly(out[0], net[i][0], net[i][1]);
        net[i][1] += out[1];
      }
    });
    double gap = 0;
    double total = 0;
    for (const int i : members_) {
      gap += std::abs((halves[0][i][0] + halves[1][i][0]) + (halves[0][i][1] + halves[1][i][1]));
      total += x_[i];
    }
    return 1.01 * (gap / total + DBL_EPSILON);
  }

  Rows graph_;
  int hub_;
  const std::vector<int>& members_;
  Runtime& runtime_;
  Buffer<double> x_;
  Buffer<double> y_;
  Buffer<double> stay_;
  double least_leave_ = 1;
  double change_ = 1;
  int steps_ = 0;
};

}  // namespace fastmarkov
