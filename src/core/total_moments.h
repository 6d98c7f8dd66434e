#pragma once

#include "propagate.h"

namespace fastmarkov {

struct TotalMoments {
  double mean = 0;
  double variance = 0;
  std::vector<double> chances;  // Of being on a paying node, at each step.
};

// The moments of a total to which step t adds a random amount, of mean `means[t]` and mean square
// `squares[t]`, if it ends on one of the nodes `paying`.
// The total so far and its square are carried along with the chain, node by node.
inline TotalMoments total_moments(const Schedule& graphs, Span<double> start,
                                  const std::vector<int>& paying, Span<double> means,
                                  Span<double> squares, Runtime& runtime) {
  Buffer<double> chance(start.begin(), start.end());
  chance.resize(graphs.most_rows(), 0.0);
  Buffer<double> total(chance.size(), 0.0);
  Buffer<double> square = total;
  Buffer<double> next = total;
  TotalMoments moments;
  for (Index t = 0; t < means.size(); ++t) {
    const Model& graph = graphs.models[graphs.phase_at(t)];
    Stepper stepper(graph.rows, graph.nodes(), runtime);
    for (Buffer<double>* x : {&chance, &total, &square}) {
      stepper.forward(x->data(), next.data());
      x->swap(next);
    }
    double& paid = moments.chances.emplace_back(0);
    for (const int node : paying) {
      square[node] += 2 * means[t] * total[node] + squares[t] * chance[node];
      total[node] += means[t] * chance[node];
      paid += chance[node];
    }
  }
  moments.mean = sum(total.data(), start.size());
  moments.variance = sum(square.data(), start.size()) - moments.mean * moments.mean;
  return moments;
}

}  // namespace fastmarkov
