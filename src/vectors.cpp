// Passes over plain vectors that base R makes slowly or in several steps.
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// Differences from the previous element, with 0 before the first.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_increments(const Rcpp::NumericVector& x) {
  Rcpp::NumericVector result = new_doubles(x.size());
  std::adjacent_difference(x.begin(), x.end(), result.begin());
  return result;
}

// The cells of a matrix of integers with `rows` rows, row by row.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_by_row(SEXP x, int rows) {
  return run([&](Runtime& runtime) {
    const Span<int> cells = integers(x);
    const Index columns = rows > 0 ? cells.size() / rows : 0;
    require_intact(rows * columns == cells.size());
    Rcpp::IntegerVector result = new_integers(cells.size());
    // Strips of rows keep the reads and the writes in the cache.
    constexpr Index kStrip = 32;
    const Index grain = std::max(kStrip, grain_for(rows, cells.size()));
    runtime.parallel_ranges(rows, grain, [&, out = result.begin()](Index begin, Index end, int) {
      for (Index top = begin; top < end; top += kStrip) {
        const Index bottom = std::min(end, top + kStrip);
        for (Index j = 0; j < columns; ++j) {
          for (Index i = top; i < bottom; ++i) out[i * columns + j] = cells[j * rows + i];
        }
      }
    });
    return result;
  });
}

// The total of `value` for each `group` from 1 to `n`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_sum_by(SEXP value, SEXP group, double n) {
  const Span<double> values = doubles(value);
  const Span<int> groups = indices(group, static_cast<Index>(n));
  require_intact(groups.size() == values.size());
  Rcpp::NumericVector totals = new_doubles(static_cast<Index>(n));
  double* out = totals.begin();
  std::fill_n(out, totals.size(), 0.0);
  for (Index i = 0; i < values.size(); ++i) out[groups[i] - 1] += values[i];
  return totals;
}

// Whether every value is positive and finite.
// [[Rcpp::export(rng = false)]]
bool cpp_all_positive(SEXP x) {
  std::uint64_t faults = 0;
  const Span<double> values = doubles(x);
  for_each_in_blocks(values.size(), [&](Index i) { faults |= not_positive_and_finite(values[i]); });
  return faults >> 63 == 0;
}

// Whether each number of `a` is within a relative `tolerance` of that of `b`.
// [[Rcpp::export(rng = false)]]
bool cpp_agree(SEXP a, SEXP b, double tolerance) {
  const Span<double> x = doubles(a);
  const Span<double> y = doubles(b);
  return std::equal(x.begin(), x.end(), y.begin(), y.end(),
                    [=](double u, double v) { return std::abs(u - v) <= tolerance * v; });
}

// The least and greatest of the numbers that are not missing, and how many are missing.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_limits(SEXP x) {
  std::array<double, 4> low{INFINITY, INFINITY, INFINITY, INFINITY};
  std::array<double, 4> high{-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  Index missing = 0;
  // Four running limits overlap their comparisons, in which a NaN never wins.
  const auto scan = [&](Index n, const auto& value_at) {
    const auto see = [&](int lane, double value) {
      low[lane] = std::min(low[lane], value);
      high[lane] = std::max(high[lane], value);
      missing += std::isnan(value) ? 1 : 0;
    };
    Index i = 0;
    for (; i + 4 <= n; i += 4) {
#pragma GCC unroll 4
      for (int lane = 0; lane < 4; ++lane) see(lane, value_at(i + lane));
    }
    for (; i < n; ++i) see(0, value_at(i));
  };
  if (TYPEOF(x) == REALSXP) {
    scan(Rf_xlength(x), [values = doubles(x)](Index i) { return values[i]; });
  } else {
    scan(Rf_xlength(x), [values = integers(x)](Index i) {
      return values[i] == kMissingInt ? NAN : static_cast<double>(values[i]);
    });
  }
  return Rcpp::NumericVector::create(
      Rcpp::Named("low") = *std::min_element(low.begin(), low.end()),
      Rcpp::Named("high") = *std::max_element(high.begin(), high.end()),
      Rcpp::Named("missing") = static_cast<double>(missing));
}

// `n` copies of `lists`, with the fields named in `values` taken from those lists. All are
// recycled.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_with_fields(const Rcpp::List& lists, const Rcpp::List& values, int n) {
  Rcpp::List copies(n);
  const Rcpp::CharacterVector names = values.names();
  for (int i = 0; i < n; ++i) {
    SEXP copy =
        SET_VECTOR_ELT(copies, i, Rf_shallow_duplicate(VECTOR_ELT(lists, i % lists.size())));
    const Fields fields(copy);
    for (R_xlen_t f = 0; f < names.size(); ++f) {
      const Index place = fields.place(STRING_ELT(names, f));
      SEXP column = VECTOR_ELT(values, f);
      require_intact(place >= 0);
      SET_VECTOR_ELT(copy, place, VECTOR_ELT(column, i % XLENGTH(column)));
    }
  }
  return copies;
}
