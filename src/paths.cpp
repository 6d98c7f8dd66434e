#include "core/paths.h"

#include "core/fill_gaps.h"
#include "core/score.h"
#include "core/viterbi.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_draw_indices(SEXP weights, double n) {
  return run([&](Runtime& runtime) {
    runtime.require_memory(4 * n, "This many draws");
    Rcpp::IntegerVector result = new_integers(static_cast<Index>(n));
    draw_indices(doubles(weights), random_stream(), result.size(), result.begin());
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_simulate(SEXP chains, SEXP phase, SEXP starts, double nsim, double steps,
                           SEXP stop) {
  return run([&](Runtime& runtime) {
    const auto paths = static_cast<Index>(nsim);
    const auto limit = static_cast<Index>(std::min(steps, 0x1p60));
    const Schedule schedule = as_schedule(chains, phase, limit + 1, nullptr);
    const Span<int> first = indices(starts, schedule.models[0].nodes());
    require_intact(first.size() == 1 || first.size() == paths);
    runtime.require_memory(nsim * (8 + 4 * (Rf_isNull(stop) ? steps + 1 : 1)), "This simulation");
    PathSimulator simulator(schedule, first, paths, random_stream(), runtime);
    Rcpp::NumericVector ends = new_doubles(paths);
    Rcpp::IntegerVector codes;
    if (Rf_isNull(stop)) {
      codes = new_integers(paths * (limit + 1));
      simulator.fixed_length(limit, codes.begin());
      std::fill(ends.begin(), ends.end(), steps + 1);
    } else {
      const std::vector<Buffer<int>> batches = simulator.until(limit, integers(stop), ends.begin());
      codes = new_integers(static_cast<Index>(std::accumulate(ends.begin(), ends.end(), 0.0)));
      int* out = codes.begin();
      for (const Buffer<int>& batch : batches) out = std::copy(batch.begin(), batch.end(), out);
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("ends") = ends);
  });
}

// Each sequence's log-probability or, with `each`, each observation's probability.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_score(SEXP chains, SEXP phase, SEXP x, int order, SEXP initial, int start,
                        int end, SEXP final, bool each) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    const Schedule schedule = as_schedule(chains, phase, sequences.total(), &runtime);
    const ScoreOptions options{order, doubles(initial), start - 1, end - 1, integers(final), !each};
    require_intact(options.initial.empty() || options.initial.size() == schedule.models[0].states);
    Scorer scorer(schedule, sequences, options);
    Rcpp::NumericVector result = new_doubles(each ? sequences.total() : sequences.count());
    double* out = result.begin();
    if (each) std::fill_n(out, sequences.total(), NA_REAL);
    runtime.parallel_ranges(sequences.count(), grain_for(sequences.count(), sequences.total()),
                            [&](Index first, Index last, int) {
                              for (Index s = first; s < last; ++s) {
                                const double total = scorer.score(s, [&](Index i, double term) {
                                  if (each && !std::isnan(term)) out[i] = term;
                                  if (i % kGrain == 0 && i > 0) runtime.checkpoint();
                                });
                                if (!each) out[s] = total;
                              }
                            });
    return Rcpp::List::create(Rcpp::Named("score") = result,
                              Rcpp::Named("unknown") = scorer.unknown_node() + 1);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_most_likely_path(SEXP chains, SEXP graphs, SEXP phase, SEXP start, double steps) {
  return run([&](Runtime& runtime) {
    const Schedule schedule = as_schedule(graphs, phase, static_cast<Index>(steps) + 1, &runtime);
    const Schedule models = as_schedule(chains, R_NilValue, 0, nullptr);
    require_intact(doubles(start).size() == schedule.models[0].nodes() &&
                   models.models.size() == schedule.models.size());
    const BestPath path =
        most_likely_path(models, schedule, doubles(start), static_cast<Index>(steps), runtime);
    return Rcpp::List::create(Rcpp::Named("nodes") = to_integers(path.nodes, 1),
                              Rcpp::Named("log_probability") = path.log_probability);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fill_gaps(SEXP chains, SEXP phase, SEXP x, SEXP initial, int barred, bool draw) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    const Schedule schedule = as_schedule(chains, phase, sequences.total(), &runtime);
    const int states = schedule.models[0].states;
    Rcpp::IntegerVector codes = to_integers(integers(field(x, "codes")));
    const auto missing = static_cast<double>(std::count(codes.begin(), codes.end(), NA_INTEGER));
    require_intact(doubles(initial).size() == states &&
                   std::all_of(codes.begin(), codes.end(), [=](int code) {
                     return code == NA_INTEGER || (code >= 1 && code <= states);
                   }));
    if (!draw)
      runtime.require_memory(16 * missing * states, "A probability for each state and gap");
    Rcpp::NumericVector chances = new_doubles(draw ? 0 : static_cast<Index>(missing) * states);
    const auto [outcome, position, node] = fill_gaps(
        schedule, sequences, doubles(initial), barred - 1, codes.begin(),
        draw ? nullptr : chances.begin(), draw ? random_stream() : RandomStream(), runtime);
    return Rcpp::List::create(
        Rcpp::Named("codes") = codes, Rcpp::Named("chances") = chances,
        Rcpp::Named("impossible") =
            outcome == GapFiller::Outcome::kImpossible ? static_cast<double>(position + 1) : 0,
        Rcpp::Named("unknown") = outcome == GapFiller::Outcome::kUnknownRow ? node + 1 : 0);
  });
}

// One coordinate of walks of `size` points, whose moves are `up`, `up + 1` (down), or neither.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_lattice_coordinate(SEXP moves, double size, int up) {
  return run([&](Runtime& runtime) {
    const Span<int> codes = integers(moves);
    const auto points = static_cast<Index>(size);
    const Index walks = codes.size() / points;
    Rcpp::IntegerVector result = new_integers(codes.size());
    runtime.parallel_ranges(
        walks, grain_for(walks, codes.size()),
        [&, out = result.begin()](Index first, Index last, int) {
          for (Index begin = first * points; begin < last * points; begin += points) {
            int position = out[begin] = 0;
            for (Index i = begin + 1; i < begin + points; ++i) {
              out[i] = position +=
                  static_cast<int>(codes[i] == up) - static_cast<int>(codes[i] == up + 1);
            }
          }
        });
    return result;
  });
}
