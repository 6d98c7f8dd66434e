#pragma once

#include "cell_statistic.h"
#include "resample.h"
#include "sampler.h"

namespace fastmarkov {

// One row of a chain, seen `size` times, as the null hypothesis of a test.
class NullRow {
 public:
  NullRow(const Model& model, int node, double size) : size_(size) {
    model.for_each_next(node,
                        [&](int, double p) { row_.add(static_cast<int>(row_.to.size()), p); });
  }

  int moves() const { return static_cast<int>(row_.to.size()); }

  // Adds the statistic of one multinomial draw to each of `totals`.
  void add_draws(const CellStatistic& of_cell, RandomStream stream, std::vector<double>& totals,
                 Runtime& runtime) {
    if (moves() < 2) return;
    std::vector<double> logs(moves());
    for (int j = 0; j < moves(); ++j) logs[j] = std::log(size_ * row_.value[j]);
    const auto statistic = [&](double n, int j) {
      return of_cell(n, size_ * row_.value[j], logs[j]);
    };
    // A binomial for each cell costs about as much as ten single observations.
    size_ < 10.0 * moves() ? by_observation(statistic, stream, totals, runtime)
                           : by_cell(statistic, stream, totals, runtime);
  }

 private:
  template <class Statistic>
  void by_cell(const Statistic& statistic, RandomStream& stream, std::vector<double>& totals,
               Runtime& runtime) {
    std::vector<double> counts(moves());
    for (double& total : totals) {
      draw_counts(row_.value.data(), moves(), size_, stream, counts.data());
      for (int j = 0; j < moves(); ++j) total += statistic(counts[j], j);
      note_work(moves(), runtime);
    }
  }

  template <class Statistic>
  void by_observation(const Statistic& statistic, RandomStream& stream, std::vector<double>& totals,
                      Runtime& runtime) {
    // The sampler sees a chain on the moves, whose first row is this one.
    row_.start.resize(moves() + 1, moves());
    const Schedule chain{{Model{row_.view(), moves(), KeyLayout(moves(), 1), {}}}, {}};
    Sampler sampler(chain);
    std::vector<int> drawn(static_cast<std::size_t>(size_));
    std::vector<int> counts(moves(), 0);
    for (double& total : totals) {
      for (int& j : drawn) ++counts[j = sampler.step(0, 0, stream.next())];
      double sum = 0;
      for (const int j : drawn) sum += statistic(std::exchange(counts[j], 0), j);
      total += sum;
      note_work(length(drawn), runtime);
    }
  }

  void note_work(Index work, Runtime& runtime) {
    if ((unchecked_ += work) < kGrain) return;
    unchecked_ = 0;
    runtime.checkpoint();
  }

  Index unchecked_ = 0;
  OwnedRows row_;
  double size_;
};

// The statistic of each of `draws` tables drawn from the rows `nodes`, each of its whole size.
inline std::vector<double> draw_fit_statistics(const Model& model, const std::vector<int>& nodes,
                                               Span<double> sizes, int draws,
                                               const CellStatistic& statistic, RandomStream seed,
                                               Runtime& runtime) {
  // Rows are dealt to a fixed number of hands, so that no thread count changes the rounding.
  const Index hands = std::min<Index>(16, length(nodes));
  runtime.require_memory(8.0 * static_cast<double>(hands) * draws, "These draws");
  std::vector<std::vector<double>> totals(hands, std::vector<double>(draws, 0.0));
  runtime.expect(static_cast<double>(nodes.size()));
  runtime.parallel_for(hands, [&](Index hand, int) {
    for (Index i = hand; i < length(nodes); i += hands) {
      NullRow(model, nodes[i], sizes[i])
          .add_draws(statistic, seed.substream(i), totals[hand], runtime);
      runtime.advance(1);
    }
  });
  for (Index hand = 1; hand < hands; ++hand) {
    for (int d = 0; d < draws; ++d) totals[0][d] += totals[hand][d];
  }
  return totals[0];
}

}  // namespace fastmarkov
