#include "core/iso_time.h"
#include "core/spacing.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

template <class Work>
auto with_times(SEXP time, const Work& work) {
  return TYPEOF(time) == REALSXP ? work(doubles(time).data) : work(integers(time).data);
}

template <class Number>
Rcpp::NumericVector numbers_or_missing(Index n, const Number& number_at) {
  Rcpp::NumericVector result = new_doubles(n);
  double* out = result.begin();
  for (Index i = 0; i < n; ++i) {
    const double number = number_at(i);
    out[i] = std::isnan(number) ? NA_REAL : number;
  }
  return result;
}

// Calls visit(i, date) on threads, for days since 1970 that may have fractions.
template <class Visit>
void for_each_date(SEXP x, Runtime& runtime, const Visit& visit) {
  with_times(x, [&, n = Rf_xlength(x)](const auto* days) {
    runtime.parallel_ranges(n, kGrain, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) {
        const auto day = static_cast<double>(days[i]);
        if (!(day >= -719528 && day < 1e10)) {
          throw fastmarkov_error("A date is before the year 0 or millions of years ahead.");
        }
        const auto whole = static_cast<Index>(day);
        visit(i, civil_date(static_cast<double>(whole) > day ? whole - 1 : whole));
      }
    });
  });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_smallest_spacing(SEXP time, SEXP ends) {
  return with_times(time,
                    [&](const auto* times) { return smallest_spacing(times, doubles(ends)); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_classify_spacing(SEXP time, SEXP ends, double step) {
  const Spacing spacing = with_times(
      time, [&](const auto* times) { return classify_spacing(times, doubles(ends), step); });
  return Rcpp::List::create(Rcpp::Named("ties") = to_doubles(spacing.ties),
                            Rcpp::Named("gaps") = to_doubles(spacing.gaps));
}

// For days since 1970: the `month`, counted from year 0, and the `day` of that month.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_civil_dates(SEXP x) {
  return run([&](Runtime& runtime) {
    Rcpp::IntegerVector month = new_integers(Rf_xlength(x));
    Rcpp::IntegerVector day = new_integers(Rf_xlength(x));
    for_each_date(x, runtime,
                  [months = month.begin(), days = day.begin()](Index i, CivilDate date) {
                    months[i] = 12 * date.year + date.month - 1;
                    days[i] = date.day;
                  });
    return Rcpp::List::create(Rcpp::Named("month") = month, Rcpp::Named("day") = day);
  });
}

// The entry of `table`, which has 31 for each month, for each of the days since 1970.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_look_up_dates(SEXP x, SEXP table) {
  return run([&](Runtime& runtime) {
    const Span<int> entries = integers(table);
    require_intact(entries.size() == Index{12} * 31);
    Rcpp::IntegerVector result = new_integers(Rf_xlength(x));
    for_each_date(x, runtime, [entries, out = result.begin()](Index i, CivilDate date) {
      out[i] = entries[31 * (date.month - 1) + date.day - 1];
    });
    return result;
  });
}

// Whether no time has a fraction. None may be missing.
// [[Rcpp::export(rng = false)]]
bool cpp_all_whole(SEXP time) {
  return with_times(time, [n = Rf_xlength(time)](const auto* times) {
    return std::all_of(times, times + n, [](double t) {
      return std::abs(t) < 1e15 && t == static_cast<double>(static_cast<Index>(t));
    });
  });
}

// Days since 1970, for months counted from year 0.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_first_of_month(const Rcpp::NumericVector& months) {
  return numbers_or_missing(months.size(), [month = months.begin()](Index i) {
    return month[i] >= 0 && month[i] < 1e12
               ? static_cast<double>(first_of_month(static_cast<Index>(month[i])))
               : NAN;
  });
}

// Days since 1970, or NA where the parts are no date.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_days_from_civil(const Rcpp::NumericVector& year,
                                        const Rcpp::NumericVector& month,
                                        const Rcpp::NumericVector& day) {
  require_intact(month.size() == year.size() && day.size() == year.size());
  return numbers_or_missing(year.size(),
                            [y = year.begin(), m = month.begin(), d = day.begin()](Index i) {
                              return days_from_civil(y[i], m[i], d[i]);
                            });
}

// The same for numbers such as 20240131.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_days_from_number(SEXP x) {
  return with_times(x, [n = Rf_xlength(x)](const auto* numbers) {
    return numbers_or_missing(n, [numbers](Index i) {
      const auto number = static_cast<double>(numbers[i]);
      const int months = number >= 0 && number < 1e8 ? static_cast<int>(number) / 100 : 0;
      const int year = months / 100;
      return days_from_civil(year, months % 100, number - 100 * months);
    });
  });
}

// The `seconds` since 1970, NA where unreadable, and whether any text has a `day` or a `clock`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_read_iso(SEXP text) {
  return run([&](Runtime& runtime) {
    const SEXP* strings = STRING_PTR_RO(text);
    const Index n = Rf_xlength(text);
    bool any_day = false;
    bool any_clock = false;
    Index first_month = -1;
    std::vector<double> offsets;
    Rcpp::NumericVector seconds = numbers_or_missing(n, [&](Index i) {
      if (i + 16 < n) __builtin_prefetch(strings[i + 16]);
      if (i % kGrain == 0) runtime.checkpoint();
      const IsoTime time(CHAR(strings[i]));
      any_day = any_day || time.has_day;
      any_clock = any_clock || time.has_clock;
      if (!time.has_day && first_month < 0) first_month = i;
      if (time.offset != 0 && !std::isnan(time.seconds)) {
        offsets.resize(n);
        offsets[i] = time.offset;
      }
      return time.seconds;
    });
    // Among dates, a month alone is no time.
    if (any_day && first_month >= 0) seconds[first_month] = NA_REAL;
    return Rcpp::List::create(Rcpp::Named("seconds") = seconds, Rcpp::Named("day") = any_day,
                              Rcpp::Named("clock") = any_clock,
                              Rcpp::Named("offsets") = to_doubles(offsets));
  });
}
