#include <numeric>

#include "core/dense_rows.h"
#include "core/entries.h"
#include "core/sparse_product.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// Rows from a builder, which knows their `start` and can `write` their entries.
template <class Builder>
Rcpp::RObject pack_built(Builder&& builder) {
  const Buffer<int>& start = builder.start();
  const NewRows rows(length(start) - 1, start.back());
  std::copy(start.begin(), start.end(), rows.start);
  builder.write(rows.to, rows.value);
  return rows.list;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_dense_to_rows(SEXP dense, int rows, int columns) {
  return run([&](Runtime& runtime) {
    return pack_built(DenseRows(doubles(dense).data, rows, columns, runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rows_to_dense(SEXP x, int columns) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, columns, &runtime);
    runtime.require_memory(
        8.0 * rows.count * columns,
        "A dense matrix of " + number_text(rows.count) + " by " + number_text(columns));
    Rcpp::NumericVector dense = new_doubles(Index{rows.count} * columns);
    double* out = dense.begin();
    if (rows.entries() < dense.size()) std::fill_n(out, dense.size(), 0.0);
    // Bands are tall enough that no two threads write to one cache line.
    runtime.parallel_ranges(
        rows.count, std::max<Index>(64, rows.grain()),
        [&](Index first, Index last, int) {
          for (Index i = first; i < last; ++i) {
            for (int e = rows.start[i]; e < rows.start[i + 1]; ++e)
              out[i + Index{rows.to[e]} * rows.count] = rows.value[e];
          }
        },
        rows.entries() > kThreadedPass);
    dense.attr("dim") = Rcpp::IntegerVector::create(rows.count, columns);
    return dense;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_transpose(SEXP x, int columns) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_rows(x, columns, &runtime);
    const NewRows result(columns, rows.entries());
    transpose(rows, columns, result.start, result.to, result.value, runtime);
    return result.list;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_sums(SEXP x) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_unchecked_rows(x);
    Rcpp::NumericVector sums = new_doubles(rows.count);
    for_each_row(rows, runtime, [&rows, out = sums.begin()](int i) { out[i] = row_sum(rows, i); });
    return sums;
  });
}

// Each row's values over their sum.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_row_shares(SEXP x) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_unchecked_rows(x);
    Rcpp::NumericVector shares = new_doubles(rows.entries());
    for_each_row(rows, runtime,
                 [&rows, out = shares.begin()](int i) { write_shares(rows, i, out); });
    return shares;
  });
}

// `ends` holds every entry's row and then every entry's column, from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_rows_from_entries(SEXP ends, SEXP value, int rows, int columns) {
  return run([&](Runtime& runtime) {
    const Index n = Rf_xlength(value);
    require_few_entries(static_cast<double>(n));
    require_intact(Rf_xlength(ends) == 2 * n);
    Buffer<int> places(2 * n);
    const auto read = [&](const auto* index) {
      runtime.parallel_ranges(2 * n, kGrain, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
          require_intact(index[i] >= 1 && index[i] <= (i < n ? rows : columns));
          places[i] = static_cast<int>(index[i]);
        }
      });
    };
    TYPEOF(ends) == REALSXP ? read(doubles(ends).data) : read(integers(ends).data);
    return pack_built(
        EntryRows({places.data(), n}, {places.data() + n, n}, doubles(value), rows, runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_sparse_product(SEXP a, SEXP b, int columns, bool stochastic = false) {
  return run([&](Runtime& runtime) {
    const Rows right = as_rows(b, columns, &runtime);
    return pack_built(
        SparseProduct(as_rows(a, right.count, &runtime), right, columns, stochastic, runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_row_degrees(SEXP x) {
  const Rows rows = as_unchecked_rows(x);
  Rcpp::IntegerVector degrees = new_integers(rows.count);
  std::transform(rows.start + 1, rows.start + rows.count + 1, rows.start, degrees.begin(),
                 std::minus<>());
  return degrees;
}

// Those of each of a list of matrices, from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_empty_rows(const Rcpp::List& parts) {
  Rcpp::List result(parts.size());
  std::vector<int> empty;
  for (R_xlen_t p = 0; p < parts.size(); ++p, empty.clear()) {
    const Rows rows = as_unchecked_rows(VECTOR_ELT(parts, p));
    for (int i = 0; i < rows.count; ++i) {
      if (rows.degree(i) == 0) empty.push_back(i);
    }
    SET_VECTOR_ELT(result, p, to_integers(empty, 1));
  }
  return result;
}
