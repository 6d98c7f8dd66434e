#pragma once

#include "eliminate.h"
#include "search.h"

namespace fastmarkov {

// All mean first-passage times of an irreducible chain, in cubic time with no subtraction.
// For the targets in one half, the other half is eliminated, carrying the time spent there; the
// smaller chain is solved the same way; and back substitution gives the times from the rest.
// `chain` has a last column of mean times per step. `times` gets zeros on its diagonal.
template <class T>
void passage_by_halves(Block<T> chain, Block<T> times, Engine& engine) {
  const Index n = chain.rows;
  if (n == 1) {
    times[0][0] = 0;
    return;
  }
  Buffer<T> storage(n * (n + 1));
  const Block<T> work = as_block(storage, n, n + 1);
  for (const bool second : {true, false}) {
    const Index shift = second ? 0 : n / 2;
    const Index gone = second ? n / 2 : n - n / 2;
    for (Index i = 0; i < n; ++i) {
      const T* row = chain[(i + shift) % n];
      *std::rotate_copy(row, row + shift, row + n, work[i]) = row[n];
    }
    Eliminator<T>(work, n, engine).eliminate(gone);
    const Index first = second ? gone : 0;
    const Index last = first + n - gone;
    const Block<T> among = times.part(first, last, first, last);
    const Block<T> into = times.part(shift, shift + gone, first, last);
    passage_by_halves(work.part(gone, n, gone, n + 1), among, engine);
    for (Index i = 0; i < gone; ++i) std::fill_n(into[i], into.columns, work[i][n]);
    engine.multiply_add(into, work.part(0, gone, gone, n), among);
    solve_upper(work.part(0, gone, 0, gone), into, engine);
  }
}

// Writes the times by columns, with mean return times on the diagonal. Returns whether they all
// lie in the range that T can be trusted with.
template <class T>
bool passage_times_in(const Rows& graph, double* out, double& kemeny, Engine& engine) {
  const int n = graph.count;
  engine.runtime.require_memory(sizeof(T) * 4.4 * n * n, "All passage times");
  Buffer<T> chain(Index{n} * (n + 1), T(0));
  Buffer<T> storage(Index{n} * n);
  const Block<T> rows = as_block(chain, n, n + 1);
  const Block<T> times = as_block(storage, n, n);
  for (int i = 0; i < n; ++i) {
    for (int e = graph.start[i]; e < graph.start[i + 1]; ++e) rows[i][graph.to[e]] = graph.value[e];
    rows[i][n] = 1;
  }
  passage_by_halves(rows, times, engine);
  bool in_range = true;
  for (Index j = 0; j < n; ++j) {
    T back = 1;
    for (int e = graph.start[j]; e < graph.start[j + 1]; ++e)
      back += times[graph.to[e]][j] * graph.value[e];
    times[j][j] = back;
    for (Index i = 0; i < n; ++i) {
      out[i + j * n] = static_cast<double>(times[i][j]);
      in_range = in_range && out[i + j * n] < 1 / kSafeRange;
    }
  }
  // A return time is one over the stationary probability.
  T total = 0;
  for (Index j = 1; j < n; ++j) total += times[0][j] / times[j][j];
  kemeny = static_cast<double>(total);
  return in_range;
}

// Returns Kemeny's constant, which can be modest where the times overflow.
inline double passage_times(const Rows& graph, double* out, Engine& engine) {
  double kemeny = 0;
  if (!passage_times_in<double>(graph, out, kemeny, engine))
    passage_times_in<Wide>(graph, out, kemeny, engine);
  return kemeny;
}

// Sets to infinity the time to each j from the nodes that can reach the last node without it.
inline void mark_avoidable(const Rows& graph, double* times, Runtime& runtime) {
  const int n = graph.count;
  const OwnedRows reverse = transposed(graph, n, runtime);
  runtime.parallel_for(
      n - 1,
      [&](Index j, int) {
        Buffer<int> depth(n, -1);
        const auto passable = [j](int node) { return node != j; };
        for (const int i : search(reverse.view(), {n - 1}, depth, passable, runtime)) {
          times[i + j * n] = INFINITY;
        }
      },
      n > 256);
}

}  // namespace fastmarkov
