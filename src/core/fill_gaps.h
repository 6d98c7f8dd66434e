#pragma once

#include "gap_filler.h"
#include "sequences.h"

namespace fastmarkov {

struct GapFailure {
  GapFiller::Outcome outcome = GapFiller::Outcome::kFilled;
  Index position = 0;
  int unknown_node = -1;
};

// Where a piece of the data begins, and how many values are missing before it.
struct GapPiece {
  Index position;
  Index sequence;
  Index missing;
};

// Pieces with about as many missing values each, which say nothing of each other. They part between
// sequences or, with `at_known_states`, at any known state. The last is empty.
inline std::vector<GapPiece> independent_pieces(const Sequences& sequences, const int* codes,
                                                bool at_known_states, Runtime& runtime) {
  constexpr Index kMissing = 2048;
  std::vector<GapPiece> pieces{{0, 0, 0}};
  Index missing = 0;
  for (Index s = 0; s < sequences.count(); ++s) {
    for (Index begin = sequences.begin(s), i = begin, end = sequences.end(s); i < end; ++i) {
      const bool known = codes[i] != kMissingInt;
      if (missing >= pieces.back().missing + kMissing && (i == begin || (known && at_known_states)))
        pieces.push_back({i, s, missing});
      missing += known ? 0 : 1;
      if (i % (16 * kGrain) == 0) runtime.checkpoint();
    }
  }
  pieces.push_back({sequences.total(), sequences.count(), missing});
  return pieces;
}

// Fills every gap of `codes` as `GapFiller` does, on threads, and returns the first failure.
inline GapFailure fill_gaps(const Schedule& schedule, const Sequences& sequences,
                            Span<double> initial, int barred, int* codes, double* chances,
                            RandomStream stream, Runtime& runtime) {
  const Model& model = schedule.models[0];
  const std::vector<GapPiece> pieces =
      independent_pieces(sequences, codes, model.contexts.empty(), runtime);
  std::vector<GapFailure> failures(pieces.size() - 1);
  std::vector<std::unique_ptr<GapFiller>> fillers(runtime.threads());
  runtime.parallel_for(length(failures), [&](Index p, int worker) {
    std::unique_ptr<GapFiller>& filler = fillers[worker];
    if (!filler) filler = std::make_unique<GapFiller>(schedule, initial, barred, codes, runtime);
    const GapPiece& piece = pieces[p];
    const Index stop = pieces[p + 1].position;
    filler->write_to(chances == nullptr ? nullptr : chances + piece.missing * model.states,
                     stream.substream(p));
    for (Index s = piece.sequence; s < sequences.count() && sequences.begin(s) < stop; ++s) {
      // The known state at which the next piece begins closes this one.
      const GapFiller::Outcome outcome = filler->fill(std::max(piece.position, sequences.begin(s)),
                                                      std::min(stop + 1, sequences.end(s)));
      if (outcome == GapFiller::Outcome::kFilled) continue;
      failures[p] = {outcome, filler->failed_at, filler->unknown_node};
      filler.reset();
      return;
    }
  });
  for (const GapFailure& failure : failures) {
    if (failure.outcome != GapFiller::Outcome::kFilled) return failure;
  }
  return {};
}

}  // namespace fastmarkov
