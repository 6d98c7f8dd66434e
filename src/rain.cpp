#include "core/amounts.h"
#include "core/spells.h"
#include "core/total_moments.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

RainOptions as_rain_options(SEXP station, double threshold) {
  SEXP amounts = field(station, "amounts");
  const auto column = [&](const char* name) {
    const Span<double> values = doubles(field(amounts, name));
    require_intact(values.size() == 12 && std::all_of(values.begin(), values.end(), [](double x) {
                     return x > 0 && x < INFINITY;
                   }));
    return values;
  };
  RainOptions options{
      {}, threshold, Rf_asReal(field(station, "spread")), Rf_asReal(field(station, "persistence"))};
  require_intact(threshold >= 0 && options.spread >= 0 && std::abs(options.persistence) <= 1);
  for (int m = 0; m < 12; ++m) {
    options.laws.push_back(
        {column("shape")[m], column("weight")[m], {column("scale")[m], column("scale2")[m]}});
  }
  return options;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fit_mixed_exponential(SEXP values, SEXP counts) {
  return run([&](Runtime& runtime) {
    const AmountLaw law = fit_mixed_exponential(doubles(values), doubles(counts), runtime);
    return Rcpp::NumericVector::create(law.weight, law.scales[0], law.scales[1]);
  });
}

// See total_moments(). The `paying` nodes are from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_total_moments(SEXP graphs, SEXP phase, SEXP start, SEXP paying, SEXP means,
                                SEXP squares) {
  return run([&](Runtime& runtime) {
    const Schedule schedule = as_schedule(graphs, phase, Rf_xlength(means), &runtime);
    const int nodes = schedule.models[0].nodes();
    require_intact(Rf_xlength(start) == nodes && Rf_xlength(squares) == Rf_xlength(means));
    const TotalMoments moments = total_moments(schedule, doubles(start), from_zero(paying, nodes),
                                               doubles(means), doubles(squares), runtime);
    return Rcpp::List::create(Rcpp::Named("mean") = moments.mean,
                              Rcpp::Named("variance") = moments.variance,
                              Rcpp::Named("chances") = to_doubles(moments.chances));
  });
}

// 1 for a dry day and 2 for a wet one.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_wet_codes(SEXP mm, double threshold) {
  const Span<double> amounts = doubles(mm);
  Rcpp::IntegerVector codes = new_integers(amounts.size());
  std::transform(amounts.begin(), amounts.end(), codes.begin(), [threshold](double amount) {
    return std::isnan(amount) ? kMissingInt : 1 + static_cast<int>(amount > threshold);
  });
  return codes;
}

// The columns `sim`, `date` and `mm`, by realisation, then station, then day. `occurrences` is an
// R function that gives a station's paths.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_draw_rain(SEXP stations, const Rcpp::Function& occurrences, double threshold,
                            int paths, double first_day, SEXP months) {
  return run([&](Runtime& runtime) {
    const Index days = Rf_xlength(months);
    const Index stride = days * Rf_xlength(stations);
    Rcpp::NumericVector mm = new_doubles(paths * stride);
    for (int s = 0; s < Rf_xlength(stations); ++s) {
      const RainOptions options = as_rain_options(VECTOR_ELT(stations, s), threshold);
      const Rcpp::RObject states = occurrences(s + 1);
      require_intact(Rf_xlength(states) == paths * days);
      draw_amounts(integers(states).data, paths, integers(months), options, random_stream(),
                   mm.begin() + s * days, stride, runtime);
    }
    Rcpp::IntegerVector sim = new_integers(mm.size());
    Rcpp::NumericVector date = new_doubles(mm.size());
    runtime.parallel_ranges(mm.size(), kGrain,
                            [&, sims = sim.begin(), dates = date.begin()](Index i, Index end, int) {
                              while (i < end) {
                                const Index stop = std::min(end, (i / days + 1) * days);
                                std::fill(sims + i, sims + stop, static_cast<int>(i / stride) + 1);
                                for (Index day = i % days; i < stop; ++i, ++day)
                                  dates[i] = first_day + static_cast<double>(day);
                              }
                            });
    date.attr("class") = "Date";
    return Rcpp::List::create(Rcpp::Named("sim") = sim, Rcpp::Named("date") = date,
                              Rcpp::Named("mm") = mm);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_spells(SEXP x) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    if (sequences.total() > INT_MAX) throw fastmarkov_error("`x` has over 2^31 - 1 observations.");
    const std::vector<Index> cuts = cuts_between_spells(sequences);
    std::vector<Index> before(cuts.size(), 0);
    runtime.parallel_for(length(cuts) - 1, [&](Index piece, int) {
      Index count = 0;
      for_each_spell(sequences, cuts[piece], cuts[piece + 1],
                     [&count](Index, Index, Index, bool) { ++count; });
      before[piece + 1] = count;
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
    const Index n = before.back();
    Rcpp::List columns = Rcpp::List::create(
        Rcpp::Named("sequence") = new_integers(n), Rcpp::Named("state") = new_integers(n),
        Rcpp::Named("position") = new_integers(n), Rcpp::Named("length") = new_integers(n),
        Rcpp::Named("censored") = Rcpp::LogicalVector(allocate(LGLSXP, n)));
    std::array<int*, 5> out{};
    for (int c = 0; c < 5; ++c) out[c] = INTEGER(columns[c]);
    runtime.parallel_for(length(cuts) - 1, [&](Index piece, int) {
      Index row = before[piece];
      for_each_spell(sequences, cuts[piece], cuts[piece + 1],
                     [&](Index sequence, Index first, Index size, bool censored) {
                       out[0][row] = static_cast<int>(sequence + 1);
                       out[1][row] = static_cast<const int*>(sequences.data)[first];
                       out[2][row] = static_cast<int>(first - sequences.begin(sequence) + 1);
                       out[3][row] = static_cast<int>(size);
                       out[4][row++] = censored ? 1 : 0;
                     });
    });
    return columns;
  });
}
