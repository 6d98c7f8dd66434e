#pragma once

#include "power_method.h"
#include "solver.h"
#include "well.h"

namespace fastmarkov {

// Every closed class's stationary law in one vector, each summing to one without the hub.
struct StationaryLaws {
  Buffer<Wide> mass;
  double error_bound = 0;
};

// A much visited node of each class. With one, iteration is quickest and proves most, and
// elimination is least likely to underflow.
inline std::vector<int> choose_roots(const Model& graph, const Classes& classes) {
  const Rows& rows = graph.rows;
  std::vector<int> root = classes.first;
  const bool dense = is_dense(rows.count, rows.entries());
  std::vector<double> inflow(rows.count, 0.0);
  for (int i = 0; i < rows.count && !dense; ++i) {
    for (int e = rows.start[i]; e < rows.start[i + 1]; ++e)
      inflow[rows.to[e]] += rows.to[e] == i ? 0 : rows.value[e];
  }
  for (int node = 0; node < rows.count; ++node) {
    int& best = root[classes.of[node]];
    if (inflow[node] >= inflow[best]) best = node;
  }
  if (!dense && !graph.has_hub() && root.size() == 1) {
    const int well = find_well(rows, 0, rows.count - 1);
    if (well >= 0) root[0] = well;
  }
  return root;
}

// A law is proportional to the visits between two returns to one node of its class, the root.
inline void count_visits_between_returns(const Model& graph, const Classes& classes,
                                         StationaryLaws& laws, Engine& engine) {
  const Rows& rows = graph.rows;
  const std::vector<int> root = choose_roots(graph, classes);
  std::vector<int> others;
  for (int node = 0; node < rows.count; ++node) {
    const int c = classes.of[node];
    if (classes.closed[c] != 0 && node != root[c]) others.push_back(node);
  }
  const System system(rows, std::move(others));
  Buffer<Wide> visits(system.size());
  for (std::size_t c = 0; c < root.size(); ++c) {
    if (classes.closed[c] == 0) continue;
    laws.mass[root[c]] = 1;
    for (int e = rows.start[root[c]]; e < rows.start[root[c] + 1]; ++e) {
      if (rows.to[e] != root[c]) visits[system.place(rows.to[e])] = rows.value[e];
    }
  }
  if (visits.empty()) return;
  Solver solver(system, 1, engine);
  solver.solve(Side::kLeft, as_block(visits, system.size(), 1));
  for (int i = 0; i < system.size(); ++i) laws.mass[system.node(i)] = visits[i];
  laws.error_bound = solver.error_bound();
}

inline bool try_power_method(const Model& graph, const Classes& classes, StationaryLaws& laws,
                             Runtime& runtime) {
  if (std::count(classes.closed.begin(), classes.closed.end(), 1) != 1) return false;
  // Between two restarts, such a chain is solved by stages.
  if (graph.has_hub() && runs_one_way(graph.rows, graph.nodes())) return false;
  std::vector<int> members;
  for (int node = 0; node < graph.rows.count; ++node) {
    if (classes.closed[classes.of[node]] != 0) members.push_back(node);
  }
  if (length(members) <= 3000) return false;
  if (const System whole(graph.rows, members);
      is_dense(whole.size(), whole.entries()) || !looks_tangled(whole, runtime)) {
    return false;
  }
  PowerMethod method(graph, members, runtime);
  const std::optional<double> bound = method.run();
  if (!bound) return false;
  std::copy(method.law().begin(), method.law().end(), laws.mass.begin());
  laws.error_bound = *bound;
  return true;
}

// `relative` asks that small entries be right too, which the power method does not prove.
inline StationaryLaws stationary_laws(const Model& graph, const Classes& classes, bool relative,
                                      Engine& engine) {
  StationaryLaws laws{Buffer<Wide>(graph.rows.count)};
  if (relative || !engine.may_iterate || !try_power_method(graph, classes, laws, engine.runtime)) {
    count_visits_between_returns(graph, classes, laws, engine);
  }
  // Summed in runs, or a million equal terms would drift by 1e-11.
  std::vector<Wide> total(classes.first.size());
  std::vector<Wide> run(classes.first.size());
  std::vector<int> terms(classes.first.size(), 0);
  for (int node = 0; node < graph.nodes(); ++node) {
    const int c = classes.of[node];
    run[c] += laws.mass[node];
    if (++terms[c] % 1024 == 0) total[c] += std::exchange(run[c], Wide());
  }
  for (int node = 0; node < graph.rows.count; ++node) {
    const int c = classes.of[node];
    if (classes.closed[c] != 0) laws.mass[node] /= total[c] + run[c];
  }
  return laws;
}

}  // namespace fastmarkov
