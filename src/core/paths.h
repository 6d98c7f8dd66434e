#pragma once

#include <numeric>

#include "sampler.h"

namespace fastmarkov {

// Simulates paths. Step t of path i always uses word t of stream i.
class PathSimulator {
 public:
  // `starts` holds a node (from 1) for each path, or one for all.
  PathSimulator(const Schedule& schedule, Span<int> starts, Index paths, RandomStream seed,
                Runtime& runtime)
      : schedule_(schedule),
        sampler_(schedule),
        starts_(starts),
        paths_(paths),
        seed_(seed),
        runtime_(runtime) {}

  // Writes `steps + 1` states (from 1) for each path.
  void fixed_length(Index steps, int* out) {
    const Index size = steps + 1;
    const bool threaded = prepare(static_cast<double>(paths_ * steps));
    for (Index i = 0; i < paths_; ++i) out[i * size] = start(i) + 1;
    runtime_.expect(static_cast<double>(paths_ * steps));
    if (threaded && paths_ < kLanes && steps > kGrain / 4 && paths_merge(steps, out)) {
      for (Index i = 0; i < paths_; ++i) speculate(i, steps, out + i * size);
    } else {
      const Index grain = kLanes * std::max<Index>(1, kGrain / (kLanes * size));
      runtime_.parallel_ranges(
          paths_, paths_ < 2 * kLanes && size > kGrain ? 1 : grain,
          [&](Index first, Index last, int) {
            walk_all(first, last, steps, [&](Index i) { return lane(i, 0, out + i * size); });
          },
          threaded);
    }
    to_states(out, paths_ * size);
  }

  // Paths that stop at a state flagged in `stop`, or after `steps`; returned in batches.
  std::vector<Buffer<int>> until(Index steps, Span<int> stop, double* lengths) {
    runtime_.expect(static_cast<double>(paths_));
    Ending ending{steps, stop, lengths, {0}};
    // The first paths show how long the others are likely to be.
    std::vector<Buffer<int>> batches;
    Index tried = 0;
    Index states = 0;
    for (Index count = 1; tried < paths_ && states < kGrain / 4; tried += count, count *= 2) {
      count = std::min(count, paths_ - tried);
      walk_until<1>(tried, tried + count, ending, &batches.emplace_back());
      states += length(batches.back());
    }
    const Index left = paths_ - tried;
    if (left == 0) return batches;
    const bool threaded = prepare(static_cast<double>(left) * static_cast<double>(states / tried));
    const Index grain = kLanes * grain_for(tried, states, kGrain / 4);
    const Index known = length(batches);
    batches.resize(known + (left + grain - 1) / grain * kLanes);
    runtime_.parallel_ranges(
        left, grain,
        [&](Index first, Index last, int) {
          walk_until<kLanes>(tried + first, tried + last, ending,
                             &batches[known + first / grain * kLanes]);
        },
        threaded);
    return batches;
  }

 private:
  static constexpr Index kLanes = 8;

  struct Lane {
    RandomStream stream;
    int node;
    Index time;
    int* out;  // The place of position `time`.
  };

  // When paths end, and what has been written of them.
  struct Ending {
    Index steps;
    Span<int> stop;
    double* lengths;
    std::atomic<Index> states;
  };

  // Each lane takes its share of the paths in turn, and writes their states to its own batch.
  template <int kCount>
  void walk_until(Index first, Index last, Ending& ending, Buffer<int>* batches) {
    struct Walker {
      Index path;
      Index end;
      Lane lane;
      Buffer<int> states;
    };
    std::array<Walker, kCount> walkers;
    int active = 0;
    for (int i = 0; i < kCount; ++i) {
      Walker& walker = walkers[i];
      walker.path = first + (last - first) * i / kCount;
      walker.end = first + (last - first) * (i + 1) / kCount;
      if (walker.path == walker.end) continue;
      walker.lane = lane(walker.path, 0, nullptr);
      ++active;
    }
    const Model& model = schedule_.models[0];
    for (Index written = 0; active > 0;) {
      for (auto& [path, end, at, states] : walkers) {
        if (path == end) continue;
        const int state = model.state_of(at.node);
        states.push_back(state + 1);
        ++written;
        if (ending.stop[state] == 0 && at.time < ending.steps) {
          at.node = sampler_.step(at.node, schedule_.phase_at(++at.time), at.stream.next());
          continue;
        }
        ending.lengths[path++] = static_cast<double>(at.time + 1);
        if (path < end) at = lane(path, 0, nullptr);
        active -= path == end ? 1 : 0;
      }
      if (written < kGrain && active > 0) continue;
      runtime_.require_memory(12 * static_cast<double>(ending.states += std::exchange(written, 0)),
                              "Going on until `until` is reached (set `steps`)");
      runtime_.checkpoint();
    }
    for (int i = 0; i < kCount; ++i) batches[i] = std::move(walkers[i].states);
    runtime_.advance(last - first);
  }

  int start(Index path) const { return starts_[starts_.size() == 1 ? 0 : path] - 1; }

  Lane lane(Index path, Index time, int* out) const {
    return {seed_.substream(path).skipped(time), start(path), time, out + time};
  }

  // Builds every table only if the simulation is long enough to use most of them.
  bool prepare(double steps) {
    if (steps < static_cast<double>(std::max(kGrain, 2 * sampler_.row_count()))) return false;
    sampler_.build_all(runtime_);
    return true;
  }

  // Lanes advance in turn, so that each one's wait for memory overlaps the others'.
  template <std::size_t kCount, bool kPhased>
  void walk(std::array<Lane, kCount> lanes, Index steps) {
    for (Index done = 0; done < steps;) {
      const Index stop = std::min(steps, done + kGrain);
      for (Index t = done + 1; t <= stop; ++t) {
#pragma GCC unroll 8
        for (Lane& lane : lanes) {
          const int phase = kPhased ? schedule_.phase[lane.time + t] - 1 : 0;
          const std::uint64_t word = lane.stream.next();
          if constexpr (kCount == 1)
            __builtin_prefetch(sampler_.likely_slot(lane.node, phase, word));
          lane.node = sampler_.step(lane.node, phase, word);
          lane.out[t] = lane.node + 1;
        }
      }
      if (steps >= 4096) runtime_.advance((stop - done) * static_cast<Index>(kCount));
      done = stop;
    }
  }

  template <std::size_t kCount, class MakeLane>
  Index walk_groups(Index first, Index last, Index steps, const MakeLane& make_lane) {
    for (; first + static_cast<Index>(kCount) <= last; first += kCount) {
      std::array<Lane, kCount> lanes{};
      for (std::size_t i = 0; i < kCount; ++i) lanes[i] = make_lane(first + static_cast<Index>(i));
      if (schedule_.phase.empty()) {
        walk<kCount, false>(lanes, steps);
      } else {
        walk<kCount, true>(lanes, steps);
      }
    }
    return first;
  }

  template <class MakeLane>
  void walk_all(Index first, Index last, Index steps, const MakeLane& make_lane) {
    walk_groups<1>(walk_groups<kLanes>(first, last, steps, make_lane), last, steps, make_lane);
    if (steps < 4096) runtime_.advance((last - first) * steps);
  }

  // Walks on from the node stored at `time` until it meets the stored path. Returns whether it did.
  bool rejoin(Index path, Index time, Index end, int* out) {
    RandomStream stream = seed_.substream(path).skipped(time);
    for (int node = out[time] - 1; ++time <= end;) {
      node = sampler_.step(node, schedule_.phase_at(time), stream.next());
      if (out[time] == node + 1) return true;
      out[time] = node + 1;
      if (time % kGrain == 0) runtime_.checkpoint();
    }
    return false;
  }

  Index piece_count() const { return 4 * kLanes * std::min(runtime_.threads(), 16); }

  // A trial of whether walks from different nodes soon meet when they share their random words.
  bool paths_merge(Index steps, int* out) {
    const Index trial = std::min<Index>(4099, steps / piece_count());
    walk_all(0, 2, trial, [&](Index i) { return lane(0, i * trial, out); });
    return rejoin(0, trial, 2 * trial, out);
  }

  // One path is a chain of dependent loads. So its pieces are walked side by side from a guess,
  // then each is redone from its true start until it meets the guess. The path is the same.
  void speculate(Index path, Index steps, int* out) {
    const Index pieces = piece_count();
    const Index size = (steps / pieces - 1) | 1;
    runtime_.parallel_ranges(pieces, kLanes, [&](Index first, Index last, int) {
      walk_all(first, last, size, [&](Index i) { return lane(path, i * size, out); });
    });
    for (Index i = 1; i < pieces; ++i) rejoin(path, i * size, (i + 1) * size, out);
    std::fill(out + pieces * size + 1, out + steps + 1, 0);
    rejoin(path, pieces * size, steps, out);
  }

  void to_states(int* nodes, Index n) {
    const Model& model = schedule_.models[0];
    if (model.contexts.empty()) return;
    runtime_.parallel_ranges(n, kGrain, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) nodes[i] = model.state_of(nodes[i] - 1) + 1;
    });
  }

  const Schedule& schedule_;
  Sampler sampler_;
  Span<int> starts_;
  Index paths_;
  RandomStream seed_;
  Runtime& runtime_;
};

// Draws indices (from 1) in proportion to `weights`, by inversion.
inline void draw_indices(Span<double> weights, RandomStream stream, Index n, int* out) {
  Buffer<double> cumulative(weights.size());
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
  require_intact(!weights.empty() && cumulative.back() > 0 && cumulative.back() < INFINITY);
  for (Index i = 0; i < n; ++i) {
    const double point = stream.uniform() * cumulative.back();
    const auto place = std::lower_bound(cumulative.begin(), cumulative.end() - 1, point);
    out[i] = static_cast<int>(place - cumulative.begin()) + 1;
  }
}

}  // namespace fastmarkov
