#pragma once

#include "eliminate.h"
#include "fronts.h"

namespace fastmarkov {

// A system eliminated front by front. A front's last column holds its rows' exit rates.
template <class T>
class Factor {
 public:
  Factor(const System& system, const FrontPlan& plan, Engine& engine)
      : plan_(plan), engine_(engine) {
    engine.runtime.require_memory(sizeof(T) * plan.numbers(),
                                  "Solving for " + number_text(system.size()) + " states");
    storage_.resize(plan.storage);
    if (plan.is_dense()) {
      eliminate_dense(system);
    } else {
      eliminate_fronts();
    }
  }

  // The same numbers in another type.
  template <class Other>
  explicit Factor(const Factor<Other>& other)
      : plan_(other.plan_),
        engine_(other.engine_),
        storage_(other.storage_.begin(), other.storage_.end()) {}

  // Whether no product of two of its numbers, and so no step of the elimination, could underflow.
  bool is_far_from_underflow() const {
    return std::all_of(storage_.begin(), storage_.end(),
                       [](double value) { return value == 0 || (value > 1e-150 && value < 2); });
  }

  double smallest_pivot() const {
    double smallest = 1;
    for (const Front& front : plan_.fronts) {
      for (Index k = 0; k < front.pivots; ++k) {
        const auto pivot = static_cast<double>(upper(front)[k][k]);
        smallest = pivot >= 0 ? std::min(smallest, pivot) : 0;
      }
    }
    return smallest;
  }

  // Solves for each column of `x`, in place. Rows are in the plan's order. Without `whole`,
  // those before the first that has a source are left at zero.
  void solve_right(Block<T> x, bool whole) const {
    const auto is_source = [](const T& value) { return !is_zero(value); };
    const Index source = (std::find_if(x[0], x[x.rows], is_source) - x[0]) / x.columns;
    const Index wanted = whole ? 0 : source;
    // A front's pivots from row `first` on.
    const auto trailing = [&](const Front& front, Index first) {
      const Index skipped = std::max<Index>(0, first - front.first);
      return square(front).part(skipped, front.pivots, skipped, front.pivots);
    };
    Buffer<T> scratch;
    const auto border_rows = [&](const Front& front) {
      scratch.resize(front.border * x.columns);
      return as_block(scratch, front.border, x.columns);
    };
    for (const Front& front : plan_.fronts) {
      const Block<T> own = x.band(front.first, front.first + front.pivots);
      if (std::none_of(own[0], own[own.rows], is_source)) continue;
      const Block<T> pivots = trailing(front, source);
      solve_lower(pivots, own.band(own.rows - pivots.rows, own.rows), engine_);
      const Block<T> passed = border_rows(front);
      std::fill(scratch.begin(), scratch.end(), T(0));
      engine_.multiply_add(passed, lower(front), own);
      for (int b = 0; b < front.border; ++b)
        add_scaled(x[border(front)[b]], T(1), passed[b], x.columns);
    }
    for (auto front = plan_.fronts.rbegin(); front != plan_.fronts.rend(); ++front) {
      const Block<T> own = x.band(front->first, front->first + front->pivots);
      if (front->first + front->pivots <= wanted) break;
      const Block<T> known = border_rows(*front);
      for (int b = 0; b < front->border; ++b)
        std::copy_n(x[border(*front)[b]], x.columns, known[b]);
      engine_.multiply_add(own, upper(*front).part(0, own.rows, own.rows, front->size()), known);
      const Block<T> pivots = trailing(*front, wanted);
      solve_upper(pivots, own.band(own.rows - pivots.rows, own.rows), engine_);
    }
  }

  void solve_left(T* x) const {
    for (const Front& front : plan_.fronts) {
      T* own = x + front.first;
      for (int k = 0; k < front.pivots; ++k) {
        if (is_zero(own[k])) continue;
        const T* row = upper(front)[k];
        add_scaled(own + k + 1, own[k], row + k + 1, front.pivots - k - 1);
        for (int b = 0; b < front.border; ++b)
          x[border(front)[b]] += own[k] * row[front.pivots + b];
      }
    }
    for (auto front = plan_.fronts.rbegin(); front != plan_.fronts.rend(); ++front) {
      T* own = x + front->first;
      for (int b = 0; b < front->border; ++b) {
        add_scaled(own, x[border(*front)[b]], lower(*front)[b], front->pivots);
      }
      for (int k = front->pivots - 1; k >= 0; --k) {
        own[k] /= upper(*front)[k][k];
        add_scaled(own, own[k], upper(*front)[k], k);
      }
    }
  }

 private:
  template <class Other>
  friend class Factor;
  using Front = FrontPlan::Front;

  // What a front leaves to its parent: the chain among its border, and their exits.
  struct Remainder {
    int front;
    Index offset;
  };
  struct Workspace {
    std::vector<int> slot;
    std::vector<int> columns;
    Buffer<T> matrix;
    Buffer<T> stack;
    std::vector<Remainder> remainders;
  };

  Block<T> upper(const Front& front) const {
    return {storage_.data() + front.storage_start, front.pivots, front.size() + 1,
            front.size() + 1};
  }
  Block<T> square(const Front& front) const {
    return upper(front).part(0, front.pivots, 0, front.pivots);
  }
  Block<T> lower(const Front& front) const {
    return {upper(front)[front.pivots], front.border, front.pivots, front.pivots};
  }
  const int* border(const Front& front) const { return plan_.borders.data() + front.border_start; }

  void eliminate_dense(const System& system) {
    const int n = system.size();
    const Block<T> matrix = upper(plan_.fronts[0]);
    engine_.runtime.parallel_ranges(
        n, grain_for(n, Index{n} * n),
        [&](Index first, Index last, int) {
          for (Index i = first; i < last; ++i) {
            T* row = matrix[i];
            if (!system.is_full(static_cast<int>(i))) std::fill_n(row, n, T(0));
            row[i] = 0;
            row[n] =
                system.for_each_move(static_cast<int>(i), [row](int j, double p) { row[j] = p; });
          }
        },
        Index{n} * n > kThreadedPass);
    Eliminator<T>(matrix, n + 1, engine_).eliminate(n);
  }

  // Runs of whole small subtrees go to the threads; the few fronts above them thread their
  // products.
  void eliminate_fronts() {
    const std::vector<Front>& fronts = plan_.fronts;
    const auto cost = [](const Front& front) {
      return front.work() + 20 * std::pow(front.size(), 2);
    };
    std::vector<double> below(fronts.size(), 0.0);
    double total = 0;
    for (Index f = 0; f < length(fronts); ++f) {
      below[f] += cost(fronts[f]);
      (fronts[f].parent >= 0 ? below[fronts[f].parent] : total) += below[f];
    }
    const double share = std::clamp(total / 16, 1e6, 1e9);
    const auto is_top = [&](Index f) { return f < 0 || below[f] > share; };
    std::vector<std::pair<int, int>> runs;
    double load = 0;
    for (int f = 0, first = 0; f < length(fronts); ++f) {
      load += cost(fronts[f]);
      const bool closes = f + 1 == length(fronts) || is_top(f + 1) || load > share;
      if (!is_top(f) && !(closes && is_top(fronts[f].parent))) continue;
      if (!is_top(f)) runs.emplace_back(first, f + 1);
      first = f + 1;
      load = 0;
    }
    std::vector<Workspace> spaces(engine_.runtime.threads());
    std::vector<Workspace> results(runs.size());
    engine_.runtime.expect(plan_.work);
    engine_.parallel_for(
        length(runs),
        [&](Index run, int worker) {
          for (int f = runs[run].first; f < runs[run].second; ++f)
            eliminate_front(f, spaces[worker]);
          results[run].stack.swap(spaces[worker].stack);
          results[run].remainders.swap(spaces[worker].remainders);
        },
        total > 2e6);
    Workspace& space = spaces[0];
    for (int f = 0, run = 0; f < length(fronts);) {
      if (is_top(f)) {
        eliminate_front(f++, space);
        continue;
      }
      const Workspace result = std::move(results[run]);
      for (const Remainder& left : result.remainders) {
        space.remainders.push_back({left.front, left.offset + length(space.stack)});
      }
      space.stack.insert(space.stack.end(), result.stack.begin(), result.stack.end());
      f = runs[run++].second;
    }
  }

  void eliminate_front(int f, Workspace& space) {
    const Front& front = plan_.fronts[f];
    const Index size = front.size();
    space.matrix.assign(size * (size + 1), T(0));
    const Block<T> matrix = as_block(space.matrix, size, size + 1);
    space.slot.resize(plan_.order.size());
    std::iota(&space.slot[front.first], &space.slot[front.first] + front.pivots, 0);
    for (int b = 0; b < front.border; ++b) space.slot[border(front)[b]] = front.pivots + b;
    add_moves(front, space.slot, matrix);
    while (!space.remainders.empty() && plan_.fronts[space.remainders.back().front].parent == f) {
      add_remainder(space, matrix);
    }
    Eliminator<T>(matrix, size + 1, engine_).eliminate(front.pivots);
    std::copy(matrix[0], matrix[front.pivots], upper(front)[0]);
    if (front.parent >= 0) space.remainders.push_back({f, length(space.stack)});
    for (int b = 0; b < front.border; ++b) {
      const T* row = matrix[front.pivots + b];
      std::copy_n(row, front.pivots, lower(front)[b]);
      space.stack.insert(space.stack.end(), row + front.pivots, row + size + 1);
    }
    if (size > 32 || f % 1024 == 0) engine_.runtime.advance(static_cast<Index>(front.work()));
  }

  void add_moves(const Front& front, const std::vector<int>& slot, Block<T> matrix) const {
    const Rows out = plan_.moves.view();
    const Rows in = plan_.reverse.view();
    for (int k = 0; k < front.pivots; ++k) {
      const int node = plan_.order[front.first + k];
      matrix[k][front.size()] = plan_.exits[node];
      for (int e = out.start[node]; e < out.start[node + 1]; ++e) {
        const int j = plan_.position[out.to[e]];
        if (j >= front.first) matrix[k][slot[j]] = out.value[e];
      }
      for (int e = in.start[node]; e < in.start[node + 1]; ++e) {
        const int i = plan_.position[in.to[e]];
        if (i >= front.first + front.pivots) matrix[slot[i]][k] = in.value[e];
      }
    }
  }

  void add_remainder(Workspace& space, Block<T> matrix) const {
    const Remainder remainder = space.remainders.back();
    const Front& child = plan_.fronts[remainder.front];
    std::vector<int>& columns = space.columns;
    columns.assign(child.border + 1, static_cast<int>(matrix.rows));
    for (int b = 0; b < child.border; ++b) columns[b] = space.slot[border(child)[b]];
    const T* value = space.stack.data() + remainder.offset;
    for (int b = 0; b < child.border; ++b) {
      T* row = matrix[columns[b]];
      for (const int column : columns) row[column] += *value++;
    }
    space.stack.resize(remainder.offset);
    space.remainders.pop_back();
  }

  const FrontPlan& plan_;
  Engine& engine_;
  mutable Buffer<T> storage_;  // Blocks have no const form.
};

}  // namespace fastmarkov
