// The null distributions of the tests' statistics.
#include "core/null_fit.h"
#include "core/permute.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// Draws of a statistic summed over tables with the given lists of row and column totals.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_shuffle_tables(SEXP rows, SEXP columns, int draws, bool pearson) {
  return run([&](Runtime& runtime) {
    std::vector<ShuffledTable> tables;
    for (R_xlen_t t = 0; t < Rf_xlength(rows); ++t) {
      tables.emplace_back(doubles(VECTOR_ELT(rows, t)), doubles(VECTOR_ELT(columns, t)));
    }
    const CellStatistic statistic(pearson);
    const RandomStream seed = random_stream();
    std::vector<double> totals(draws, 0.0);
    runtime.expect(draws);
    runtime.parallel_ranges(draws, std::clamp(draws / 4, 1, 128),
                            [&](Index first, Index last, int) {
                              std::vector<ShuffledTable> own = tables;
                              for (Index d = first; d < last; ++d) {
                                RandomStream stream = seed.substream(d);
                                for (ShuffledTable& table : own)
                                  totals[d] += table.draw(statistic, stream);
                                runtime.advance(1);
                              }
                            });
    return to_doubles(totals);
  });
}

// For the rows `nodes` of a chain, seen `sizes` times: how many `moves` each allows, and how many
// of those are `thin`, being expected under 5 times.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_null_moves(SEXP chain, SEXP nodes, SEXP sizes) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, &runtime);
    const std::vector<int> rows = from_zero(nodes, model.nodes());
    const Span<double> seen = doubles(sizes);
    require_intact(seen.size() == length(rows));
    std::vector<Index> moves(rows.size());
    std::vector<Index> thin(rows.size());
    runtime.parallel_ranges(length(rows), 256, [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i) {
        model.for_each_next(rows[i], [&](int, double p) {
          ++moves[i];
          thin[i] += p * seen[i] < 5 ? 1 : 0;
        });
      }
    });
    return Rcpp::List::create(Rcpp::Named("moves") = to_doubles(moves),
                              Rcpp::Named("thin") = to_doubles(thin));
  });
}

// For the same rows, the G or Pearson statistic of each of `draws` tables drawn from them.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_draw_fit_statistics(SEXP chain, SEXP nodes, SEXP sizes, int draws, bool pearson) {
  return run([&](Runtime& runtime) {
    const Model model = as_model(chain, &runtime);
    const std::vector<int> rows = from_zero(nodes, model.nodes());
    require_intact(!rows.empty() && doubles(sizes).size() == length(rows));
    return to_doubles(draw_fit_statistics(model, rows, doubles(sizes), draws,
                                          CellStatistic(pearson), random_stream(), runtime));
  });
}
