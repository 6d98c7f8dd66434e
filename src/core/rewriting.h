#pragma once

#include <optional>

#include "entries.h"
#include "system.h"
#include "wide.h"

namespace fastmarkov {

// A system rewritten, exactly and with no subtraction, as one that is easier to iterate on.
class Rewriting {
 public:
  Rewriting() = default;
  Rewriting(const Rewriting&) = delete;
  Rewriting& operator=(const Rewriting&) = delete;
  virtual ~Rewriting() = default;

  // Whether nothing could be gained, so that there is no `rest`.
  bool is_empty() const { return !rest_; }
  const System& rest() const { return *rest_; }

  // Only the last of several rewritings is solved, so the others' memory can go.
  void release_graph() { graph_ = OwnedRows(); }

  // The right-hand side for the rest.
  virtual Buffer<Wide> restrict(Side side, const Buffer<Wide>& b) = 0;

  // Turns `b` into the whole solution, given that of the rest.
  virtual void extend(Side side, const Buffer<Wide>& solved, Buffer<Wide>& b) = 0;

 protected:
  // A move of the rest. The node after its last stands for the exit.
  void add_move(int i, int j, double p) {
    if (i == j) return;
    from_.push_back(i + 1);
    to_.push_back(j + 1);
    value_.push_back(p);
  }

  void make_rest(int count, Runtime& runtime) {
    require_few_entries(static_cast<double>(from_.size()));
    const Buffer<int> from = std::move(from_);
    const Buffer<int> to = std::move(to_);
    const Buffer<double> value = std::move(value_);
    graph_ = EntryRows(from, to, value, count + 1, runtime).owned();
    std::vector<int> nodes(count);
    std::iota(nodes.begin(), nodes.end(), 0);
    rest_.emplace(graph_.view(), std::move(nodes));
  }

 private:
  Buffer<int> from_;
  Buffer<int> to_;
  Buffer<double> value_;
  OwnedRows graph_;
  std::optional<System> rest_;
};

}  // namespace fastmarkov
