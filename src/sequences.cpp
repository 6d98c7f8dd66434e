#include "core/arrange.h"
#include "core/close_ranks.h"
#include "core/encode.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// asplit() and tapply() give arrays with one side, which are vectors too.
bool is_flat(SEXP x) { return Rf_length(Rf_getAttrib(x, R_DimSymbol)) <= 1; }

// Whether `item` is a vector with the type and any levels of `model`.
bool is_like(SEXP item, SEXP model, int type, bool is_object) {
  if (static_cast<int>(TYPEOF(item)) != type || (Rf_isObject(item) != 0) != is_object) return false;
  if (!is_flat(item)) return false;
  return !is_object ||
         (Rf_isFactor(item) && R_compute_identical(Rf_getAttrib(item, R_LevelsSymbol),
                                                   Rf_getAttrib(model, R_LevelsSymbol), 16));
}

}  // namespace

// Codes for a list of vectors, or for the bytes of strings. With `check`, NULL unless every vector
// is like `model`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_encode(SEXP pieces, SEXP model, int levels, bool fractions,
                         const Rcpp::Function& label, bool check = false) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    Storage storage = storage_of(model, levels);
    storage.allow_fractions = fractions;
    storage.are_words = Rf_inherits(model, "integer64") != 0;
    const Index n = Rf_xlength(pieces);
    const bool is_text = TYPEOF(pieces) == STRSXP;
    const int type = TYPEOF(model);
    const bool is_object = Rf_isObject(model) != 0;
    Buffer<const void*> data(n);
    Rcpp::NumericVector ends = new_doubles(n);
    double* end = ends.begin();
    Index total = 0;
    for (Index i = 0; i < n; ++i) {
      if (!is_text && i + 16 < n) __builtin_prefetch(VECTOR_ELT(pieces, i + 16));
      SEXP piece = is_text ? STRING_ELT(pieces, i) : VECTOR_ELT(pieces, i);
      if (check && !is_like(piece, model, type, is_object) && Rf_xlength(piece) > 0)
        return R_NilValue;
      Index size = 0;
      data[i] = data_of(piece, storage, size);
      end[i] = static_cast<double>(total += size);
    }
    Rcpp::IntegerVector codes = new_integers(total);
    Encoder encoder(storage, total, codes.begin(), runtime);
    encoder.read(data, doubles(ends));
    const Labelling labelling = label_values(encoder.dictionaries(), storage, label);
    encoder.relabel(labelling.maps);
    return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("ends") = ends,
                              Rcpp::Named("states") = labelling.states);
  });
}

// For each of `pieces`: 1 for flags, 2 for numbers, 3 for text, and 0 unless it is a plain vector.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_plain_kinds(SEXP pieces) {
  Rcpp::IntegerVector kinds = new_integers(Rf_xlength(pieces));
  for (Index i = 0; i < kinds.size(); ++i) {
    SEXP piece = VECTOR_ELT(pieces, i);
    const int type = TYPEOF(piece);
    const bool is_plain = Rf_isObject(piece) == 0 && is_flat(piece);
    const int kind = type == INTSXP || type == REALSXP ? 2 : type == STRSXP ? 3 : 0;
    kinds[i] = !is_plain ? 0 : type == LGLSXP ? 1 : kind;
  }
  return kinds;
}

// A list of factors as one: all their `levels` in turn, and `codes` that index those. `sizes` has
// each one's number of levels. NULL unless all are factors.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_stack_factors(SEXP pieces) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Index n = Rf_xlength(pieces);
    Buffer<SEXP> own_levels(n);
    Rcpp::NumericVector ends = new_doubles(n);
    Index total = 0;
    Index level_count = 0;
    for (Index i = 0; i < n; ++i) {
      SEXP piece = VECTOR_ELT(pieces, i);
      own_levels[i] = Rf_getAttrib(piece, R_LevelsSymbol);
      if (!Rf_isFactor(piece) || !is_flat(piece)) return R_NilValue;
      require_intact(TYPEOF(own_levels[i]) == STRSXP);
      ends[i] = static_cast<double>(total += Rf_xlength(piece));
      level_count += Rf_xlength(own_levels[i]);
    }
    if (level_count > INT_MAX) throw fastmarkov_error("`x` has over 2^31 - 1 levels in all.");
    const Rcpp::RObject levels(allocate(STRSXP, level_count));
    Rcpp::IntegerVector sizes = new_integers(n);
    Rcpp::IntegerVector codes = new_integers(total);
    int* out = codes.begin();
    int before = 0;
    for (Index i = 0; i < n; ++i) {
      const int size = sizes[i] = Rf_length(own_levels[i]);
      for (const int code : integers(VECTOR_ELT(pieces, i))) {
        require_intact(code == NA_INTEGER || (code >= 1 && code <= size));
        *out++ = code == NA_INTEGER ? code : before + code;
      }
      for (int j = 0; j < size; ++j) SET_STRING_ELT(levels, before++, STRING_ELT(own_levels[i], j));
      if (i % 1024 == 0) runtime.checkpoint();
    }
    return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("ends") = ends,
                              Rcpp::Named("levels") = levels, Rcpp::Named("sizes") = sizes);
  });
}

// The rows in order of id, and where each id's rows end. NULL if the ids are spread too thinly
// to be counted directly, or one is missing.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_group_rows(SEXP id) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Span<int> ids = integers(id);
    int low = INT_MAX;
    int high = INT_MIN;
    for (const int value : ids) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    const Index range = Index{high} - low + 1;
    if (ids.empty() || low == NA_INTEGER || range > ids.size() + 1024) return R_NilValue;
    Rcpp::IntegerVector rows = new_integers(ids.size());
    std::vector<int> ends = group_rows(ids, low, range, rows.begin(), runtime);
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
    return Rcpp::List::create(Rcpp::Named("rows") = rows, Rcpp::Named("ends") = to_doubles(ends));
  });
}

// Sorts `rows`, which the caller alone holds, in place. Returns the times in that order.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_sort_by_time(SEXP time, SEXP rows, SEXP ends) {
  return run([&](Runtime& runtime) {
    Rcpp::RObject sorted(allocate(TYPEOF(time), Rf_xlength(rows)));
    if (TYPEOF(time) == REALSXP) {
      sort_by_time(doubles(time).data, doubles(ends), INTEGER(rows), REAL(sorted), runtime);
    } else {
      sort_by_time(integers(time).data, doubles(ends), INTEGER(rows), INTEGER(sorted), runtime);
    }
    return sorted;
  });
}

// codes[rows], on threads, since it is all cache misses.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_gather(SEXP codes, SEXP rows) {
  return run([&](Runtime& runtime) {
    const Span<int> from = integers(codes);
    const Span<int> places = indices(rows, from.size());
    Rcpp::IntegerVector result = new_integers(places.size());
    int* out = result.begin();
    runtime.parallel_ranges(places.size(), kGrain, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) out[i] = from[places[i] - 1];
    });
    return result;
  });
}

// The distinct `states` among numbers with no NA, ascending, and each one's `place` among them.
// With `words`, the doubles hold the bits of 64-bit integers.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rank_numbers(SEXP x, bool words = false) {
  return run([&](Runtime& runtime) {
    const Rcpp::NumericVector numbers(x);
    const Span<double> values = doubles(numbers);
    Buffer<Stamp> stamps(values.size());
    for (int i = 0; i < values.size(); ++i)
      stamps[i] = {words ? bits_of(values[i]) ^ kMissingWord : sort_key(values[i]), i};
    Buffer<Stamp> scratch;
    sort_in_place(stamps.data(), length(stamps), scratch, runtime);
    Rcpp::IntegerVector place = new_integers(values.size());
    int* places = place.begin();
    Buffer<double> distinct;
    for (Index i = 0; i < length(stamps); ++i) {
      if (i == 0 || stamps[i].key != stamps[i - 1].key) distinct.push_back(values[stamps[i].row]);
      places[stamps[i].row] = static_cast<int>(distinct.size());
    }
    return Rcpp::List::create(
        Rcpp::Named("states") = Rcpp::RObject(Rf_coerceVector(to_doubles(distinct), TYPEOF(x))),
        Rcpp::Named("place") = place);
  });
}

// The same `states`, and `codes`, for numbers from `low` to `high`. NULL unless all are whole
// steps from `low`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rank_close_numbers(SEXP x, double low, double high) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    Rcpp::IntegerVector codes = new_integers(Rf_xlength(x));
    const auto rank = [&](auto numbers) {
      return rank_close_numbers(numbers, low, static_cast<Index>(high - low) + 1, codes.begin(),
                                runtime);
    };
    const Rcpp::RObject states = TYPEOF(x) == REALSXP
                                     ? Rcpp::RObject(to_doubles(rank(doubles(x))))
                                     : Rcpp::RObject(to_integers(rank(integers(x))));
    if (Rf_xlength(states) == 0) return R_NilValue;
    return Rcpp::List::create(Rcpp::Named("states") = states, Rcpp::Named("codes") = codes);
  });
}
