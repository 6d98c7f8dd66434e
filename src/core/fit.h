#pragma once

#include "model.h"

namespace fastmarkov {

// What a fit reports of one transition. An unknown row has NaN for its estimate and error.
struct Estimate {
  enum Interval { kWilson, kBeta, kLogit, kPoint };
  double probability;
  double error;
  double size;
  Interval interval;

  // One end of the interval, whose level is given by the normal quantile `z` and by
  // beta_quantile(a, b, upper).
  template <class BetaQuantile>
  double end(bool upper, double z, const BetaQuantile& beta_quantile) const {
    const double p = probability;
    const double limit = upper ? 1 : 0;
    if (std::isnan(p) || p == limit) return limit;
    const double reach = upper ? z : -z;
    switch (interval) {
      case kWilson:
        return (size * p + z * z / 2 + reach * std::sqrt(size * p * (1 - p) + z * z / 4)) /
               (size + z * z);
      case kBeta:
        return beta_quantile(size * p, size * (1 - p), upper);
      case kLogit:
        return 1 / (1 + std::exp(std::log((1 - p) / p) -
                                 reach * error / std::max(p * (1 - p), 1e-300)));
      default:
        return p;
    }
  }
};

// A chain with the counts that it was estimated from.
struct Fit {
  Model model;
  int order;
  ContextRows counts;
  Span<double> sizes;   // The weight of evidence in each node's row; 0 if it was declared.
  Span<double> errors;  // For a smooth season, the standard error of each entry.
  bool has_prior;
  std::vector<int> absorbing;  // Ascending.
  int opening;                 // The state put before each sequence, or -1.

  int node_of(double context) const {
    return order == 0 ? 0 : model.node_of(static_cast<std::uint64_t>(context));
  }

  double free_parameters() const {
    return std::pow(model.states - length(absorbing), order) * (model.states - 1);
  }

  // Moves out of absorbing states say nothing of the fit.
  bool is_informative(int row) const {
    return absorbing.empty() || !std::binary_search(absorbing.begin(), absorbing.end(),
                                                    model.state_of(node_of(counts.contexts[row])));
  }

  double observations() const {
    long double total = 0;
    for (int i = 0; i < counts.rows.count; ++i)
      total += is_informative(i) ? row_sum(counts.rows, i) : 0;
    return static_cast<double>(total);
  }

  double log_likelihood(Runtime& runtime) const {
    const Rows& seen = counts.rows;
    std::vector<double> terms(seen.count, 0.0);
    for_each_row(
        seen, runtime,
        [&](int i) {
          if (!is_informative(i)) return;
          const int node = node_of(counts.contexts[i]);
          double total = 0;
          for (int e = seen.start[i]; e < seen.start[i + 1]; ++e) {
            total += seen.value[e] * std::log(model.probability(node, seen.to[e]));
          }
          terms[i] = total;
        },
        2 * kFineGrain);
    return static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
  }

  double count(double context, int state) const {
    const double* place = std::lower_bound(counts.contexts.begin(), counts.contexts.end(), context);
    if (place == counts.contexts.end() || *place != context) return 0;
    return counts.rows.at(static_cast<int>(place - counts.contexts.data), state);
  }

  // A small fit lists every transition from its states or seen contexts, a large one those seen.
  Index listed_rows() const {
    return order > 1 ? listed_contexts().size() : order == 1 ? model.states : 1;
  }

  // One day of a smooth season has estimates for the contexts of the whole year.
  Span<double> listed_contexts() const {
    if (errors.empty() || order <= 1) return counts.contexts;
    const auto shorter = static_cast<double>(model.layout.mask(order - 1));
    const double* first = std::upper_bound(model.contexts.begin(), model.contexts.end(), shorter);
    return {first, model.contexts.end() - first};
  }

  bool lists_all() const { return listed_rows() * model.states <= 10000; }
  Index listed() const {
    return lists_all() ? listed_rows() * model.states : counts.rows.entries();
  }

  // Calls visit(context, node, next state, count) for each listed transition.
  template <class Visit>
  void for_each_listed(const Visit& visit) const {
    const bool all = lists_all();
    const Rows& seen = counts.rows;
    const Span<double> contexts = all ? listed_contexts() : counts.contexts;
    const Index rows = all ? listed_rows() : seen.count;
    for (int i = 0, row = 0; i < rows; ++i) {
      const double context = !all || order > 1 ? contexts[i] : order * (i + kFirstState);
      const int node = node_of(context);
      while (row < seen.count && counts.contexts[row] < context) ++row;
      int e = seen.start[row];
      const int end = row < seen.count && counts.contexts[row] == context ? seen.start[++row] : e;
      for (int state = 0; all && state < model.states; ++state) {
        visit(context, node, state, e < end && seen.to[e] == state ? seen.value[e++] : 0);
      }
      for (; e < end; ++e) visit(context, node, seen.to[e], seen.value[e]);
    }
  }

  Estimate estimate(int node, int state) const {
    const double size = sizes[node];
    if (model.rows.degree(node) == 0) return {NAN, NAN, size, Estimate::kPoint};
    const double p = model.probability(node, state);
    require_intact(p <= 1 + 1e-9);
    if (size == 0 || state == opening) return {p, 0, size, Estimate::kPoint};
    if (!errors.empty()) {
      const Index place = model.rows.find(node, state);
      return {p, place < 0 ? 0 : errors[place], size, Estimate::kLogit};
    }
    const double error = std::sqrt(std::max(0.0, p * (1 - p)) / (size + (has_prior ? 1 : 0)));
    return {p, error, size, has_prior ? Estimate::kBeta : Estimate::kWilson};
  }
};

}  // namespace fastmarkov
