#pragma once

#include <optional>

#include "dense_moves.h"
#include "tangled.h"

namespace fastmarkov {

// A system as iteration sees it: each node's rate of leaving, and the flow into it from the others.
class Flows {
 public:
  using Precise = long double;

  Flows(const System& system, Runtime& runtime)
      : system_(system), runtime_(runtime), leave_(system.size()), stay_(system.size()) {
    is_dense(system.size(), system.entries()) ? read_dense() : read_sparse();
    for (int i = 0; i < size(); ++i) stay_[i] = static_cast<double>(1 / leave_[i]);
  }

  int size() const { return system_.size(); }
  bool are_dense() const { return dense_.has_value(); }
  Precise leave(Index i) const { return leave_[i]; }
  double stay(Index i) const { return stay_[i]; }

  // Chooses whether flows come from where a node goes (right) or from what goes to it (left).
  void face(Side side) {
    side_ = side;
    if (dense_) return;
    if (side == Side::kLeft && reverse_.view().count < system_.size())
      reverse_ = transposed(moves_.view(), system_.size(), runtime_);
    feeds_ = side == Side::kRight ? moves_.view() : reverse_.view();
  }

  // 1 if nearly every node is fed only by earlier ones, -1 if only by later ones, else 0.
  int direction() const {
    if (dense_) return 0;
    const auto [rising, falling] = count_ways(feeds_, feeds_.count, feeds_.count / 8);
    return std::min(rising, falling) > feeds_.count / 8 ? 0 : rising < falling ? 1 : -1;
  }

  // Marks the nodes that a marked one feeds, however indirectly. In a dense system all are marked.
  void mark_fed(std::vector<char>& marked) const {
    if (dense_) return std::fill(marked.begin(), marked.end(), 1);
    mark_leading_to(
        feeds_, marked, [](int) { return false; }, runtime_);
  }

  // Sums two terms over ranges of nodes, in an order that no thread count changes.
  template <class Terms>
  std::array<double, 2> reduce(const Terms& terms) const {
    const Index n = size();
    const Index entries = dense_ ? 0 : feeds_.entries();
    const Index grain = grain_for(n, entries, kFineGrain);
    std::vector<std::array<double, 2>> parts((n + grain - 1) / grain);
    runtime_.parallel_ranges(
        n, grain,
        [&](Index first, Index last, int) {
          std::array<double, 2> part{};
          for (Index i = first; i < last; ++i) terms(i, part);
          parts[first / grain] = part;
        },
        n + entries > 2 * kFineGrain);
    std::array<double, 2> total{};
    for (const auto& part : parts) total = {total[0] + part[0], total[1] + part[1]};
    return total;
  }

  // Must come before a pass of `into` on x. Dense flows are all found here.
  void prepare(const double* x) {
    if (dense_) find_dense([x](int i) { return x[i]; }, true);
  }

  // The same for x >= 0. Rounding is kept from acting as an exit, which a long stay would magnify:
  // a constant is carried exactly to the right, and the total to the left.
  void prepare(const Precise* x) {
    if (!dense_) return;
    const int n = system_.size();
    const Precise least = side_ == Side::kRight ? *std::min_element(x, x + n) : 0;
    find_dense([&](int i) { return static_cast<double>(x[i] - least); });
    const Precise scale = side_ == Side::kRight
                              ? 1
                              : std::inner_product(x, x + n, within_.begin(), Precise{0}) /
                                    std::accumulate(sums_.begin(), sums_.end(), Precise{DBL_MIN});
    for (int i = 0; i < n; ++i) sums_[i] = scale * sums_[i] + least * within_[i];
  }

  template <class T>
  T into(Index i, const T* x) const {
    if (dense_) return static_cast<T>(sums_[i]);
    T total = 0;
    for (int e = feeds_.start[i], end = feeds_.start[i + 1]; e < end; ++e) {
      total += feeds_.value[e] * x[feeds_.to[e]];
    }
    return total;
  }

  // The most that a precise inflow and the rate of leaving are off, together and relatively.
  double rounding(int i) const {
    if (dense_) return 4 * dense_->rounding() + static_cast<double>(system_.size() * LDBL_EPSILON);
    return static_cast<double>((feeds_.degree(i) + moves_.view().degree(i) + 2) * LDBL_EPSILON);
  }

 private:
  void read_sparse() {
    std::vector<double> exits;
    moves_ = system_.moves(exits, runtime_);
    for_each_row(moves_.view(), runtime_, [&](int i) {
      leave_[i] = std::accumulate(moves_.value.data() + moves_.start[i],
                                  moves_.value.data() + moves_.start[i + 1], Precise{exits[i]});
    });
  }

  void read_dense() {
    dense_.emplace(system_, runtime_);
    std::vector<double> outside(system_.graph().count, 1.0);
    for (int i = 0; i < system_.size(); ++i) outside[system_.node(i)] = 0;
    dense_->gather(outside, leave_, false);
    sums_.resize(system_.size());
    find_dense([](int) { return 1.0; });
    within_ = sums_;
    for (int i = 0; i < system_.size(); ++i) leave_[i] += within_[i] + system_.leak(i);
  }

  template <class Value>
  void find_dense(const Value& value_at, bool rough = false) {
    std::vector<double> x(system_.graph().count, 0.0);
    for (int i = 0; i < system_.size(); ++i) x[system_.node(i)] = value_at(i);
    side_ == Side::kRight ? dense_->gather(x, sums_, rough) : dense_->scatter(x, sums_);
  }

  const System& system_;
  Runtime& runtime_;
  std::vector<Precise> leave_;
  Buffer<double> stay_;  // The mean time before leaving.
  Side side_ = Side::kRight;
  OwnedRows moves_;
  OwnedRows reverse_;
  Rows feeds_;
  std::optional<DenseMoves> dense_;
  std::vector<Precise> within_;  // The rate of moving to another node of the system.
  std::vector<Precise> sums_;
};

}  // namespace fastmarkov
