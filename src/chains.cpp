#include "core/entropy.h"
#include "core/hub_tree.h"
#include "core/walk.h"
#include "core/wide.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// Mantissas with an `exponent` attribute.
Buffer<Wide> as_wide(SEXP x) {
  const Span<double> mantissas = doubles(x);
  const Span<double> exponents = doubles(Rf_getAttrib(x, Rf_install("exponent")));
  require_intact(exponents.size() == mantissas.size());
  Buffer<Wide> values(mantissas.size());
  for (Index i = 0; i < length(values); ++i)
    values[i] = Wide(mantissas[i], static_cast<Index>(exponents[i]));
  return values;
}

Rows as_square_rows(SEXP x, Index size, Runtime& runtime) {
  const Rows rows = as_rows(x, static_cast<int>(size), &runtime);
  require_intact(rows.count == size);
  return rows;
}

void write_tilted(const Rows& rows, int row, const Buffer<Wide>& weights, double* out) {
  const Wide scale = weights[row].is_zero() ? Wide() : Wide(1) / weights[row];
  for (int e = rows.start[row]; e < rows.start[row + 1]; ++e) {
    out[e] = rows.value[e] * static_cast<double>(weights[rows.to[e]] * scale);
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_explicit_rows(SEXP chain, bool by_node) {
  return run([&](Runtime& runtime) {
    return pack_rows(explicit_rows(as_model(chain, &runtime), by_node, runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_node_graph(SEXP chain) {
  return run(
      [&](Runtime& runtime) { return pack_rows(node_graph(as_model(chain, &runtime), runtime)); });
}

// See nodes_within(). Nodes are from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_nodes_within(SEXP chain, SEXP sources, double steps) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, nullptr);
    return to_integers(nodes_within(model, from_zero(sources, model.nodes()),
                                    static_cast<Index>(steps), model.rows.entries() / 16, runtime),
                       1);
  });
}

// The `position` of each sequence's last known state and its `node`, from 1; NA if there is none.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_last_known(SEXP chain, SEXP x) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, nullptr);
    const Sequences sequences = as_sequences(x);
    const int* codes = static_cast<const int*>(sequences.data);
    Rcpp::IntegerVector node = new_integers(sequences.count());
    Rcpp::NumericVector position = new_doubles(sequences.count());
    const auto find = [&, nodes = node.begin(), positions = position.begin()](Index s) {
      Index last = sequences.end(s);
      while (last > sequences.begin(s) && codes[last - 1] == kMissingInt) --last;
      int at = -1;
      const Index from = std::max(sequences.begin(s), last - model.layout.depth);
      sequences.for_each_stretch(from, last, [&](Index begin, Index end) {
        at = -1;
        for (Index i = begin; i < end; ++i) {
          require_intact(codes[i] == kMissingInt || (codes[i] >= 1 && codes[i] <= model.states));
          at = codes[i] == kMissingInt ? -1
               : at < 0                ? codes[i] - 1
                                       : model.advance(at, codes[i] - 1);
        }
      });
      nodes[s] = at < 0 ? kMissingInt : at + 1;
      positions[s] = static_cast<double>(last);
    };
    runtime.parallel_ranges(sequences.count(), kGrain, [&](Index first, Index last, int) {
      for (Index s = first; s < last; ++s) find(s);
    });
    return Rcpp::List::create(Rcpp::Named("position") = position, Rcpp::Named("node") = node);
  });
}

// For each key, the place (from 1) of its longest suffix among `contexts`, which begin with the
// states.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_longest_suffix(SEXP keys, SEXP contexts, int states, int order) {
  return run([&](Runtime& runtime) {
    const Model model{Rows(), states, KeyLayout(states, order), doubles(contexts)};
    const Span<double> histories = doubles(keys);
    Rcpp::IntegerVector places = new_integers(histories.size());
    runtime.parallel_ranges(
        histories.size(), kFineGrain, [&, out = places.begin()](Index i, Index end, int) {
          for (; i < end; ++i) {
            require_intact(histories[i] >= 0 && histories[i] <= 0x1p53);
            out[i] = model.node_of(static_cast<std::uint64_t>(histories[i])) + 1;
          }
        });
    return places;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_entropies(SEXP chain) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, &runtime);
    Rcpp::NumericVector result = new_doubles(model.nodes());
    next_state_entropies(model, result.begin(), runtime);
    return result;
  });
}

// The values p[i, j] x[j] / x[i] for a wide vector x; 0 where x[i] is.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_tilted_values(SEXP p, SEXP x) {
  return run([&](Runtime& runtime) {
    const Buffer<Wide> weights = as_wide(x);
    const Rows rows = as_square_rows(p, length(weights), runtime);
    Rcpp::NumericVector result = new_doubles(rows.entries());
    for_each_row(rows, runtime,
                 [&, out = result.begin()](int i) { write_tilted(rows, i, weights, out); });
    return result;
  });
}

// The rows of the chain run backwards, given its stationary `law`, which is wide.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_reversed_rows(SEXP p, SEXP law) {
  return run([&](Runtime& runtime) {
    const Buffer<Wide> weights = as_wide(law);
    const Rows rows = as_square_rows(p, length(weights), runtime);
    const NewRows result(rows.count, rows.entries());
    transpose(rows, rows.count, result.start, result.to, result.value, runtime);
    const Rows reversed{rows.count, result.start, result.to, result.value};
    for_each_row(reversed, runtime, [&](int i) {
      write_tilted(reversed, i, weights, result.value);
      write_shares(reversed, i, result.value);
    });
    return result.list;
  });
}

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
    std::vector<int> start(weights.count + (hub_to.empty() ? 1 : 2), 0);
    for_each_row(weights, runtime, [&](int i) {
      for_each_walk_move(weights, i, options, [&](int, double) { ++start[i + 1]; });
    });
    if (!hub_to.empty()) start.back() = static_cast<int>(hub_to.size());
    const NewRows rows(length(start) - 1, std::accumulate(start.begin(), start.end(), Index{0}));
    std::partial_sum(start.begin(), start.end(), rows.start);
    for_each_row(weights, runtime, [&](int i) {
      int place = rows.start[i];
      for_each_walk_move(weights, i, options, [&](int column, double p) {
        rows.to[place] = column;
        rows.value[place++] = p;
      });
    });
    if (!hub_to.empty()) {
      const int first = rows.start[weights.count];
      std::copy(hub_to.begin(), hub_to.end(), rows.to + first);
      std::copy_n(doubles(field(hub, "value")).data, hub_to.size(), rows.value + first);
    }
    return rows.list;
  });
}

// The rows of a walk on a line, with `up` and `down` recycled; or the first state (from 1) at which
// they sum to more than one.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_line_rows(SEXP up, SEXP down, int states) {
  return run([&](Runtime&) -> Rcpp::RObject {
    const LineWalk walk{doubles(up), doubles(down), states};
    Index entries = 0;
    for (int i = 0; i < states; ++i) {
      if (!walk.for_each_move(i, [&](int, double) { ++entries; })) return Rf_ScalarInteger(i + 1);
    }
    const NewRows rows(states, entries);
    for (int i = 0, place = 0; i < states; rows.start[++i] = place) {
      walk.for_each_move(i, [&](int column, double p) {
        rows.to[place] = column;
        rows.value[place++] = p;
      });
    }
    return rows.list;
  });
}
