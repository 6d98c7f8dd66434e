#include <numeric>

#include "core/entries.h"
#include "core/walk.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// Sums in long double, so that a long row's total is right to the last place.
double row_sum(const Rows& rows, Index i) {
  long double total = 0;
  for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) total += rows.value[e];
  return static_cast<double>(total);
}

// Rows whose values are not yet known to be probabilities or counts.
Rows as_unchecked_rows(SEXP rows) {
  const Rows result = as_rows(rows, 0, nullptr);
  require_intact(std::is_sorted(result.start, result.start + result.count + 1));
  return result;
}

template <class Visit>
void for_each_row(const Rows& rows, Runtime& runtime, const Visit& visit) {
  runtime.parallel_ranges(
      rows.count, rows.grain(),
      [&](Index first, Index last, int) {
        for (Index i = first; i < last; ++i) visit(i);
      },
      rows.entries() > 4 * kGrain);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_dense_to_rows(SEXP dense, int rows, int columns) {
  return run([&](Runtime& runtime) {
    const double* data = doubles(dense).data;
    Rcpp::IntegerVector start(rows + 1);
    std::vector<int> next(rows, 0);
    for_each_nonzero(
        data, rows, columns, [&](int i, int, double) { ++next[i]; }, runtime);
    require_few_entries(std::accumulate(next.begin(), next.end(), 0.0));
    for (int i = 0; i < rows; ++i) start[i + 1] = start[i] + std::exchange(next[i], start[i]);
    Rcpp::IntegerVector to = new_integers(start[rows]);
    Rcpp::NumericVector value = new_doubles(start[rows]);
    for_each_nonzero(
        data, rows, columns,
        [&next, to = to.begin(), value = value.begin()](int i, int j, double entry) {
          to[next[i]] = j;
          value[next[i]++] = entry;
        },
        runtime);
    return pack_rows(start, to, value);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rows_to_dense(SEXP x, int columns) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, columns, &runtime);
    runtime.require_memory(
        8.0 * rows.count * columns,
        "A dense matrix of " + number_text(rows.count) + " by " + number_text(columns));
    Rcpp::NumericVector dense = new_doubles(Index{rows.count} * columns);
    double* out = dense.begin();
    std::fill_n(out, dense.size(), 0.0);
    for_each_row(rows, runtime, [&](Index i) {
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        out[i + Index{rows.to[e]} * rows.count] = rows.value[e];
      }
    });
    dense.attr("dim") = Rcpp::IntegerVector::create(rows.count, columns);
    return dense;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_transpose(SEXP x, int columns) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, columns, &runtime);
    Rcpp::IntegerVector start = new_integers(columns + 1);
    Rcpp::IntegerVector to = new_integers(rows.entries());
    Rcpp::NumericVector value = new_doubles(rows.entries());
    transpose(rows, columns, start.begin(), to.begin(), value.begin(), runtime);
    return pack_rows(start, to, value);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_sums(SEXP x) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_unchecked_rows(x);
    Rcpp::NumericVector sums = new_doubles(rows.count);
    for_each_row(rows, runtime,
                 [&rows, out = sums.begin()](Index i) { out[i] = row_sum(rows, i); });
    return sums;
  });
}

// Each row's values over their sum.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_shares(SEXP x) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_unchecked_rows(x);
    Rcpp::NumericVector shares = new_doubles(rows.entries());
    for_each_row(rows, runtime, [&rows, out = shares.begin()](Index i) {
      const double total = row_sum(rows, i);
      for (int e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        out[e] = std::max(rows.value[e] / total, std::numeric_limits<double>::denorm_min());
      }
    });
    return shares;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_explicit_rows(SEXP chain, bool by_node) {
  return run([&](Runtime& runtime) {
    return pack_rows(explicit_rows(as_model(chain, &runtime), by_node, runtime));
  });
}

// The node (from 1) that each sequence ends in, or NA if its last state is missing.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_last_nodes(SEXP chain, SEXP x) {
  return run([&](Runtime&) {
    const Model model = as_model(chain, nullptr);
    const Sequences sequences = as_sequences(x);
    const int* codes = static_cast<const int*>(sequences.data);
    Rcpp::IntegerVector nodes = new_integers(sequences.count());
    for (Index s = 0; s < sequences.count(); ++s) {
      int node = -1;
      const Index from = std::max(sequences.begin(s), sequences.end(s) - model.layout.depth);
      sequences.for_each_stretch(from, sequences.end(s), [&](Index begin, Index end) {
        node = -1;
        for (Index i = begin; i < end; ++i) {
          require_intact(codes[i] == kMissingInt || (codes[i] >= 1 && codes[i] <= model.states));
          node = codes[i] == kMissingInt ? -1
                 : node < 0              ? codes[i] - 1
                                         : model.advance(node, codes[i] - 1);
        }
      });
      nodes[s] = node < 0 ? NA_INTEGER : node + 1;
    }
    return nodes;
  });
}

// Checks the shape of a chain, in constant time.
// [[Rcpp::export(rng = false)]]
bool cpp_is_model(SEXP chain) { return as_model(chain, nullptr).states > 0; }

// The chance of each of `states` (from 1) after the matching one of `nodes`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_probabilities(SEXP chain, SEXP nodes, SEXP states) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, &runtime);
    const Span<int> from = indices(nodes, model.nodes());
    const Span<int> to = indices(states, model.states);
    require_intact(from.size() == to.size());
    Rcpp::NumericVector result = new_doubles(from.size());
    double* out = result.begin();
    runtime.parallel_ranges(from.size(), kGrain, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) out[i] = model.probability(from[i] - 1, to[i] - 1);
    });
    return result;
  });
}

// The rows of a walk on the weights `x`, followed by the row `hub` if there is one.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_walk_rows(SEXP x, SEXP hub, double restart, double lazy, bool dead_ends_restart) {
  return run([&](Runtime& runtime) {
    const Rows weights = as_unchecked_rows(x);
    const WalkOptions options{restart, lazy, dead_ends_restart};
    const Span<int> hub_to = integers(Rf_isNull(hub) ? hub : field(hub, "to"));
    Rcpp::IntegerVector start(weights.count + (hub_to.empty() ? 1 : 2));
    int* offsets = start.begin();
    for_each_row(weights, runtime, [&](Index i) {
      for_each_walk_move(weights, static_cast<int>(i), options,
                         [&](int, double) { ++offsets[i + 1]; });
    });
    if (!hub_to.empty()) offsets[weights.count + 1] = static_cast<int>(hub_to.size());
    require_few_entries(std::accumulate(start.begin(), start.end(), 0.0));
    std::partial_sum(start.begin(), start.end(), start.begin());
    Rcpp::IntegerVector to = new_integers(start[start.size() - 1]);
    Rcpp::NumericVector value = new_doubles(to.size());
    for_each_row(weights, runtime, [&, columns = to.begin(), values = value.begin()](Index i) {
      int place = offsets[i];
      for_each_walk_move(weights, static_cast<int>(i), options, [&](int column, double p) {
        columns[place] = column;
        values[place++] = p;
      });
    });
    if (!hub_to.empty()) {
      std::copy(hub_to.begin(), hub_to.end(), to.begin() + offsets[weights.count]);
      std::copy_n(doubles(field(hub, "value")).data, hub_to.size(),
                  value.begin() + offsets[weights.count]);
    }
    return pack_rows(start, to, value);
  });
}

// `ends` holds every entry's row and then every entry's column, from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rows_from_entries(SEXP ends, SEXP value, int rows, int columns) {
  return run([&](Runtime& runtime) {
    const Index n = Rf_xlength(value);
    require_few_entries(static_cast<double>(n));
    require_intact(Rf_xlength(ends) == 2 * n);
    Buffer<int> places(2 * n);
    const auto read = [&](const auto* index) {
      runtime.parallel_ranges(2 * n, kGrain, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
          require_intact(index[i] >= 1 && index[i] <= (i < n ? rows : columns));
          places[i] = static_cast<int>(index[i]);
        }
      });
    };
    TYPEOF(ends) == REALSXP ? read(doubles(ends).data) : read(integers(ends).data);
    EntryRows sorted({places.data(), n}, {places.data() + n, n}, doubles(value), rows, runtime);
    Rcpp::IntegerVector to = new_integers(sorted.start().back());
    Rcpp::NumericVector values = new_doubles(to.size());
    sorted.write(to.begin(), values.begin());
    return pack_rows(to_integers(sorted.start()), to, values);
  });
}
