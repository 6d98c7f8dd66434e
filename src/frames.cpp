// The columns of large results, each written in one pass.
#include "core/duplicates.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// Calls visit(sequence, begin, end) for each sequence, on threads.
template <class Visit>
void for_each_sequence(const Sequences& sequences, Runtime& runtime, const Visit& visit) {
  runtime.parallel_ranges(sequences.count(), grain_for(sequences.count(), sequences.total()),
                          [&](Index first, Index last, int) {
                            for (Index s = first; s < last; ++s)
                              visit(s, sequences.begin(s), sequences.end(s));
                          });
}

}  // namespace

// For each observation, its place in its sequence or, with `owners`, that sequence's number.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_number_observations(SEXP ends, bool owners) {
  return run([&](Runtime& runtime) {
    const Sequences sequences{nullptr, {}, doubles(ends), {}};
    if (sequences.total() > INT_MAX)
      throw fastmarkov_error("This takes at most 2^31 - 1 observations.");
    Rcpp::IntegerVector numbers = new_integers(sequences.total());
    for_each_sequence(sequences, runtime,
                      [&, out = numbers.begin()](Index s, Index begin, Index end) {
                        for (Index i = begin; i < end; ++i)
                          out[i] = static_cast<int>(owners ? s : i - begin) + 1;
                      });
    return numbers;
  });
}

// The `codes`, bare `time`, `ends` and `breaks` of the first `most` observations of each sequence
// `at`. Only what is taken is checked, so that a loop over the sequences takes linear time.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_take_sequences(SEXP x, SEXP at, double most) {
  return run([&](Runtime& runtime) {
    const Span<double> limits = doubles(field(x, "ends"));
    const Span<int> codes = integers(field(x, "codes"));
    const Span<int> chosen = indices(at, limits.size());
    const auto first = [&](Index s) { return chosen[s] > 1 ? limits[chosen[s] - 2] : 0; };
    const Span<double> all_breaks = doubles(field(x, "breaks"));
    std::vector<double> breaks;
    Rcpp::NumericVector ends = new_doubles(chosen.size());
    double* end = ends.begin();
    const auto longest = static_cast<Index>(std::min(most, static_cast<double>(codes.size())));
    for (Index s = 0, total = 0; s < chosen.size(); ++s) {
      const double last = limits[chosen[s] - 1];
      require_intact(first(s) >= 0 && first(s) <= last &&
                     last <= static_cast<double>(codes.size()));
      const double shift = static_cast<double>(total) - first(s);
      total += std::min(static_cast<Index>(last - first(s)), longest);
      end[s] = static_cast<double>(total);
      for (const double* next = std::upper_bound(all_breaks.begin(), all_breaks.end(), first(s));
           next != all_breaks.end() && *next + shift < end[s]; ++next) {
        breaks.push_back(*next + shift);
      }
    }
    const Sequences taken{nullptr, {}, doubles(ends), {}};
    runtime.require_memory(12 * static_cast<double>(taken.total()), "These sequences");
    const auto copy = [&](auto from, auto* to) {
      require_intact(from.size() == codes.size());
      for_each_sequence(taken, runtime, [&](Index s, Index begin, Index stop) {
        std::copy_n(from.data + static_cast<Index>(first(s)), stop - begin, to + begin);
      });
    };
    const auto take = [&](SEXP column) {
      if (Rf_isNull(column)) return Rcpp::RObject();
      const bool real = TYPEOF(column) == REALSXP;
      Rcpp::RObject result(allocate(real ? REALSXP : INTSXP, taken.total()));
      real ? copy(doubles(column), REAL(result)) : copy(integers(column), INTEGER(result));
      return result;
    };
    return Rcpp::List::create(Rcpp::Named("codes") = take(field(x, "codes")),
                              Rcpp::Named("time") = take(field(x, "time")),
                              Rcpp::Named("ends") = ends,
                              Rcpp::Named("breaks") = to_doubles(breaks));
  });
}

// Whether each sequence equals an earlier one, or with `from_last` a later one. With `only_one`,
// the number of the first that does, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_duplicated_sequences(SEXP x, bool from_last, bool only_one) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Sequences sequences = as_sequences(x);
    const Index n = sequences.count();
    Rcpp::RObject flags(allocate(LGLSXP, only_one ? 0 : n));
    int* flag = LOGICAL(flags);
    SeenSequences seen(sequences);
    for (Index i = 0; i < n; ++i) {
      const Index s = from_last ? n - 1 - i : i;
      const bool repeats = seen.was_seen(s);
      if (only_one && repeats) return Rf_ScalarInteger(static_cast<int>(s + 1));
      if (!only_one) flag[s] = repeats ? 1 : 0;
      if (i % 1024 == 0) runtime.checkpoint();
    }
    return only_one ? Rcpp::RObject(Rf_ScalarInteger(0)) : flags;
  });
}

// A vector for each sequence, with the attributes of `model`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_split_sequences(SEXP x, SEXP model) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    Rcpp::RObject pieces(allocate(VECSXP, sequences.count()));
    for (Index s = 0; s < sequences.count(); ++s) {
      SEXP piece =
          SET_VECTOR_ELT(pieces, s, allocate(INTSXP, sequences.end(s) - sequences.begin(s)));
      std::copy_n(static_cast<const int*>(sequences.data) + sequences.begin(s), Rf_xlength(piece),
                  INTEGER(piece));
      SHALLOW_DUPLICATE_ATTRIB(piece, model);
      if (s % kGrain == 0) runtime.checkpoint();
    }
    return pieces;
  });
}

// The labels of the sequences as a matrix of `width` columns, padded with NA.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_label_matrix(SEXP x, int width) {
  return run([&](Runtime& runtime) {
    const Sequences sequences = as_sequences(x);
    const int* codes = static_cast<const int*>(sequences.data);
    const SEXP* labels = STRING_PTR_RO(field(x, "states"));
    const Index n = sequences.count();
    Rcpp::RObject result(allocate(STRSXP, n * width));
    SEXP cells = result;
    for (Index column = 0; column < width; ++column) {
      for (Index s = 0; s < n; ++s) {
        const Index i = sequences.begin(s) + column;
        const int code = i < sequences.end(s) ? codes[i] : kMissingInt;
        require_intact(code == kMissingInt || (code >= 1 && code <= sequences.storage.levels));
        SET_STRING_ELT(cells, column * n + s, code == kMissingInt ? NA_STRING : labels[code - 1]);
      }
      if (n > 64 || column % 4096 == 0) runtime.checkpoint();
    }
    result.attr("dim") = Rcpp::IntegerVector::create(static_cast<int>(n), width);
    return result;
  });
}

// The columns of a matrix with `width` of them, as a list, at the `rows` given (from 1) or at all.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_columns(SEXP x, int width, bool by_row, SEXP rows) {
  return run([&](Runtime& runtime) {
    const Span<double> values = doubles(x);
    const Index height = values.size() / width;
    const Span<int> taken = indices(rows, height);
    const Index n = Rf_isNull(rows) ? height : taken.size();
    Rcpp::List columns(width);
    std::vector<double*> out(width);
    for (int j = 0; j < width; ++j) out[j] = REAL(SET_VECTOR_ELT(columns, j, allocate(REALSXP, n)));
    const Index down = by_row ? width : 1;
    const Index across = by_row ? 1 : height;
    runtime.parallel_ranges(
        n, std::max<Index>(64, kGrain / width), [&](Index first, Index last, int) {
          for (int j = 0; j < width; ++j) {
            for (Index i = first; i < last; ++i)
              out[j][i] = values[(taken.empty() ? i : taken[i] - 1) * down + j * across];
          }
        });
    return columns;
  });
}
