#pragma once

#include "aggregate.h"
#include "block_jumps.h"
#include "reduction.h"
#include "stages.h"
#include "tangled.h"
#include "weak_blocks.h"

namespace fastmarkov {

// The one solver: x = b + Qx or x = b + xQ for b >= 0, by whichever method suits the system.
class Solver {
 public:
  // The rewritings that a solver may still make, and the error that it may have.
  struct Allowance {
    bool stages;
    bool reduction;
    int jumps;
    double error;
  };

  // `solves` is about how many columns will be solved for.
  Solver(const System& system, Index solves, Engine& engine,
         Allowance allowed = {true, true, 3, kErrorLimit})
      : system_(system), engine_(engine), solves_(solves), allowed_(allowed) {
    const double n = system.size();
    const auto product = static_cast<double>(solves * system.entries() + 1);
    if (is_dense(system.size(), system.entries())) {
      begin(n >= kLeastIterated && engine.may_iterate, n * n * n / 9 / product);
      return;
    }
    if (allowed.stages && n >= kLeastIterated && cut_into_stages()) return;
    if (!engine.may_iterate) {
      eliminate_within(DBL_MAX);
    } else if (1500 * product > n * n * n / 12 ||
               !(looks_tangled(system, engine.runtime) ||
                 (solves <= 4 && is_wide_cycle(system, engine.runtime)))) {
      const bool few = n >= kLeastIterated && solves <= 4;
      const bool fills = few && fills_in(system, 300, engine.runtime);
      if (fills && has_many_twigs(system)) reduce();
      needs_even_source_ = !fills;
      if (!core_) begin(fills || (few && is_soon_left(system)), 40);
    }
  }

  // A proved bound on the relative error of every entry, or 0 if nothing was iterated.
  double error_bound() const {
    double bound = std::max(error_bound_, core_ ? core_->error_bound() : 0);
    for (const auto& part : parts_) bound += part->error_bound();
    return bound;
  }

  void solve(Side side, Block<Wide> x, bool whole = true) {
    if (stages_) {
      return stages_->solve(side, x, whole,
                            [&](Index p, Block<Wide> own) { parts_[p]->solve(side, own, whole); });
    }
    for (Index c = 0; c < x.columns; ++c) {
      while (!direct_ && !iterate(side, x.part(0, x.rows, c, c + 1))) change_method();
      if (direct_) return direct_->solve(side, x.part(0, x.rows, c, x.columns), whole);
    }
  }

 private:
  bool cut_into_stages() {
    const Classes classes(system_.graph(), engine_.runtime, system_.nodes_outside());
    if (!Stages::would_help(system_, classes)) return false;
    stages_.emplace(system_, classes, engine_.runtime);
    // The errors of the stages add up.
    double large = 0;
    for (Index p = 0; p < stages_->parts(); ++p)
      large += stages_->part(p).size() >= kLeastIterated ? 1 : 0;
    const Allowance each{false, true, allowed_.jumps, allowed_.error / std::max(1.0, large)};
    for (Index p = 0; p < stages_->parts(); ++p) {
      parts_.push_back(std::make_unique<Solver>(stages_->part(p), solves_, engine_, each));
      engine_.runtime.checkpoint();
    }
    return true;
  }

  // A system that mixes fast is solved in fewer `products` than it takes to eliminate, or even to
  // plan that. The answer stands only if it is about as accurate.
  void begin(bool worth_a_try, double products) {
    if (!worth_a_try || products < 30) return eliminate_if_cheap();
    on_trial_ = true;
    iteration_.emplace(system_, std::vector<int>(), static_cast<Index>(products), engine_);
  }

  double error_limit() const {
    if (!on_trial_) return allowed_.error;
    // The proof for a dense system is some thousand times too cautious.
    const bool dense = is_dense(system_.size(), system_.entries());
    return std::min(allowed_.error, dense ? 4e-13 * system_.size() : 2e-12);
  }

  // Elimination is exact, so it is worth some time. A grid's work grows as n^1.5.
  void eliminate_if_cheap() {
    const int n = system_.size();
    if (is_dense(n, system_.entries())) {
      direct_.emplace(system_, dense_plan(n), engine_);
      return;
    }
    const double iteration_work = 1500 * static_cast<double>(solves_ * system_.entries());
    eliminate_within(std::max(iteration_work, (n <= 5000 ? 6e9 : 6e8) + 150 * std::pow(n, 1.5)));
  }

  void eliminate_within(double work) {
    if (planned_work_ > work) return;
    FrontPlan plan;
    {
      FrontPlanner planner(system_, plan, engine_.runtime);
      planned_work_ = engine_.runtime.fits(8 * plan.numbers()) ? plan.work : INFINITY;
      planned_bytes_ = 8 * plan.numbers();
      if (planned_work_ > work) return;
      planner.list_borders();
    }
    direct_.emplace(system_, std::move(plan), engine_);
  }

  // On a line or a grid, the answer for such a source fades through many rounds of iteration.
  static bool is_uneven(Block<Wide> column) {
    Wide total;
    for (Index i = 0; i < column.rows; ++i) total += column[i][0];
    for (Index i = 0; i < column.rows && !total.is_zero(); ++i) {
      if (static_cast<double>(column[i][0] / total) < 1e-30) return true;
    }
    return false;
  }

  bool iterate(Side side, Block<Wide> column) {
    if (core_) return solve_core(side, column);
    if (on_trial_ && needs_even_source_ && is_uneven(column)) iteration_.reset();
    const std::optional<double> bound =
        iteration_ ? iteration_->solve(side, column, error_limit()) : std::nullopt;
    if (bound) error_bound_ = std::max({error_bound_, *bound, DBL_EPSILON});
    if (!bound) iteration_.reset();
    return bound.has_value();
  }

  // Removes what nodes it can in rounds, then what traps it can, and gives the rest to a solver of
  // their own.
  void reduce() {
    if (!allowed_.reduction) return;
    const auto is_lean = [&](Index most) {
      const Index entries = rest().entries();
      return entries <= most * system_.entries() &&
             engine_.runtime.fits(100 * static_cast<double>(entries));
    };
    while (rounds_.size() < 64 && is_lean(4) &&
           take(std::make_unique<Reduction>(rest(), engine_.runtime))) {
    }
    // A trap is a small block that is seldom left. Jumping over them shows the larger ones.
    for (int level = 0; level < 8 && is_lean(32); ++level) {
      const auto traps = find_weak_blocks(rest(), 0.4, engine_.runtime).members;
      if (length(traps) <= kFewAnchors ||
          !take(std::make_unique<BlockJumps>(rest(), traps, engine_)))
        break;
    }
    if (!rounds_.empty()) hand_over(false, allowed_.jumps);
  }

  const System& rest() const { return rounds_.empty() ? system_ : rounds_.back()->rest(); }

  bool take(std::unique_ptr<Rewriting> round) {
    if (round->is_empty()) return false;
    if (!rounds_.empty()) rounds_.back()->release_graph();
    rounds_.push_back(std::move(round));
    return true;
  }

  void hand_over(bool reduction, int jumps) {
    const Allowance allowed{false, reduction, jumps, allowed_.error};
    core_ = std::make_unique<Solver>(rest(), solves_, engine_, allowed);
  }

  bool solve_core(Side side, Block<Wide> column) {
    std::vector<Buffer<Wide>> levels(1, Buffer<Wide>(column.rows));
    for (Index i = 0; i < column.rows; ++i) levels[0][i] = column[i][0];
    for (const auto& round : rounds_) levels.push_back(round->restrict(side, levels.back()));
    core_->solve(side, as_block(levels.back(), length(levels.back()), 1));
    for (std::size_t r = rounds_.size(); r > 0; --r)
      rounds_[r - 1]->extend(side, levels[r], levels[r - 1]);
    for (Index i = 0; i < column.rows; ++i) column[i][0] = levels[0][i];
    return true;
  }

  // Paths and traps slow iteration, so where there are many they are removed first.
  void begin_iteration(Index products) {
    if (allowed_.reduction) {
      const bool twigs = has_many_twigs(system_);
      const Index traps =
          twigs ? 0 : length(find_weak_blocks(system_, 0.05, engine_.runtime).members);
      if (twigs || traps > kFewAnchors + system_.size() / 1000) reduce();
      if (core_) return;
      if (!twigs && traps == 0) return iterate_around({}, products);
    }
    try_blocks(1e-3, products);
  }

  void try_blocks(double weak, Index products) {
    auto [blocks, anchors] = find_weak_blocks(system_, weak, engine_.runtime);
    // Each anchor costs a solve of the whole system, so many blocks are better eliminated.
    if (length(blocks) > kFewAnchors && weak <= 1e-3 && allowed_.jumps > 0 &&
        take(std::make_unique<BlockJumps>(system_, blocks, engine_))) {
      return hand_over(allowed_.reduction, allowed_.jumps - 1);
    }
    iterate_around(std::move(anchors), products);
  }

  void iterate_around(std::vector<int> anchors, Index products) {
    if (length(anchors) > kMostAnchors ||
        (attempt_ > 1 && products == tried_.second && anchors == tried_.first)) {
      return;
    }
    tried_ = {anchors, products};
    iteration_.emplace(system_, std::move(anchors), products, engine_);
  }

  // From the cheapest method to the dearest.
  void change_method() {
    if (std::exchange(on_trial_, false)) return eliminate_if_cheap();
    const Index patient = std::clamp<Index>(40'000'000'000 / system_.entries(), 2000, 200000);
    // Ordering a huge tangled graph takes minutes, and only shows that it cannot be eliminated.
    const bool orderable =
        system_.entries() < 3'000'000 || !looks_tangled(system_, engine_.runtime);
    switch (attempt_++) {
      case 0:
        return begin_iteration(allowed_.reduction ? 600 : std::max<Index>(1000, patient / 20));
      case 1:
        return reduce();
      case 2:
        return try_blocks(1e-3, std::max<Index>(1000, patient / 20));
      case 3:
        return orderable ? eliminate_within(1e11) : void();
      case 4:
        return try_blocks(1e-7, 1000);
      case 5:
        return try_blocks(0.05, 1000);
      case 6:
        return try_blocks(0.4, 1000);
      case 7:
        return try_blocks(1e-3, patient);
      case 8:
        return orderable ? eliminate_within(1e14) : void();
      default:
        throw fastmarkov_error(
            "No answer for these " + number_text(system_.size()) +
            " states could be proved. They mix too slowly for iteration, and elimination needs " +
            (orderable ? number_text(planned_bytes_ / 1e9, 3) + " GB (see `fastmarkov.max_gb`)."
                       : "more memory than a machine has."));
    }
  }

  static constexpr int kLeastIterated = 600;
  static constexpr Index kFewAnchors = 8;
  static constexpr Index kMostAnchors = 1000;
  const System& system_;
  Engine& engine_;
  Index solves_;
  Allowance allowed_;
  std::vector<std::unique_ptr<Rewriting>> rounds_;
  std::unique_ptr<Solver> core_;
  std::optional<Stages> stages_;
  std::vector<std::unique_ptr<Solver>> parts_;
  std::optional<DirectSolver> direct_;
  std::optional<AggregatedSolver> iteration_;
  std::pair<std::vector<int>, Index> tried_;
  int attempt_ = 0;
  double planned_work_ = 0;
  double planned_bytes_ = 0;
  bool on_trial_ = false;
  bool needs_even_source_ = false;
  double error_bound_ = 0;
};

// The expected visits to each of `places` from itself, the diagonal of (I - Q)^-1.
inline Buffer<Wide> own_visits(Solver& solver, Index n, Span<int> places, Runtime& runtime) {
  const Index width = std::clamp<Index>((Index{1} << 21) / n, 1, 192);
  Buffer<Wide> visits(places.size());
  Buffer<Wide> columns;
  for (Index first = 0; first < places.size(); first += width) {
    const Index count = std::min(width, places.size() - first);
    columns.assign(n * count, Wide());
    const Block<Wide> x = as_block(columns, n, count);
    for (Index c = 0; c < count; ++c) x[places[first + c]][c] = 1;
    solver.solve(Side::kRight, x, false);
    for (Index c = 0; c < count; ++c) visits[first + c] = x[places[first + c]][c];
    runtime.checkpoint();
  }
  return visits;
}

}  // namespace fastmarkov
