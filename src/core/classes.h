#pragma once

#include <numeric>

#include "search.h"

namespace fastmarkov {

// The communicating classes, numbered from 0 in the order of their first nodes.
class Classes {
 public:
  Buffer<int> of;
  std::vector<int> first;
  std::vector<char> closed;           // An unknown row is not closed.
  std::vector<int> downstream_first;  // The classes, each after all that it leads to.

  // The nodes in `cut` are taken to have no moves, and their `closed` means nothing.
  Classes(const Rows& graph, Runtime& runtime, const std::vector<int>& cut = {})
      : of(graph.count, -1), graph_(graph), runtime_(runtime), open_(cut.size(), 0) {
    for (const int node : cut) of[node] = count_++;
    if (graph.entries() > kFineGrain) take_giant_class();
    for (int node = 0; node < graph.count; ++node) {
      if (of[node] < 0) take_classes_from(node);
    }
    std::vector<int>& number = downstream_first;
    number.assign(count_, -1);
    for (int node = 0; node < graph.count; ++node) {
      if (number[of[node]] < 0) {
        number[of[node]] = static_cast<int>(first.size());
        first.push_back(node);
        closed.push_back(open_[of[node]] == 0 && graph.degree(node) > 0 ? 1 : 0);
      }
      of[node] = number[of[node]];
    }
  }

  // Each class's period, or 0 if it has no cycle. Leaving a hub, a row past `nodes`, takes no time.
  std::vector<int> periods(int nodes) const {
    std::vector<int> period(first.size(), 0);
    Buffer<int> time(graph_.count, -1);
    std::vector<int> queue;
    for (int c = 0; c < length(first); ++c) {
      queue.assign(1, first[c]);
      time[first[c]] = 0;
      for (std::size_t head = 0; head < queue.size() && period[c] != 1; ++head) {
        const int node = queue[head];
        const int arrival = time[node] + (node < nodes ? 1 : 0);
        for (int e = graph_.start[node]; e < graph_.start[node + 1]; ++e) {
          const int next = graph_.to[e];
          if (of[next] != c) continue;
          if (time[next] < 0) {
            time[next] = arrival;
            queue.push_back(next);
          } else if (arrival != time[next]) {
            period[c] = std::gcd(period[c], arrival - time[next]);
          }
        }
        if (head % kGrain == 0) runtime_.checkpoint();
      }
    }
    return period;
  }

 private:
  struct Frame {
    int node;
    int edge;
    int low;
    bool open;
  };

  // Large real graphs are mostly one class: what a node in it reaches, and is reached by.
  void take_giant_class() {
    const int* last = graph_.to + graph_.entries() - 1;
    const auto is_uncut = [this](int node) { return of[node] < 0; };
    const int pivot = *std::find_if(graph_.to + graph_.entries() / 2, last, is_uncut);
    if (!is_uncut(pivot)) return;
    Buffer<int> depth(graph_.count, -1);
    const Buffer<int> reached = search(graph_, {pivot}, depth, is_uncut, runtime_);
    std::vector<char> returns(graph_.count, 0);
    returns[pivot] = 1;
    Buffer<int> pending;
    pending.reserve(reached.size());
    for (int node = 0; node < graph_.count; ++node) {
      if (depth[node] >= 0 && node != pivot && is_uncut(node)) pending.push_back(node);
    }
    if (!mark_by_passes(graph_, pending, returns, runtime_)) return;
    for (const int node : pending) {
      if (of[node] < 0) take_classes_from(node);
    }
    for (int node = 0; node < graph_.count; ++node)
      of[node] = returns[node] != 0 ? count_ : of[node];
    open_.push_back(pending.empty() ? 0 : 1);
    ++count_;
  }

  // Tarjan's algorithm on an explicit stack. A node on the path has `of` set to -2 - its place.
  void take_classes_from(int root) {
    const auto enter = [&](int node) {
      const auto place = static_cast<int>(path_.size());
      of[node] = -2 - place;
      path_.push_back(node);
      frames_.push_back({node, graph_.start[node], place, false});
      if (++entered_ % kGrain == 0) runtime_.checkpoint();
    };
    enter(root);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      const int end = graph_.start[frame.node + 1];
      for (; frame.edge < end && of[graph_.to[frame.edge]] != -1; ++frame.edge) {
        const int mark = of[graph_.to[frame.edge]];
        frame.open = frame.open || mark >= 0;
        if (mark < 0) frame.low = std::min(frame.low, -2 - mark);
      }
      if (frame.edge < end) {
        enter(graph_.to[frame.edge]);
        continue;
      }
      const Frame done = frame;
      frames_.pop_back();
      if (done.low < -2 - of[done.node]) {
        frames_.back().low = std::min(frames_.back().low, done.low);
        frames_.back().open = frames_.back().open || done.open;
        continue;
      }
      for (; length(path_) > done.low; path_.pop_back()) of[path_.back()] = count_;
      open_.push_back(done.open ? 1 : 0);
      ++count_;
    }
  }

  Rows graph_;
  Runtime& runtime_;
  int count_ = 0;
  Index entered_ = 0;
  std::vector<char> open_;
  std::vector<int> path_;
  std::vector<Frame> frames_;
};

}  // namespace fastmarkov
