// The columns of large results, each written in one pass.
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

// The `positions` (from 1) of the first `most` observations of each sequence `at`, and their
// `ends` and `breaks`. Only what is taken is checked, so that a loop over the sequences takes
// linear time.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_locate_sequences(SEXP x, SEXP at, double most) {
  return run([&](Runtime& runtime) {
    const Span<double> limits = doubles(field(x, "ends"));
    const auto total = static_cast<double>(Rf_xlength(field(x, "codes")));
    const Span<int> chosen = indices(at, limits.size());
    const auto first = [&](Index s) { return chosen[s] > 1 ? limits[chosen[s] - 2] : 0; };
    Rcpp::NumericVector ends = new_doubles(chosen.size());
    double taken = 0;
    for (Index s = 0; s < chosen.size(); ++s) {
      const double last = limits[chosen[s] - 1];
      require_intact(first(s) >= 0 && first(s) <= last && last <= total);
      ends[s] = taken += std::floor(std::min(last - first(s), most));
    }
    runtime.require_memory(12 * taken, "These sequences");
    Rcpp::NumericVector positions = new_doubles(static_cast<Index>(taken));
    const Span<double> all_breaks = doubles(field(x, "breaks"));
    std::vector<double> breaks;
    for (Index s = 0, begin = 0; s < chosen.size(); begin = static_cast<Index>(ends[s++])) {
      std::iota(positions.begin() + begin, positions.begin() + static_cast<Index>(ends[s]),
                first(s) + 1);
      const double shift = static_cast<double>(begin) - first(s);
      for (const double* next = std::upper_bound(all_breaks.begin(), all_breaks.end(), first(s));
           next != all_breaks.end() && *next + shift < ends[s]; ++next) {
        breaks.push_back(*next + shift);
      }
    }
    return Rcpp::List::create(Rcpp::Named("positions") = positions, Rcpp::Named("ends") = ends,
                              Rcpp::Named("breaks") = to_doubles(breaks));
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
