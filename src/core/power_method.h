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
        nodes_(graph.nodes()),
        members_(members),
        runtime_(runtime),
        bands_((graph_.count >> kBandBits) + 1),
        x_(graph_.count, 0.0),
        y_(graph_.count),
        stay_(graph_.count, 0.0) {
    sort_moves();
    for (const int i : members) {
      x_[i] = 1 / static_cast<double>(members.size());
      least_leave_ = std::min(least_leave_, 1 - stay_[i]);
    }
  }

  const Buffer<double>& law() const { return x_; }

  // Returns the proved bound, or nothing if the class mixes too slowly for this method.
  std::optional<double> run() {
    if (least_leave_ < 1e-3 || !converge(1e-6)) return std::nullopt;
    const auto heaviest = static_cast<int>(std::max_element(x_.begin(), x_.end()) - x_.begin());
    const double time = hitting_time_bound(heaviest);
    if (!(time * DBL_EPSILON < kErrorLimit)) return std::nullopt;
    converge(std::min(1e-12, kErrorLimit * timed_share() / time));
    const double bound = time * residual() / timed_share();
    return bound <= kErrorLimit ? std::optional<double>(bound) : std::nullopt;
  }

 private:
  // Moves are kept by bands of destinations, whose sums then stay in the nearest caches.
  static constexpr int kBandBits = 14;

  Index band_begin(Index band) const { return std::min<Index>(band << kBandBits, graph_.count); }

  // Hubs are nodes like any other here. Leaving them out divides the error by the others' share.
  double timed_share() const {
    if (nodes_ == graph_.count) return 1;
    const double timed = sum(x_.data(), nodes_);
    return timed / (timed + sum(x_.data() + nodes_, graph_.count - nodes_));
  }

  void sort_moves() {
    std::array<std::vector<int>, 2> next{std::vector<int>(bands_, 0), std::vector<int>(bands_, 0)};
    const auto each_move = [&](const auto& visit) {
      runtime_.parallel_for(2, [&](Index half, int) {
        int* place = next[half].data();
        const Index count = length(members_);
        for (Index m = count * half / 2; m < count * (half + 1) / 2; ++m) {
          const int i = members_[m];
          for (int e = graph_.start[i], end = graph_.start[i + 1]; e < end; ++e) {
            if (graph_.to[e] == i) {
              stay_[i] = graph_.value[e];
            } else {
              visit(i, e, place[graph_.to[e] >> kBandBits]++);
            }
          }
          if (m % kGrain == 0) runtime_.checkpoint();
        }
      });
    };
    each_move([](int, int, int) {});
    band_start_.assign(bands_ + 1, 0);
    for (Index band = 0, total = 0; band < bands_; ++band) {
      for (std::vector<int>& place : next) total += std::exchange(place[band], total);
      band_start_[band + 1] = total;
    }
    from_.resize(band_start_.back());
    offset_.resize(band_start_.back());
    value_.resize(band_start_.back());
    each_move([&](int i, int e, int place) {
      from_[place] = i;
      offset_[place] = graph_.to[e] & ((1 << kBandBits) - 1);
      value_[place] = graph_.value[e];
    });
  }

  // Calls visit(destination's place in the band, flow) for each move into it.
  template <class Visit>
  void for_each_flow(Index band, const Visit& visit) const {
    const double* x = x_.data();
    const int* from = from_.data();
    const std::uint16_t* offset = offset_.data();
    const double* value = value_.data();
#pragma GCC unroll 4
    for (Index e = band_start_[band], end = band_start_[band + 1]; e < end; ++e) {
      visit(offset[e], x[from[e]] * value[e]);
    }
  }

  // Steps that stay put are skipped, so stickiness costs nothing. Bands are updated in waves, each
  // using the ones before it (Gauss-Seidel), which saves a third of the steps.
  bool converge(double goal) {
    const Index wave = 2 * (bands_ / 16 + 1);
    for (double earlier = INFINITY; change_ > goal; ++steps_) {
      double change = 0;
      double total = 0;
      for (Index first = 0; first < bands_; first += wave) {
        const Index last = std::min(bands_, first + wave);
        runtime_.checkpoint();
        runtime_.parallel_for(last - first, [&](Index i, int) {
          double* inflow = &y_[0] + band_begin(first + i);
          std::fill(inflow, &y_[0] + band_begin(first + i + 1), 0.0);
          for_each_flow(first + i, [inflow](int j, double flow) { inflow[j] += flow; });
        });
        for (Index i = band_begin(first), end = band_begin(last); i < end; ++i) {
          const double mass = stay_[i] > 0 && y_[i] > 0 ? y_[i] / (1 - stay_[i]) : y_[i];
          change += std::abs(mass - std::exchange(x_[i], mass));
          total += mass;
        }
      }
      change_ = change / total;
      if (steps_ % 8 == 7 && change_ > 0.3 * std::exchange(earlier, change_)) return false;
    }
    return true;
  }

  double hitting_time_bound(int target) {
    Stepper stepper(graph_, graph_.count, runtime_);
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
      if (best < (t < 16 ? 4e6 : 2e7)) break;
    }
    return best;
  }

  // An upper bound on |x - xP| / |x|. Only the products are rounded, each flow counting twice.
  double residual() {
    std::vector<double> gaps(bands_, 0.0);
    runtime_.parallel_for(bands_, [&](Index band, int) {
      const Index first = band_begin(band);
      std::vector<std::array<double, 2>> net(band_begin(band + 1) - first);
      for_each_flow(band, [&](int j, double flow) { add_exactly(flow, net[j][0], net[j][1]); });
      double gap = 0;
      for (Index i = first; i < first + length(net); ++i) {
        auto [sum, lost] = net[i - first];
        for (int e = graph_.start[i]; e < graph_.start[i + 1]; ++e) {
          if (graph_.to[e] != i) add_exactly(-x_[i] * graph_.value[e], sum, lost);
        }
        gap += std::abs(sum + lost);
      }
      gaps[band] = gap;
    });
    const double total = std::accumulate(x_.begin(), x_.end(), 0.0);
    return 1.01 * (std::accumulate(gaps.begin(), gaps.end(), 0.0) / total + DBL_EPSILON);
  }

  Rows graph_;
  int nodes_;
  const std::vector<int>& members_;
  Runtime& runtime_;
  Index bands_;
  std::vector<Index> band_start_;
  Buffer<int> from_;
  Buffer<std::uint16_t> offset_;
  Buffer<double> value_;
  Buffer<double> x_;
  Buffer<double> y_;
  Buffer<double> stay_;
  double least_leave_ = 1;
  double change_ = 1;
  int steps_ = 0;
};

}  // namespace fastmarkov
