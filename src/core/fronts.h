#pragma once

#include <numeric>

#include "system.h"

namespace fastmarkov {

// Approximate minimum degree order of a symmetric pattern that includes its diagonal.
std::vector<int> minimum_degree_order(int n, const Buffer<int>& start, const Buffer<int>& to);

// The plan of a multifrontal elimination (Duff and Reid 1983). Nodes are renumbered by `order`.
// Each front is a dense matrix on a run of pivots and the later nodes, its border, that they touch.
// Children come before their parent, and a subtree is a run of fronts.
struct FrontPlan {
  struct Front {
    int first;
    int pivots;
    int border;
    int parent;
    Index border_start;
    Index storage_start;
    Index size() const { return Index{pivots} + border; }
    double work() const {
      const double p = pivots;
      return p * (p * p / 3 + p * border + static_cast<double>(border) * border);
    }
  };
  std::vector<int> order;
  std::vector<int> position;
  std::vector<Front> fronts;
  Buffer<int> borders;
  Index storage = 0;  // Numbers kept: each front's pivot rows, then its border rows' pivot columns.
  Index largest = 0;
  double work = 0;  // Multiplications.

  // The moves and their reverse. A dense plan reads its system directly and has none.
  OwnedRows moves;
  OwnedRows reverse;
  std::vector<double> exits;

  bool is_dense() const { return exits.empty(); }
  double numbers() const {
    return static_cast<double>(storage) + (is_dense() ? 0 : 2 * std::pow(largest, 2));
  }

  void add_front(int first, int pivots, int border) {
    const Index border_start =
        fronts.empty() ? 0 : fronts.back().border_start + fronts.back().border;
    const Front front{first, pivots, border, -1, border_start, storage};
    storage += pivots * (front.size() + 1 + border);
    largest = std::max(largest, front.size());
    work += front.work();
    fronts.push_back(front);
  }
};

inline FrontPlan dense_plan(int n) {
  FrontPlan plan;
  plan.order.resize(n);
  std::iota(plan.order.begin(), plan.order.end(), 0);
  plan.position = plan.order;
  plan.add_front(0, n, 0);
  return plan;
}

// Finds a sparse plan in two steps, so that its cost is known before its borders are listed.
class FrontPlanner {
 public:
  FrontPlanner(const System& system, FrontPlan& plan, Runtime& runtime)
      : n_(system.size()), plan_(plan), runtime_(runtime) {
    plan.moves = system.moves(plan.exits, runtime);
    plan.reverse = transposed(plan.moves.view(), n_, runtime);
    symmetrise();
    set_order(sparing_order());
    find_tree();
    put_in_postorder();
    group_pivots(column_counts());
  }

  void list_borders() {
    std::vector<FrontPlan::Front>& fronts = plan_.fronts;
    plan_.borders.resize(fronts.back().border_start + fronts.back().border);
    std::vector<int> seen_by(n_, -1);
    std::vector<int> waiting;
    for (int f = 0; f < length(fronts); ++f) {
      const int end = fronts[f].first + fronts[f].pivots;
      int* const border = plan_.borders.data() + fronts[f].border_start;
      int* next = border;
      const auto include = [&](int j) {
        if (j >= end && std::exchange(seen_by[j], f) != f) *next++ = j;
      };
      for (int k = fronts[f].first; k < end; ++k) for_each_neighbour(k, include);
      for (; !waiting.empty() && fronts[waiting.back()].parent == f; waiting.pop_back()) {
        const FrontPlan::Front& child = fronts[waiting.back()];
        for (int b = 0; b < child.border; ++b) include(plan_.borders[child.border_start + b]);
      }
      std::sort(border, next);
      waiting.push_back(f);
      if (f % 1024 == 0) runtime_.checkpoint();
    }
  }

 private:
  template <class Visit>
  void for_each_neighbour(int k, const Visit& visit) const {
    const int node = plan_.order[k];
    for (int e = start_[node]; e < start_[node + 1]; ++e) visit(plan_.position[neighbours_[e]]);
  }

  void symmetrise() {
    const Rows out = plan_.moves.view();
    const Rows in = plan_.reverse.view();
    require_few_entries(3.0 * static_cast<double>(out.entries() + n_));
    start_.assign(n_ + 1, 0);
    neighbours_.resize(2 * out.entries() + n_);
    int* next = neighbours_.data();
    for (int i = 0; i < n_; ++i) {
      next = std::set_union(out.to + out.start[i], out.to + out.start[i + 1], in.to + in.start[i],
                            in.to + in.start[i + 1], next);
      // Eigen needs the diagonal, and each row in order.
      int* diagonal = std::lower_bound(neighbours_.data() + start_[i], next, i);
      *next++ = i;
      std::rotate(diagonal, next - 1, next);
      start_[i + 1] = static_cast<int>(next - neighbours_.data());
    }
  }

  // An order with little fill. A narrow band, as of a queue or a walk on a line, is in one already.
  std::vector<int> sparing_order() {
    int reach = 0;
    for (int i = 0; i < n_; ++i) reach = std::max(reach, i - neighbours_[start_[i]]);
    if (reach <= 8) return dense_plan(n_).order;
    auto order = [n = n_, start = start_, to = neighbours_] {
      return minimum_degree_order(n, start, to);
    };
    return start_[n_] < kGrain ? order() : runtime_.abandonable(std::move(order));
  }

  void set_order(std::vector<int> order) {
    plan_.order = std::move(order);
    plan_.position.resize(n_);
    for (int k = 0; k < n_; ++k) plan_.position[plan_.order[k]] = k;
  }

  // The elimination tree (Liu 1986), with n as the parent of each root.
  void find_tree() {
    parent_.assign(n_, n_);
    std::vector<int> ancestor(n_, n_);
    for (int k = 0; k < n_; ++k) {
      for_each_neighbour(k, [&](int j) {
        while (j < k) {
          if (ancestor[j] == n_) parent_[j] = k;
          j = std::exchange(ancestor[j], k);
        }
      });
    }
  }

  // Renumbers so that each subtree is a run, with a node's largest child just before it.
  void put_in_postorder() {
    std::vector<int> size(n_ + 1, 1);
    std::vector<int> largest(n_ + 1, -1);
    for (int k = 0; k < n_; ++k) {
      size[parent_[k]] += size[k];
      int& rival = largest[parent_[k]];
      if (rival < 0 || size[k] >= size[rival]) rival = k;
    }
    std::vector<int> place(n_ + 1, n_);
    std::vector<int> unused_from(n_ + 1, 0);
    std::vector<int> order(n_);
    std::vector<int> parent(n_);
    subtree_start_.resize(n_);
    for (int k = n_ - 1; k >= 0; --k) {
      const int up = parent_[k];
      place[k] = largest[up] == k ? place[up] - 1 : (unused_from[up] += size[k]) - 1;
      unused_from[k] = subtree_start_[place[k]] = place[k] - size[k] + 1;
      order[place[k]] = plan_.order[k];
      parent[place[k]] = place[up];
    }
    parent_ = std::move(parent);
    set_order(std::move(order));
  }

  // How many nodes each pivot touches, itself included, in nearly linear time (Gilbert, Ng and
  // Peyton 1994): a row counts at each leaf of its subtree, less where two leaves' paths meet.
  std::vector<int> column_counts() const {
    std::vector<int> count(n_ + 1, 0);
    std::vector<int> last_leaf(n_, -1);
    std::vector<int> group(n_ + 1);
    std::iota(group.begin(), group.end(), 0);
    for (int k = 0; k < n_; ++k) {
      if (subtree_start_[k] == k) ++count[k];
      --count[parent_[k]];
      for_each_neighbour(k, [&](int i) {
        if (i <= k) return;
        int previous = std::exchange(last_leaf[i], k);
        if (previous >= subtree_start_[k]) return;
        ++count[k];
        if (previous < 0) return;
        while (group[previous] != previous) previous = group[previous] = group[group[previous]];
        --count[previous];
      });
      group[k] = parent_[k];
    }
    for (int k = 0; k < n_; ++k) count[parent_[k]] += count[k];
    return count;
  }

  // A pivot joins its child's front if that stores few zeros: larger fronts multiply faster.
  void group_pivots(const std::vector<int>& count) {
    std::vector<int> front_of(n_ + 1, -1);
    for (int first = 0, k = 0; first < n_; first = ++k) {
      for (Index zeros = 0; k + 1 < n_ && parent_[k] == k + 1; ++k) {
        const Index pivots = k + 1 - first;
        const Index added = pivots * (count[k + 1] - count[k] + 1);
        zeros += added;
        if (added > 0 && zeros > 12 + pivots * (pivots / 2 + count[k + 1]) / 8) break;
      }
      std::fill(front_of.begin() + first, front_of.begin() + k + 1, length(plan_.fronts));
      plan_.add_front(first, k + 1 - first, count[k] - 1);
    }
    for (FrontPlan::Front& front : plan_.fronts) {
      front.parent = front_of[parent_[front.first + front.pivots - 1]];
    }
  }

  int n_;
  FrontPlan& plan_;
  Runtime& runtime_;
  Buffer<int> start_;
  Buffer<int> neighbours_;
  std::vector<int> parent_;
  std::vector<int> subtree_start_;
};

}  // namespace fastmarkov
