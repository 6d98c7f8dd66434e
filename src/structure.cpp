#include "core/balance.h"
#include "core/classes.h"
#include "core/propagate.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_classes(SEXP x, bool with_periods) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, &runtime);
    const Classes classes(graph.rows, runtime);
    const int hub = graph.has_hub() ? graph.nodes() : -1;
    return Rcpp::List::create(
        Rcpp::Named("class") = to_integers(classes.of, 1),
        Rcpp::Named("closed") = Rcpp::LogicalVector(classes.closed.begin(), classes.closed.end()),
        Rcpp::Named("period") =
            to_integers(with_periods ? classes.periods(hub) : std::vector<int>()));
  });
}

// The fewest moves from `sources` to each node, or -1, never leaving a node flagged in `stop`.
// With `backward`, the fewest moves from each node to `sources`, never through one.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_distances(SEXP x, SEXP sources, SEXP stop, bool backward) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_model(x, &runtime).rows;
    const Span<int> flags = integers(stop);
    const OwnedRows reverse = backward ? transposed(rows, rows.count, runtime) : OwnedRows();
    Buffer<int> depth(rows.count, -1);
    const auto stops = [&](int node) { return node < flags.size() && flags[node] != 0; };
    search(
        backward ? reverse.view() : rows, from_zero(sources, rows.count), depth,
        [&](int node) { return !stops(node) || (backward && depth[node] == 0); }, runtime);
    for (int node = 0; backward && node < rows.count; ++node) {
      if (stops(node) && depth[node] > 0) depth[node] = -1;
    }
    return to_integers(depth);
  });
}

// The mass in each of `columns` groups of nodes (`column_of`, 0 for none) at ascending `times`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_propagate(SEXP graphs, SEXP phase, SEXP start, SEXP times, SEXP column_of,
                            int columns, SEXP removed) {
  return run([&](Runtime& runtime) {
    const Span<double> when = doubles(times);
    const double last = when[when.size() - 1];
    const Schedule schedule = as_schedule(graphs, phase, static_cast<Index>(last) + 1, &runtime);
    const int nodes = schedule.models[0].nodes();
    const Span<int> column = integers(column_of);
    require_intact(
        doubles(start).size() == nodes && column.size() == nodes &&
        std::all_of(column.begin(), column.end(), [=](int c) { return c >= 0 && c <= columns; }));
    runtime.require_memory(16.0 * static_cast<double>(when.size()) * columns,
                           "A probability for each state and step");
    Rcpp::NumericMatrix result(static_cast<int>(when.size()), columns);
    Propagation propagation(schedule, doubles(start), runtime);
    const Span<int> dropped = indices(removed, nodes);
    runtime.expect(last);
    int unknown = -1;
    for (Index t = 0; t < when.size() && unknown < 0; ++t) {
      unknown = propagation.advance_to(static_cast<Index>(when[t]), dropped);
      for (int i = 0; i < nodes; ++i) {
        if (column[i] > 0) result[t + (column[i] - 1) * when.size()] += propagation.mass()[i];
      }
    }
    return Rcpp::List::create(Rcpp::Named("mass") = result, Rcpp::Named("unknown") = unknown + 1,
                              Rcpp::Named("time") = static_cast<double>(propagation.time()));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_finite_reward(SEXP x, SEXP reward, double steps, double discount) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, &runtime);
    require_intact(doubles(reward).size() == graph.nodes());
    return to_doubles(
        finite_reward(graph, doubles(reward), static_cast<Index>(steps), discount, runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_has_detailed_balance(SEXP x, double tolerance) {
  return run([&](Runtime& runtime) {
    return Rf_ScalarLogical(
        has_detailed_balance(as_model(x, &runtime).rows, tolerance, runtime) ? 1 : 0);
  });
}

// P x
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_step_back(SEXP x, SEXP values) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, nullptr);
    Buffer<double> padded(doubles(values).begin(), doubles(values).end());
    padded.resize(graph.rows.count);
    Rcpp::NumericVector result = new_doubles(graph.nodes());
    Stepper(graph.rows, graph.has_hub(), runtime).backward(padded.data(), result.begin());
    return result;
  });
}
