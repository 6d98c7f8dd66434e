#pragma once

#include <optional>

#include "hub_tree.h"
#include "propagate.h"
#include "random.h"

namespace fastmarkov {

// Missing states given everything observed, by the forward-backward algorithm. It keeps only the
// nodes that are possible at each position, and starts afresh whenever there is just one.
class GapFiller {
 public:
  enum class Outcome { kFilled, kImpossible, kUnknownRow };

  // No position is in the state `barred`, which may be -1.
  GapFiller(const Schedule& schedule, Span<double> initial, int barred, int* codes,
            Runtime& runtime)
      : schedule_(schedule),
        model_(schedule.models[0]),
        initial_(initial),
        barred_(barred),
        codes_(codes),
        runtime_(runtime),
        slot_(model_.nodes(), -1) {}

  // The position, and the node with the unknown row, at which `fill` failed.
  Index failed_at = 0;
  int unknown_node = -1;

  // With `chances`, each missing position from now on gets a row of probabilities there, in order.
  // Without, `codes` gets one joint draw.
  void write_to(double* chances, RandomStream stream) {
    chances_ = chances;
    stream_ = stream;
    rows_done_ = 0;
  }

  Outcome fill(Index begin, Index end) {
    restart(begin);
    for (Index i = begin; i < end; ++i) {
      // Up to order 1, only the known state next to a gap matters.
      if (model_.contexts.empty() && entries_.size() <= 1 && codes_[i] != kMissingInt &&
          (i == begin || codes_[i - 1] != kMissingInt)) {
        while (i + 1 < end && codes_[i + 1] != kMissingInt) ++i;
        restart(i);
      }
      failed_at = i;
      const bool in_gap =
          layers_.size() > 2 ||
          (layers_.size() == 2 && (entries_.size() > 1 || codes_[origin_] == kMissingInt));
      if (!add_layer(i) && (in_gap || codes_[i] == kMissingInt)) return Outcome::kUnknownRow;
      if (length(entries_) == layers_.back()) {
        if (in_gap || codes_[i] == kMissingInt) return Outcome::kImpossible;
        // An impossible move between known states bears on a gap only as part of its context.
        const int node = model_.advance(entries_.back().node, codes_[i] - 1);
        restart(i);
        entries_.push_back({node, 1, 1});
      }
      close_layer();
      if (i + 1 == end || (codes_[i] != kMissingInt && layer_size(length(layers_) - 2) == 1)) {
        const Entry last = entries_.back();
        resolve();
        restart(i);
        entries_.push_back(last);
        layers_.push_back(1);
      }
      if (i % 256 == 0) runtime_.checkpoint();
    }
    return Outcome::kFilled;
  }

 private:
  struct Entry {
    int node;
    double forward;
    double backward;
  };

  Index layer_size(Index layer) const { return layers_[layer + 1] - layers_[layer]; }

  void restart(Index position) {
    origin_ = position;
    entries_.clear();
    layers_.assign(1, 0);
  }

  const Model& model_at(Index position) const {
    return schedule_.models[schedule_.phase_at(position)];
  }

  // Whether one step of the whole chain is quicker than following each move out of `layer`.
  bool is_wide(Index layer) const {
    if (codes_[origin_ + layer + 1] != kMissingInt) return false;
    const Model& model = model_at(origin_ + layer + 1);
    Index moves = model.has_hub() ? layer_size(layer) * model.rows.degree(model.nodes()) : 0;
    for (Index e = layers_[layer]; e < layers_[layer + 1]; ++e)
      moves += model.rows.degree(entries_[e].node);
    return 4 * moves > model.rows.entries() + model.nodes();
  }

  // The moves into `position` by next node. Above order 1 they are worked out when first needed.
  Rows graph_at(Index position) {
    if (model_.contexts.empty()) return model_at(position).rows;
    graphs_.resize(schedule_.models.size());
    std::optional<OwnedRows>& graph = graphs_[schedule_.phase_at(position)];
    if (!graph) graph = node_graph(model_at(position), runtime_);
    return graph->view();
  }

  // Puts one `part` of a layer's entries in `whole_`, and gives the step into `position`.
  Stepper spread_out(Index layer, double Entry::*part, Index position) {
    const Rows graph = graph_at(position);
    whole_.assign(graph.count, 0.0);
    stepped_.resize(whole_.size());
    for (Index e = layers_[layer]; e < layers_[layer + 1]; ++e)
      whole_[entries_[e].node] = entries_[e].*part;
    return {graph, model_.nodes(), runtime_};
  }

  // Calls visit(next node, probability) for each move from `node` that agrees with `position`.
  template <class Visit>
  void for_each_move(int node, Index position, const Visit& visit) const {
    const Model& model = model_at(position);
    const auto move = [&](int state, double p) {
      if (p > 0) visit(model.advance(node, state), p);
    };
    if (codes_[position] == kMissingInt) return model.for_each_next(node, move);
    move(codes_[position] - 1, model.probability(node, codes_[position] - 1));
  }

  bool add_layer(Index position) {
    const auto add = [&](int node, double p) {
      if (barred_ >= 0 && model_.state_of(node) == barred_) return;
      if (slot_[node] >= 0) {
        entries_[slot_[node]].forward += p;
        return;
      }
      slot_[node] = length(entries_);
      entries_.emplace_back() = {node, p, 1};
    };
    if (layers_.size() == 1) {
      if (codes_[position] != kMissingInt) add(codes_[position] - 1, 1);
      for (int s = 0; codes_[position] == kMissingInt && s < model_.states; ++s) {
        if (initial_[s] > 0) add(s, initial_[s]);
      }
      return true;
    }
    const Index previous = length(layers_) - 2;
    if (layer_size(previous) > 64) runtime_.checkpoint();
    const bool wide = is_wide(previous);
    for (Index e = layers_[previous]; e < layers_.back(); ++e) {
      const Entry from = entries_[e];
      if (model_at(position).rows.degree(from.node) == 0) {
        unknown_node = from.node;
        return false;
      }
      if (wide) continue;
      for_each_move(from.node, position, [&](int node, double p) { add(node, from.forward * p); });
    }
    if (wide) {
      Stepper stepper = spread_out(previous, &Entry::forward, position);
      stepper.forward(whole_.data(), stepped_.data());
      for (int node = 0; node < model_.nodes(); ++node) {
        if (stepped_[node] > 0) add(node, stepped_[node]);
      }
    }
    runtime_.require_memory(48.0 * static_cast<double>(entries_.size()), kWhat);
    return true;
  }

  void close_layer() {
    double total = 0;
    for (Index e = layers_.back(); e < length(entries_); ++e) total += entries_[e].forward;
    for (Index e = layers_.back(); e < length(entries_); ++e) {
      entries_[e].forward /= total;
      slot_[entries_[e].node] = -1;
    }
    layers_.push_back(length(entries_));
  }

  // Goes back through the layers. A draw is the same pass with all weight put on one node a layer.
  void resolve() {
    const Index layers = length(layers_) - 1;
    rows_done_ += std::count(codes_ + origin_, codes_ + origin_ + layers, kMissingInt);
    Index row = rows_done_;
    for (Index layer = layers - 1; layer >= 0; --layer) {
      if (layer + 1 < layers) pull_back(layer);
      Entry* first = &entries_[layers_[layer]];
      Entry* last = first + layer_size(layer);
      double total = 0;
      for (Entry* e = first; e != last; ++e) total += e->forward * e->backward;
      for (Entry* e = first; e != last; ++e) e->backward /= total;
      const bool missing = codes_[origin_ + layer] == kMissingInt;
      if (chances_ == nullptr) {
        const int node = last - first == 1 ? first->node : keep_one(first, last);
        if (missing) codes_[origin_ + layer] = model_.state_of(node) + 1;
      } else if (missing) {
        double* chances = chances_ + --row * model_.states;
        std::fill_n(chances, model_.states, 0.0);
        for (Entry* e = first; e != last; ++e)
          chances[model_.state_of(e->node)] += e->forward * e->backward;
      }
    }
  }

  void pull_back(Index layer) {
    if (layer_size(layer) > 64) runtime_.checkpoint();
    if (is_wide(layer)) {
      Stepper stepper = spread_out(layer + 1, &Entry::backward, origin_ + layer + 1);
      stepper.backward(whole_.data(), stepped_.data());
      for (Index e = layers_[layer]; e < layers_[layer + 1]; ++e)
        entries_[e].backward = stepped_[entries_[e].node];
      return;
    }
    for (Index e = layers_[layer + 1]; e < layers_[layer + 2]; ++e) slot_[entries_[e].node] = e;
    for (Index e = layers_[layer]; e < layers_[layer + 1]; ++e) {
      double total = 0;
      for_each_move(entries_[e].node, origin_ + layer + 1, [&](int node, double p) {
        // A whole step leaves out a node whose chance underflows.
        if (slot_[node] >= 0) total += p * entries_[slot_[node]].backward;
      });
      entries_[e].backward = total;
    }
    for (Index e = layers_[layer + 1]; e < layers_[layer + 2]; ++e) slot_[entries_[e].node] = -1;
  }

  int keep_one(Entry* first, Entry* last) {
    double point = stream_.uniform();
    Entry* chosen = first;
    for (Entry* e = first; e != last; ++e) {
      const double chance = e->forward * std::exchange(e->backward, 0);
      if (chance > 0 && point > 0) chosen = e;
      point -= chance;
    }
    chosen->backward = 1;
    return chosen->node;
  }

  const std::string kWhat = "Filling a gap this long";
  const Schedule& schedule_;
  const Model& model_;
  Span<double> initial_;
  int barred_;
  int* codes_;
  double* chances_ = nullptr;
  RandomStream stream_;
  Runtime& runtime_;
  std::vector<Index> slot_;
  std::vector<Entry> entries_;
  std::vector<Index> layers_;  // Where each position's entries start, from `origin_` on.
  std::vector<std::optional<OwnedRows>> graphs_;
  Buffer<double> whole_;
  Buffer<double> stepped_;
  Index origin_ = 0;
  Index rows_done_ = 0;
};

}  // namespace fastmarkov
