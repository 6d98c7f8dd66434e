#include "glue.h"

// R's header for this needs its types first.
#include <R_ext/Lapack.h>

using namespace fastmarkov;
using namespace glue;

namespace {

// The eigenvalue of a `rank` (from 1, ascending) by LAPACK's bisection, or NaN if that fails.
double ranked_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside,
                         int rank) {
  const auto n = static_cast<int>(diagonal.size());
  const double unused = 0;
  Buffer<double> values(n);
  Buffer<double> work(4 * diagonal.size());
  Buffer<int> blocks(n);
  Buffer<int> splits(n);
  Buffer<int> places(3 * diagonal.size());
  std::array<int, 3> outcome{};
  auto& [found, block_count, info] = outcome;
  F77_CALL(dstebz)
  ("I", "E", &n, &unused, &unused, &rank, &rank, &unused, diagonal.data(), beside.data(), &found,
   &block_count, values.data(), blocks.data(), splits.data(), work.data(), places.data(),
   &info FCONE FCONE);
  return info == 0 && found == 1 ? values[0] : NAN;
}

}  // namespace

// The eigenvalues of a symmetric matrix at `ranks`, or NULL unless it is tridiagonal. Each takes
// linear time, however crowded they are.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_tridiagonal_eigenvalues(SEXP x, SEXP ranks) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Rows rows = as_unchecked_rows(x);
    std::vector<double> diagonal(rows.count);
    std::vector<double> beside(rows.count);
    for (int i = 0; i < rows.count; ++i) {
      if (rows.degree(i) > 0 && rows.to[rows.start[i + 1] - 1] > i + 1) return R_NilValue;
      diagonal[i] = rows.at(i, i);
      beside[i] = rows.at(i, i + 1);
    }
    std::vector<double> values;
    for (const int rank : indices(ranks, rows.count)) {
      values.push_back(
          runtime.abandonable([=] { return ranked_eigenvalue(diagonal, beside, rank); }));
      runtime.checkpoint();
      if (std::isnan(values.back())) return R_NilValue;
    }
    return to_doubles(values);
  });
}
