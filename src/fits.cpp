#include "core/resample.h"
#include "objects.h"

using namespace fastmarkov;
using namespace glue;

// Each fit's `nobs`, `df` and, if wanted, `logLik`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fit_totals(SEXP x, bool with_likelihood) {
  return run([&](Runtime& runtime) {
    std::vector<double> nobs;
    std::vector<double> df;
    std::vector<double> likelihood;
    for_each_fit(x, runtime, [&](const Fit& fit) {
      nobs.push_back(fit.observations());
      df.push_back(fit.free_parameters());
      if (with_likelihood) likelihood.push_back(fit.log_likelihood(runtime));
    });
    return Rcpp::List::create(Rcpp::Named("nobs") = to_doubles(nobs),
                              Rcpp::Named("logLik") = to_doubles(likelihood),
                              Rcpp::Named("df") = to_doubles(df));
  });
}

// The estimates of each fit in turn: for the transitions from `contexts` to `states` (from 1), or
// without them for those that it lists. `cells` is how many each fit has, and `order` the highest.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_estimates(SEXP x, SEXP contexts, SEXP states) {
  return run([&](Runtime& runtime) {
    std::vector<Fit> fits;
    int order = 0;
    for_each_fit(x, runtime, [&](Fit fit) {
      order = std::max(order, fit.order);
      fits.push_back(std::move(fit));
    });
    const Span<double> chosen_from = doubles(contexts);
    const Span<int> chosen_to = indices(states, fits[0].model.states);
    std::vector<Index> cells(fits.size());
    std::transform(fits.begin(), fits.end(), cells.begin(), [&](const Fit& fit) {
      return Rf_isNull(states) ? fit.listed() : chosen_to.size();
    });
    const Index total = std::accumulate(cells.begin(), cells.end(), Index{0});
    runtime.require_memory(80 * static_cast<double>(total), "This table of estimates");
    Rcpp::List result = Rcpp::List::create(
        Rcpp::Named("context") = new_doubles(total), Rcpp::Named("n") = new_doubles(total),
        Rcpp::Named("estimate") = new_doubles(total), Rcpp::Named("std.error") = new_doubles(total),
        Rcpp::Named("size") = new_doubles(total), Rcpp::Named("to") = new_integers(total),
        Rcpp::Named("interval") = new_integers(total), Rcpp::Named("cells") = to_doubles(cells),
        Rcpp::Named("order") = order);
    std::array<double*, 5> out{};
    for (int c = 0; c < 5; ++c) out[c] = REAL(result[c]);
    int* to = INTEGER(result[5]);
    int* interval = INTEGER(result[6]);
    for (const Fit& fit : fits) {
      const auto write = [&](double context, int node, int state, double n) {
        const Estimate estimate = fit.estimate(node, state);
        const bool known = !std::isnan(estimate.probability);
        *out[0]++ = context;
        *out[1]++ = n;
        *out[2]++ = known ? estimate.probability : NA_REAL;
        *out[3]++ = known ? estimate.error : NA_REAL;
        *out[4]++ = estimate.size;
        *to++ = state + 1;
        *interval++ = estimate.interval;
      };
      if (Rf_isNull(states)) fit.for_each_listed(write);
      for (Index i = 0; i < chosen_to.size(); ++i) {
        const int state = chosen_to[i] - 1;
        write(chosen_from[i], fit.node_of(chosen_from[i]), state, fit.count(chosen_from[i], state));
      }
      runtime.checkpoint();
    }
    return result;
  });
}

// A matrix of the two ends of each interval, for estimates as above. `tail` is left on each side.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_intervals(SEXP cells, double tail) {
  return run([&](Runtime& runtime) {
    const Span<double> estimates = doubles(field(cells, "estimate"));
    const Span<double> errors = doubles(field(cells, "std.error"));
    const Span<double> sizes = doubles(field(cells, "size"));
    const Span<int> kinds = integers(field(cells, "interval"));
    const Index n = estimates.size();
    const double z = R::qnorm(1 - tail, 0, 1, 1, 0);
    // A quantile is slow, and whole counts ask for the same few again and again.
    std::vector<std::array<double, 3>> known(2 * std::min<Index>(n, 4096), {-1, -1, 0});
    const auto beta_quantile = [&](double a, double b, bool upper) {
      const std::size_t hash = RandomStream::mix(bits_of(a) + 3 * bits_of(b));
      std::array<double, 3>& slot = known[hash % (known.size() / 2) * 2 + (upper ? 1 : 0)];
      if (slot[0] != a || slot[1] != b) {
        runtime.checkpoint();
        slot = {a, b, R::qbeta(upper ? 1 - tail : tail, a, b, 1, 0)};
      }
      return slot[2];
    };
    Rcpp::NumericVector ends = new_doubles(2 * n);
    double* out = ends.begin();
    for (Index i = 0; i < n; ++i) {
      const Estimate estimate{estimates[i], errors[i], sizes[i],
                              static_cast<Estimate::Interval>(kinds[i])};
      out[i] = estimate.end(false, z, beta_quantile);
      out[n + i] = estimate.end(true, z, beta_quantile);
    }
    ends.attr("dim") = Rcpp::IntegerVector::create(static_cast<int>(n), 2);
    return ends;
  });
}

// Random tables around the probabilities `x`, as a matrix with a row for each of its entries.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_draw_tables(SEXP x, SEXP sizes, int draws, bool dirichlet) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, INT_MAX, &runtime);
    const Span<double> totals = doubles(sizes);
    require_intact(
        totals.size() == rows.count &&
        std::all_of(totals.begin(), totals.end(), [](double n) { return n >= 0 && n < INFINITY; }));
    Rcpp::NumericVector tables = new_doubles(rows.entries() * draws);
    draw_tables(rows, totals, draws, dirichlet, random_stream(), tables.begin(), runtime);
    tables.attr("dim") = Rcpp::IntegerVector::create(static_cast<int>(rows.entries()), draws);
    return tables;
  });
}

// The `sd` of each row's known values, and the quantiles `low` and `high` that leave `tail`
// outside.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_spreads(const Rcpp::NumericMatrix& x, double tail) {
  return run([&](Runtime& runtime) {
    const Span<double> cells = doubles(x);
    const Index rows = x.nrow();
    std::vector<double> sd(rows, NA_REAL);
    std::vector<double> low = sd;
    std::vector<double> high = sd;
    runtime.parallel_ranges(rows, grain_for(rows, cells.size()), [&](Index row, Index end, int) {
      for (std::vector<double> known; row < end; ++row, known.clear()) {
        for (Index i = row; i < cells.size(); i += rows) {
          if (!std::isnan(cells[i])) known.push_back(cells[i]);
        }
        if (known.empty()) continue;
        sd[row] = standard_deviation(known);
        low[row] = quantile(known, tail);
        high[row] = quantile(known, 1 - tail);
      }
    });
    return Rcpp::List::create(Rcpp::Named("sd") = to_doubles(sd),
                              Rcpp::Named("low") = to_doubles(low),
                              Rcpp::Named("high") = to_doubles(high));
  });
}
