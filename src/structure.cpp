#include "core/balance.h"
#include "core/classes.h"
#include "core/propagate.h"
#include "glue.h"

using namespace fastmarkov;
using namespace glue;

namespace {

Rcpp::NumericMatrix new_masses(Index height, int columns, const Runtime& runtime) {
  runtime.require_memory(16.0 * static_cast<double>(height) * columns,
                         "A probability for each state and step");
  require_few_entries(static_cast<double>(height));
  return {static_cast<int>(height), columns};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_classes(SEXP x, bool with_periods) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, &runtime);
    const Classes classes(graph.rows, runtime);
    return Rcpp::List::create(
        Rcpp::Named("class") = to_integers(classes.of, 1),
        Rcpp::Named("closed") = Rcpp::LogicalVector(classes.closed.begin(), classes.closed.end()),
        Rcpp::Named("period") =
            to_integers(with_periods ? classes.periods(graph.nodes()) : std::vector<int>()));
  });
}

// The fewest moves from `sources` to each node, or -1, never leaving a node flagged in `stop`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_distances(SEXP x, SEXP sources, SEXP stop) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_model(x, &runtime).rows;
    const Span<int> flags = integers(stop);
    Buffer<int> depth(rows.count, -1);
    search(
        rows, from_zero(sources, rows.count), depth,
        [&](int node) { return node >= flags.size() || flags[node] == 0; }, runtime);
    return to_integers(depth);
  });
}

// Flags the `targets` and the nodes that lead to one, never through a node flagged in `stop`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_leading_to(SEXP x, SEXP targets, SEXP stop) {
  return run([&](Runtime& runtime) {
    const Rows rows = as_model(x, &runtime).rows;
    const Span<int> flags = integers(stop);
    std::vector<char> marked(integers(targets).begin(), integers(targets).end());
    marked.resize(rows.count);
    mark_leading_to(
        rows, marked, [&](int node) { return node < flags.size() && flags[node] != 0; }, runtime);
    return Rcpp::LogicalVector(marked.begin(), marked.end());
  });
}

// The mass in each of `columns` groups of nodes (`column_of`, 0 for none): for each of the
// ascending `times`, a row for each of `starts`. The starts share `phase`, or each has a stretch of
// it.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_propagate(SEXP graphs, SEXP phase, SEXP starts, SEXP times, SEXP column_of,
                            int columns, SEXP removed) {
  return run([&](Runtime& runtime) {
    const Span<double> when = doubles(times);
    const Index positions = static_cast<Index>(when[when.size() - 1]) + 1;
    const Schedule schedule = as_schedule(graphs, phase, positions, &runtime);
    const int nodes = schedule.models[0].nodes();
    const Rows from = as_rows(starts, nodes, &runtime);
    const Index stretch = schedule.phase.size() / positions == from.count ? positions : 0;
    const Span<int> column = integers(column_of);
    require_intact(column.size() == nodes && std::all_of(column.begin(), column.end(), [=](int c) {
                     return c >= 0 && c <= columns;
                   }));
    const Index height = when.size() * from.count;
    Rcpp::NumericMatrix result = new_masses(height, columns, runtime);
    const Span<int> dropped = indices(removed, nodes);
    // For each start, the unknown row that stopped it and its phase, from 1.
    std::vector<std::pair<int, int>> stops(from.count);
    const auto follow = [&, out = result.begin()](Propagation& propagation, int s) {
      propagation.begin(from, s, s * stretch);
      for (Index t = 0; t < when.size() && stops[s].first == 0; ++t) {
        const int unknown = propagation.advance_to(static_cast<Index>(when[t]), dropped);
        if (unknown >= 0) stops[s] = {unknown + 1, propagation.phase() + 1};
        for (int i = 0; i < nodes; ++i) {
          const double mass = propagation.mass()[i];
          if (mass > 0 && column[i] > 0) out[t * from.count + s + (column[i] - 1) * height] += mass;
        }
      }
    };
    runtime.expect(static_cast<double>(positions) * from.count);
    runtime.parallel_ranges(from.count, std::max(8, from.count / 16),
                            [&](Index first, Index last, int) {
                              Propagation propagation(schedule, runtime);
                              for (Index s = first; s < last; ++s)
                                follow(propagation, static_cast<int>(s));
                            });
    const auto [unknown, at] = *std::max_element(stops.begin(), stops.end());
    return Rcpp::List::create(Rcpp::Named("mass") = result, Rcpp::Named("unknown") = unknown,
                              Rcpp::Named("phase") = at);
  });
}

// The same mass for one graph, found a column at a time. No unknown row may be in the way.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_propagate_back(SEXP x, SEXP starts, SEXP times, SEXP column_of, int columns) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, &runtime);
    const Rows from = as_rows(starts, graph.nodes(), &runtime);
    const Span<double> when = doubles(times);
    const Span<int> column = integers(column_of);
    require_intact(column.size() == graph.nodes());
    Rcpp::NumericMatrix result = new_masses(when.size() * from.count, columns, runtime);
    runtime.expect(when[when.size() - 1] * columns);
    runtime.parallel_for(columns, [&, out = result.begin()](Index c, int) {
      Buffer<double> goal(column.size());
      for (Index i = 0; i < column.size(); ++i) goal[i] = column[i] == c + 1 ? 1 : 0;
      chances_ahead(graph, from, when, std::move(goal), out + c * when.size() * from.count,
                    runtime);
    });
    return result;
  });
}

// The `total` from each node, and whether it has `settled`.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_finite_reward(SEXP graphs, SEXP phase, SEXP reward, double steps,
                                double discount) {
  return run([&](Runtime& runtime) {
    const auto last = static_cast<Index>(steps);
    const Schedule schedule = as_schedule(graphs, phase, last + 1, &runtime);
    Buffer<double> total(doubles(reward).begin(), doubles(reward).end());
    require_intact(length(total) == schedule.models[0].nodes());
    const bool settled = add_later_rewards(schedule, total, last, discount, runtime);
    return Rcpp::List::create(Rcpp::Named("total") = to_doubles(total),
                              Rcpp::Named("settled") = settled);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_has_detailed_balance(SEXP x, double tolerance) {
  return run([&](Runtime& runtime) {
    return Rf_ScalarLogical(
        has_detailed_balance(as_model(x, &runtime).rows, tolerance, runtime) ? 1 : 0);
  });
}

// P^steps x, or with `forward`, x P^steps, on rows that are already checked.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_step(SEXP x, SEXP values, bool forward = false, int steps = 1) {
  return run([&](Runtime& runtime) {
    const Model graph = as_model(x, nullptr);
    // Each call is too short to reach a checkpoint, but an eigensolver makes thousands.
    Rcpp::checkUserInterrupt();
    if (graph.rows.entries() * steps < kThreadedPass) runtime.stay_on_one_thread();
    Stepper stepper(graph.rows, graph.nodes(), runtime);
    Buffer<double> now(doubles(values).begin(), doubles(values).end());
    now.resize(graph.rows.count);
    Buffer<double> next(graph.rows.count);
    for (int step = 0; step < steps; ++step, now.swap(next)) {
      forward ? stepper.forward(now.data(), next.data())
              : stepper.backward(now.data(), next.data());
    }
    return to_doubles(Span<double>(now.data(), graph.nodes()));
  });
}

// For each of `starts`, the first step, up to `limit`, within `epsilon` of `law` in total
// variation. Once one is not, it and those not yet done are NA.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_steps_to_law(SEXP graphs, SEXP starts, SEXP law, double epsilon, double limit) {
  return run([&](Runtime& runtime) {
    const Schedule schedule = as_schedule(graphs, R_NilValue, 0, &runtime);
    const Span<double> goal = doubles(law);
    const Rows from = as_rows(starts, schedule.models[0].nodes(), &runtime);
    require_intact(goal.size() == schedule.models[0].nodes());
    std::vector<double> times(from.count, NA_REAL);
    std::atomic<bool> too_slow{false};
    runtime.parallel_ranges(from.count, 16, [&](Index first, Index last, int) {
      Propagation propagation(schedule, runtime);
      for (Index s = first; s < last && !too_slow; ++s) {
        propagation.begin(from, static_cast<int>(s));
        while (total_variation(propagation.mass().data(), goal.data, goal.size()) > epsilon) {
          if (static_cast<double>(propagation.time()) >= limit) too_slow = true;
          if (too_slow) return;
          propagation.advance_to(propagation.time() + 1, {});
        }
        times[s] = static_cast<double>(propagation.time());
      }
    });
    return to_doubles(times);
  });
}

// The total variation distance of each row of `x` from `law`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_distances_to_law(const Rcpp::NumericMatrix& x, SEXP law) {
  require_intact(doubles(law).size() == x.ncol());
  Rcpp::NumericVector result(x.nrow());
  Eigen::Map<Eigen::ArrayXd> distances(result.begin(), x.nrow());
  const Eigen::Map<const Eigen::ArrayXXd> rows(REAL(x), x.nrow(), x.ncol());
  for (int j = 0; j < x.ncol(); ++j) distances += (rows.col(j) - doubles(law)[j]).abs() / 2;
  return result;
}
