#include "core/cycle.h"
#include "core/cycle_product.h"
#include "core/passage.h"
#include "core/removal.h"
#include "core/roots.h"
#include "core/stationary.h"
#include "fast_blas.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

// Doubles, with an `exponent` attribute (of 2^512) if `wide` asks to keep the whole range.
Rcpp::NumericVector pack_wide(const Buffer<Wide>& values, bool wide) {
  if (!wide) return to_doubles(values);
  Rcpp::NumericVector mantissa = new_doubles(length(values));
  Rcpp::NumericVector exponent = new_doubles(length(values));
  for (Index i = 0; i < length(values); ++i) {
    mantissa[i] = values[i].mantissa;
    exponent[i] = values[i].is_zero() ? 0 : static_cast<double>(values[i].exponent);
  }
  mantissa.attr("exponent") = exponent;
  return mantissa;
}

Rcpp::NumericVector as_square(Span<double> values, int n) {
  Rcpp::NumericVector result = to_doubles(values);
  result.attr("dim") = Rcpp::IntegerVector::create(n, n);
  return result;
}

Index filled_rows(const Rows& rows) {
  Index count = 0;
  for (int i = 0; i < rows.count; ++i) count += rows.degree(i) > 0 ? 1 : 0;
  return count;
}

// Solves for the columns of `sources`, given by rows, in batches that bound the memory used.
Rcpp::NumericVector solve_columns(Solver& solver, Index n, Side side, const Rows& sources,
                                  bool wide) {
  const Index width = side == Side::kLeft ? 1 : std::clamp<Index>((Index{1} << 21) / n, 1, 512);
  Rcpp::NumericVector result = new_doubles(wide ? 0 : n * sources.count);
  Buffer<Wide> batch;
  for (Index first = 0; first < sources.count; first += width) {
    const Index count = std::min(width, sources.count - first);
    batch.assign(n * count, Wide());
    const Block<Wide> x = as_block(batch, n, count);
    for (Index c = 0; c < count; ++c) {
      for (int e = sources.start[first + c]; e < sources.start[first + c + 1]; ++e) {
        x[sources.to[e]][c] = sources.value[e];
      }
    }
    solver.solve(side, x);
    if (wide) return pack_wide(batch, true);
    double* out = result.begin() + first * n;
    for (Index i = 0; i < n; ++i) {
      for (Index c = 0; c < count; ++c) out[i + c * n] = static_cast<double>(x[i][c]);
    }
  }
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_stationary(SEXP x, bool wide) {
  return run([&](Runtime& runtime) {
    Engine engine(runtime, fast_blas);
    const Model graph = as_model(x, &runtime);
    engine.may_iterate = Rf_isNull(field(x, "eliminate"));
    const Classes classes(graph.rows, runtime);
    const StationaryLaws laws = stationary_laws(graph, classes, wide, engine);
    return Rcpp::List::create(
        Rcpp::Named("mass") = pack_wide(laws.mass, wide),
        Rcpp::Named("class") = to_integers(classes.of, 1),
        Rcpp::Named("closed") = Rcpp::LogicalVector(classes.closed.begin(), classes.closed.end()),
        Rcpp::Named("error_bound") = laws.error_bound);
  });
}

// Solves on `nodes` for each row of `right` and of `left`, and finds the diagonal of the
// fundamental matrix at `diagonal`, all from one factorisation. Columns are places in `nodes`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_solve(SEXP x, SEXP nodes, SEXP leak, SEXP right, SEXP left, SEXP diagonal,
                        bool wide) {
  return run([&](Runtime& runtime) {
    Engine engine(runtime, fast_blas);
    const Model graph = as_model(x, &runtime);
    engine.may_iterate = Rf_isNull(field(x, "eliminate"));
    const Span<double> leaks = doubles(leak);
    const System system(graph.rows, from_zero(nodes, graph.rows.count),
                        {leaks.begin(), leaks.end()});
    const int n = system.size();
    const Rows rights = Rf_isNull(right) ? Rows() : as_rows(right, n, &runtime);
    const Rows lefts = Rf_isNull(left) ? Rows() : as_rows(left, n, &runtime);
    const std::vector<int> places = from_zero(diagonal, n);
    runtime.require_memory(16.0 * n * (rights.count + lefts.count), "The answer");
    Solver solver(system, filled_rows(rights) + filled_rows(lefts) + length(places), engine);
    const Rcpp::NumericVector values = solve_columns(solver, n, Side::kRight, rights, wide);
    const Rcpp::NumericVector visits = solve_columns(solver, n, Side::kLeft, lefts, wide);
    const Rcpp::NumericVector own = pack_wide(own_visits(solver, n, places, runtime), wide);
    return Rcpp::List::create(Rcpp::Named("right") = values, Rcpp::Named("left") = visits,
                              Rcpp::Named("diagonal") = own,
                              Rcpp::Named("error_bound") = solver.error_bound());
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_passage_times(SEXP x, bool last_is_sink) {
  return run([&](Runtime& runtime) {
    Engine engine(runtime, fast_blas);
    const Rows rows = as_model(x, &runtime).rows;
    runtime.require_memory(44.0 * rows.count * rows.count, "All passage times");
    Rcpp::NumericVector times = new_doubles(Index{rows.count} * rows.count);
    times.attr("kemeny") = passage_times(rows, times.begin(), engine);
    if (last_is_sink) mark_avoidable(rows, times.begin(), runtime);
    times.attr("dim") = Rcpp::IntegerVector::create(rows.count, rows.count);
    return times;
  });
}

// With `stochastic`, rows are rescaled to sum to one, or their rounding would double with every
// squaring.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_product(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b,
                          bool stochastic = false) {
  return run([&](Runtime& runtime) {
    require_intact(a.ncol() == b.nrow());
    Rcpp::NumericVector product = new_doubles(Index{a.nrow()} * b.ncol());
    std::fill(product.begin(), product.end(), 0.0);
    // R's column-major matrices are the row-major views of their transposes.
    const Block<double> c{product.begin(), b.ncol(), a.nrow(), a.nrow()};
    Engine(runtime, fast_blas)
        .multiply_add<double>(c, {REAL(b), b.ncol(), b.nrow(), b.nrow()},
                              {REAL(a), a.ncol(), a.nrow(), a.nrow()});
    if (stochastic) normalise_columns(c);
    product.attr("dim") = Rcpp::IntegerVector::create(a.nrow(), b.ncol());
    return product;
  });
}

// NULL if the series is slow.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_binomial_power(const Rcpp::NumericMatrix& x, double power) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    Engine engine(runtime, fast_blas);
    const int n = x.nrow();
    require_intact(x.ncol() == n);
    const Eigen::ArrayXXd result =
        binomial_power(Eigen::Map<const Eigen::ArrayXXd>(REAL(x), n, n), power, engine);
    if (result.size() == 0) return R_NilValue;
    return as_square(Span<double>(result.data(), result.size()), n);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_nearest_distributions(const Rcpp::NumericMatrix& x, SEXP allowed) {
  return run([&](Runtime& runtime) {
    require_intact(x.ncol() == x.nrow() && Rf_xlength(allowed) == x.size());
    Rcpp::NumericVector result = as_square(doubles(x), x.nrow());
    to_nearest_distributions(result.begin(), integers(allowed).data, x.nrow(), runtime);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_looks_tangled(SEXP x) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_model(x, &runtime).rows;
    return Rf_ScalarLogical(looks_tangled(System(rows, dense_plan(rows.count).order), runtime) ? 1
                                                                                               : 0);
  });
}

// [[Rcpp::export(rng = false)]]
bool cpp_has_fast_blas() { return fast_blas() != nullptr; }

// The long run after each step of the cycle `phase`, a row each, with its `error_bound`; or NULL if
// stepping proves none.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_cycle_laws(SEXP graphs, SEXP phase, SEXP column_of, int columns) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Schedule schedule = as_schedule(graphs, phase, 1, &runtime);
    const Span<int> column = indices(column_of, columns);
    require_intact(!schedule.phase.empty() && column.size() == schedule.models[0].nodes());
    const Index cells = schedule.phase.size() * columns;
    runtime.require_memory(8 * static_cast<double>(cells), "A whole cycle");
    Rcpp::NumericVector laws = new_doubles(cells);
    const std::optional<double> bound =
        CycleMethod(schedule, column, runtime).run(laws.begin(), columns);
    if (!bound) return R_NilValue;
    laws.attr("dim") = Rcpp::IntegerVector::create(schedule.phase.size(), columns);
    laws.attr("error_bound") = *bound;
    return laws;
  });
}

// See CycleProduct. The result is transposed, or NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_cycle_product(SEXP graphs, SEXP phase) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const Schedule schedule = as_schedule(graphs, phase, 1, &runtime);
    require_intact(!schedule.phase.empty());
    const int n = schedule.models[0].nodes();
    runtime.require_memory(60.0 * n * n, "A whole cycle");
    Engine engine(runtime, fast_blas);
    const Buffer<double> product = CycleProduct(schedule, engine).run();
    if (product.empty()) return R_NilValue;
    return as_square(product, n);
  });
}

// See chances_by_way_of(), whose bound is the attribute `error_bound`. NULL if it proves none.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_chances_by_way_of(SEXP rows, SEXP state, SEXP chance, SEXP visits, SEXP start,
                                    SEXP states) {
  return run([&](Runtime& runtime) -> Rcpp::RObject {
    const auto nodes = static_cast<int>(Rf_xlength(state));
    const Passage passage{as_rows(rows, nodes, &runtime), integers(state), doubles(chance),
                          doubles(visits), doubles(start)};
    require_intact(passage.rows.count == nodes && passage.chance.size() == nodes &&
                   passage.visits.size() == nodes && passage.start.size() == nodes &&
                   Rf_xlength(states) > 0);
    Rcpp::NumericVector chances = new_doubles(Rf_xlength(states));
    const std::optional<double> bound =
        chances_by_way_of(passage, integers(states), chances.begin(), runtime);
    if (!bound) return R_NilValue;
    chances.attr("error_bound") = *bound;
    return chances;
  });
}
