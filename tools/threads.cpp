// Runs each threaded algorithm of the core on four threads, for ThreadSanitizer.
#include <iostream>

#include "core/amounts.h"
#include "core/close_ranks.h"
#include "core/dense_rows.h"
#include "core/encode.h"
#include "core/entries.h"
#include "core/entropy.h"
#include "core/fill_gaps.h"
#include "core/hub_tree.h"
#include "core/null_fit.h"
#include "core/passage.h"
#include "core/paths.h"
#include "core/score.h"
#include "core/sparse_product.h"
#include "core/stationary.h"
#include "core/tally.h"
#include "core/text_rank.h"

using namespace fastmarkov;

namespace {

RandomStream stream(1);

std::vector<int> random_codes(Index n, int k) {
  std::vector<int> codes(n);
  for (int& code : codes) code = 1 + static_cast<int>(stream.next() % k);
  return codes;
}

// A ring with `degree - 1` more moves from each state, at random or to the states `reach` ahead.
OwnedRows random_chain(int n, int degree, int reach, Runtime& runtime) {
  std::vector<int> from(Index{n} * degree);
  std::vector<int> to = random_codes(length(from), n);
  for (Index e = 0; e < length(from); ++e) {
    from[e] = static_cast<int>(e % n) + 1;
    if (e < n || reach > 0) to[e] = (from[e] - 1 + (e < n ? 1 : reach)) % n + 1;
  }
  const std::vector<double> value(from.size(), 1.0 / degree);
  return EntryRows(from, to, value, n, runtime).owned();
}

template <class Builder>
void write_out(Builder&& builder) {
  const int entries = builder.start().back();
  builder.write(std::vector<int>(entries).data(), std::vector<double>(entries).data());
}

void count(int k, Runtime& runtime) {
  const std::vector<int> values = random_codes(600000, k);
  const std::vector<double> ends{1000, 600000};
  Storage storage;
  storage.kind = Storage::kIntegers;
  const auto identity = [k](const std::vector<Dictionary>& dictionaries) {
    SymbolMap map(k + kFirstState);
    std::iota(map.begin(), map.end(), 0);
    return std::vector<SymbolMap>(dictionaries.size(), map);
  };
  const Sequences sequences{values.data(), storage, ends, {}};
  const TallyOptions options;
  Tally tally(sequences, options, runtime);
  tally.finish(identity(tally.dictionaries()), k);
  std::vector<int> codes(values.size());
  Encoder encoder(storage, length(values), codes.data(), runtime);
  encoder.read(std::vector<const void*>{values.data(), values.data() + 1000}, ends);
  encoder.relabel(identity(encoder.dictionaries()));
  std::vector<int> rows(values.size());
  rank_close_numbers<int>(values, 1, k, rows.data(), runtime);
  const std::vector<int> groups = group_rows(values, 1, k, rows.data(), runtime);
  sort_by_time(codes.data(), std::vector<double>(groups.begin(), groups.end()), rows.data(),
               std::vector<int>(rows).data(), runtime);
}

void analyse(int n, int degree, int reach, Engine& engine) {
  Runtime& runtime = engine.runtime;
  const OwnedRows rows = random_chain(n, degree, reach, runtime);
  const Schedule schedule{{Model{rows.view(), n, KeyLayout(n, 1), {}}}, {}};
  const Classes classes(rows.view(), runtime);
  for (const bool relative : {false, true})
    stationary_laws(schedule.models[0], classes, relative, engine);
  Propagation propagation(schedule, runtime);
  propagation.begin(rows.view(), 0);
  propagation.advance_to(3, {});
  if (n < 1000) passage_times(rows.view(), std::vector<double>(Index{n} * n).data(), engine);
  std::vector<double> values(rows.view().entries());
  next_state_entropies(schedule.models[0], values.data(), runtime);
  draw_tables(rows.view(), std::vector<double>(n, 50), 1, false, stream, values.data(), runtime);
  draw_fit_statistics(schedule.models[0], {0, 1, 2, 3}, std::vector<double>{1, 5, 50, 1e5}, 9,
                      CellStatistic(false), stream, runtime);
  node_graph(schedule.models[0], runtime);
  write_out(SparseProduct(rows.view(), rows.view(), n, true, runtime));
  const std::vector<int> first{1};
  std::vector<int> codes(600000);
  PathSimulator(schedule, first, 1, stream, runtime).fixed_length(599999, codes.data());
  PathSimulator(schedule, first, 6000, stream, runtime).fixed_length(99, codes.data());
  std::vector<double> ends(20000);
  PathSimulator(schedule, first, 20000, stream, runtime)
      .until(5, std::vector<int>(n, 0), ends.data());
  for (Index i = 0; i < length(ends); ++i) ends[i] = 30.0 * static_cast<double>(i + 1);
  const Sequences sequences{codes.data(), {}, ends, {}};
  const ScoreOptions options;
  Scorer scorer(schedule, sequences, options);
  runtime.parallel_for(length(ends), [&](Index s, int) { scorer.score(s, [](Index, double) {}); });
  for (Index i = 1; i < 20000; i += 2) codes[i] = kMissingInt;
  fill_gaps(schedule, sequences, values, -1, codes.data(), nullptr, stream, runtime);
}

// Cycles of eight states, each weakly joined to others at random.
void solve_weak_blocks(int n, Engine& engine) {
  std::vector<int> from(Index{2} * n);
  std::vector<int> to = random_codes(length(from), n);
  std::vector<double> value(from.size(), 1e-9);
  for (int i = 0; i < n; ++i) {
    from[i] = from[n + i] = i + 1;
    to[i] = i / 8 * 8 + (i + 1) % 8 + 1;
    value[i] = 1 - 1e-9;
  }
  const OwnedRows rows = EntryRows(from, to, value, n, engine.runtime).owned();
  const Model graph{rows.view(), n, KeyLayout(n, 1), {}};
  stationary_laws(graph, Classes(rows.view(), engine.runtime), true, engine);
}

}  // namespace

int main() {
  Runtime runtime(4, 8e9, [](double) {});
  Engine engine(runtime, []() -> ProductKernel { return nullptr; });
  for (const int k : {2, 500, 50000}) count(k, runtime);
  analyse(700, 700, 0, engine);
  analyse(40000, 8, 0, engine);
  analyse(20000, 2, 140, engine);
  solve_weak_blocks(40000, engine);
  write_out(DenseRows(std::vector<double>(360000, 1).data(), 600, 600, runtime));
  const std::vector<std::string_view> texts(200000, "the same text");
  rank_texts(texts, std::vector<int>(texts.size()).data(), runtime);
  const RainOptions rain{std::vector<AmountLaw>(12, AmountLaw{0.7, 1, {5, 5}}), 0, 0.2, 0.8};
  draw_amounts(random_codes(730000, 2).data(), 2000, std::vector<int>(365, 24000), rain, stream,
               std::vector<double>(730000).data(), 365, runtime);
  try {
    runtime.parallel_for(1000, [](Index i, int) { require_intact(i != 500); });
  } catch (const fastmarkov_error&) {
    std::cout << "No data race was found.\n";
    return 0;
  }
  return 1;
}
