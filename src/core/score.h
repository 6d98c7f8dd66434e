#pragma once

#include "model.h"
#include "sequences.h"

namespace fastmarkov {

struct ScoreOptions {
  int order = 1;
  Span<double> initial;  // If given, the first `order` states of a sequence are scored too.
  int start = -1;        // A state to put before each sequence, which is scored from there.
  int end = -1;          // A state to put after each one that does not finish in `final`.
  Span<int> final;
  bool logs = true;  // Else terms are plain probabilities, and their sum means nothing.
};

// Log-probabilities of sequences. A term that needs an unknown row is NaN.
class Scorer {
 public:
  Scorer(const Schedule& schedule, const Sequences& sequences, const ScoreOptions& options)
      : schedule_(schedule), model_(schedule.models[0]), sequences_(sequences), options_(options) {
    const Index cells = length(schedule.models) * model_.nodes() * model_.states;
    if (cells > std::min<Index>(sequences.total(), 1 << 22)) return;
    Buffer<Move> moves;
    moves.reserve(cells);
    for (int phase = 0; phase < length(schedule.models); ++phase) {
      for (int node = 0; node < model_.nodes(); ++node) {
        for (int state = 0; state < model_.states; ++state)
          moves.push_back(move(phase, node, state));
      }
    }
    moves_ = std::move(moves);
  }

  // A node whose row was needed but is unknown, or -1.
  int unknown_node() const { return unknown_node_; }

  // Calls record(position, term or NaN) for each known observation,
  // and returns the sum of the terms.
  template <class Record>
  double score(Index sequence, const Record& record) {
    const int* codes = static_cast<const int*>(sequences_.data);
    double total = 0;
    int node = -1;
    Index known = 0;
    Index last = -1;
    bool from_start = !options_.initial.empty() || options_.start >= 0;
    const auto observe = [&](Index position, int state) {
      double term = 0;
      if (node < 0 && options_.order > 0) {
        if (last < 0 && !options_.initial.empty()) term = std::log(options_.initial[state]);
        node = state;
      } else {
        const Move next = move(schedule_.phase_at(position), std::max(node, 0), state);
        if (known >= options_.order || from_start) {
          term = next.term;
          if (std::isnan(term)) unknown_node_ = node;
        }
        node = next.node;
      }
      ++known;
      last = position;
      total += term;
      return term;
    };
    sequences_.for_each_stretch(
        sequences_.begin(sequence), sequences_.end(sequence), [&](Index begin, Index end) {
          for (Index i = begin; i < end; ++i) {
            if (codes[i] == kMissingInt) continue;
            require_intact(codes[i] >= 1 && codes[i] <= model_.states);
            if (last < 0) {
              if (options_.start >= 0) observe(i, options_.start);
            } else if (i == begin || i > last + 1) {
              node = -1;
              known = 0;
              from_start = false;
            }
            const bool scored = known >= options_.order;
            const double term = observe(i, codes[i] - 1);
            record(i, scored ? term : NAN);
            if (known < options_.order || moves_.empty()) continue;
            // The common case, with nothing left to decide.
            const auto states = static_cast<unsigned int>(model_.states);
            const auto follow = [&](const auto& moves_into) {
              for (; i + 1 < end && static_cast<unsigned int>(codes[i + 1]) - 1 < states; ++i) {
                const Move& next = moves_into(i + 1)[Index{node} * states + codes[i + 1] - 1];
                if (std::isnan(next.term)) break;
                total += next.term;
                node = model_.contexts.empty() ? codes[i + 1] - 1 : next.node;
                record(i + 1, next.term);
              }
            };
            if (schedule_.phase.empty()) {
              follow([&](Index) { return moves_.data(); });
            } else {
              const Index size = Index{model_.nodes()} * states;
              follow([&](Index position) { return &moves_[schedule_.phase_at(position) * size]; });
            }
            last = i;
          }
        });
    if (options_.end >= 0 && node >= 0 && options_.final[model_.state_of(node)] == 0) {
      observe(last, options_.end);
    }
    return total;
  }

 private:
  struct Move {
    double term;
    int node;
  };

  Move move(int phase, int node, int state) const {
    if (!moves_.empty())
      return moves_[(Index{phase} * model_.nodes() + node) * model_.states + state];
    const Model& model = schedule_.models[phase];
    const double p = model.rows.degree(node) == 0 ? NAN : model.probability(node, state);
    return {options_.logs ? std::log(p) : p, model.advance(node, state)};
  }

  const Schedule& schedule_;
  const Model& model_;
  const Sequences& sequences_;
  const ScoreOptions& options_;
  Buffer<Move> moves_;
  std::atomic<int> unknown_node_{-1};
};

}  // namespace fastmarkov
