#pragma once

#include "product.h"

namespace fastmarkov {

// Subtraction-free elimination (Grassmann, Taksar and Heyman 1985), blocked by recursion.
//
// Row i holds the probabilities of moving from state i; its diagonal is never read. Eliminating
// state k makes its row the distribution of where it goes on leaving, stores the sum that took as
// its pivot on the diagonal, and reroutes every later row's entry for k along it. So afterwards
// I - P = (D - L)(I - U), with L and U the entries left and right of the diagonal D.
template <class T>
class Eliminator {
 public:
  // Columns from `summed` on are costs: they are rerouted but are no part of a pivot.
  Eliminator(Block<T> matrix, Index summed, Engine& engine)
      : a_(matrix), summed_(summed), engine_(engine) {}

  // Eliminates the first `pivots` states, leaving the chain watched on the others.
  void eliminate(Index pivots) {
    factor(0, pivots);
    reroute(0, pivots, pivots, a_.rows);
  }

 private:
  static constexpr Index kLeaf = 8;

  static Index middle(Index first, Index last) {
    return first + ((last - first) / 2 + kLeaf - 1) / kLeaf * kLeaf;
  }

  void factor(Index first, Index last) {
    if (last - first > kLeaf) {
      const Index mid = middle(first, last);
      factor(first, mid);
      reroute(first, mid, mid, last);
      factor(mid, last);
      return;
    }
    for (Index k = first; k < last; ++k) {
      T* row = a_[k];
      for (Index j = first; j < k; ++j) {
        add_scaled(row + j + 1, row[j], a_[j] + j + 1, a_.columns - j - 1);
      }
      row[k] = sum(row + k + 1, summed_ - k - 1);
      divide(row + k + 1, row[k], a_.columns - k - 1);
    }
  }

  // Applies pivots [first, last) to rows [top, bottom).
  void reroute(Index first, Index last, Index top, Index bottom) {
    if (top == bottom) return;
    pass_along(first, last, top, bottom);
    multiply(first, last, top, bottom, a_.columns);
  }

  void multiply(Index first, Index last, Index top, Index bottom, Index right) {
    engine_.multiply_add(a_.part(top, bottom, last, right), a_.part(top, bottom, first, last),
                         a_.part(first, last, last, right));
  }

  // The part of rerouting that stays among the pivots' own columns.
  void pass_along(Index first, Index last, Index top, Index bottom) {
    if (last - first > kLeaf) {
      const Index mid = middle(first, last);
      pass_along(first, mid, top, bottom);
      multiply(first, mid, top, bottom, last);
      pass_along(mid, last, top, bottom);
    } else if (last - first == kLeaf) {
      pass_along_leaf(first, top, bottom);
    } else {
      for (Index i = top; i < bottom; ++i) {
        for (Index k = first; k < last; ++k) {
          add_scaled(a_[i] + k + 1, a_[i][k], a_[k] + k + 1, last - k - 1);
        }
      }
    }
  }

  // The same for a full leaf, unrolled so that a row stays in registers.
  void pass_along_leaf(Index first, Index top, Index bottom) {
    std::array<std::array<T, kLeaf>, kLeaf> upper{};
    for (Index k = 0; k < kLeaf; ++k) std::copy_n(a_[first + k] + first, kLeaf, upper[k].begin());
    for (Index i = top; i < bottom; ++i) {
      T* row = a_[i] + first;
#pragma GCC unroll 8
      for (Index j = 1; j < kLeaf; ++j) {
        T total = row[j];
#pragma GCC unroll 8
        for (Index k = 0; k < j; ++k) total += row[k] * upper[k][j];
        row[j] = total;
      }
    }
  }

  Block<T> a_;
  Index summed_;
  Engine& engine_;
};

// x = (D - L)^-1 x, for the square block `factor` of eliminated states.
template <class T>
void solve_lower(Block<T> factor, Block<T> x, Engine& engine) {
  const Index n = factor.rows;
  if (n == 1) return divide(x[0], factor[0][0], x.columns);
  const Index mid = n / 2;
  solve_lower(factor.part(0, mid, 0, mid), x.band(0, mid), engine);
  engine.multiply_add(x.band(mid, n), factor.part(mid, n, 0, mid), x.band(0, mid));
  solve_lower(factor.part(mid, n, mid, n), x.band(mid, n), engine);
}

// x = (I - U)^-1 x
template <class T>
void solve_upper(Block<T> factor, Block<T> x, Engine& engine) {
  const Index n = factor.rows;
  if (n == 1) return;
  const Index mid = n / 2;
  solve_upper(factor.part(mid, n, mid, n), x.band(mid, n), engine);
  engine.multiply_add(x.band(0, mid), factor.part(0, mid, mid, n), x.band(mid, n));
  solve_upper(factor.part(0, mid, 0, mid), x.band(0, mid), engine);
}

}  // namespace fastmarkov
