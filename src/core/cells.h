#pragma once

#include "keys.h"
#include "radix_sort.h"

namespace fastmarkov {

struct Cell {
  std::uint64_t key;
  double weight;
};

// A cell of weight one, in half the space.
struct Single {
  std::uint64_t key;
  static constexpr double weight = 1;
};

// Sums of weights by key: an array where the keys are few, else a list to be sorted.
class CellTable {
 public:
  CellTable(const KeyLayout& layout, Index expected) : layout_(layout), expected_(expected) {
    const int width = layout.width();
    if (width > 22 || (Index{1} << width) > std::max<Index>(256, 8 * expected)) return;
    // Copies of a small table let successive additions to one cell overlap.
    lane_bits_ = width <= 8 && expected > 4096 ? 2 : 0;
    dense_.assign(std::size_t{1} << (width + lane_bits_), 0.0);
  }

  const KeyLayout& layout() const { return layout_; }

  void add(std::uint64_t key, double weight) {
    if (!dense_.empty()) {
      dense_[key << lane_bits_] += weight;
    } else if (weight != 0) {
      if (cells_.empty()) cells_.reserve(std::min(expected_, kListLimit));
      cells_.push_back({key, weight});
    }
  }

  // Adds one to each key's cell.
  void add_each(const Single* keys, Index n, Runtime& runtime) {
    double* dense = dense_.data();
    if (lane_bits_ > 0) {
      for (Index i = 0; i < n; ++i) dense[(keys[i].key << 2) | (i & 3)] += 1;
    } else if (!dense_.empty()) {
      for (Index i = 0; i < n; ++i) dense[keys[i].key] += 1;
    } else {
      if (singles_.empty()) singles_.reserve(std::min(expected_, kListLimit) + n);
      singles_.insert(singles_.end(), keys, keys + n);
      if (length(singles_) >= std::max(kListLimit, 2 * length(cells_))) compact(runtime);
    }
  }

  // Moves every cell to `layout`, with its symbols replaced through `map`.
  void translate(const KeyLayout& layout, const SymbolMap& map) {
    bool same = layout.bits == layout_.bits;
    for (std::size_t s = 0; s < map.size(); ++s) same = same && map[s] == s;
    if (same) return;
    CellTable target(layout, expected_);
    if (dense_.empty() && target.dense_.empty()) {
      for (Single& single : singles_) single.key = layout_.translate(single.key, layout, map.data());
      for (Cell& cell : cells_) cell.key = layout_.translate(cell.key, layout, map.data());
      layout_ = layout;
      return;
    }
    std::uint64_t row = UINT64_MAX;
    std::uint64_t target_row = 0;
    for_each([&](std::uint64_t key, double weight) {
      if (key >> layout_.bits != row) {
        row = key >> layout_.bits;
        target_row = layout_.translate(row << layout_.bits, layout, map.data());
      }
      target.add(target_row | map[layout_.last(key)], weight);
    });
    *this = std::move(target);
  }

  // The sum of tables in one layout, whose `for_each` gives each key once, in order.
  static CellTable combine(std::vector<CellTable> tables, Runtime& runtime) {
    CellTable total = std::move(tables[0]);
    if (total.dense_.empty()) {
      tables[0] = std::move(total);
      total = CellTable(tables[0].layout_, tables[0].expected_);
      total.take_sorted(tables, runtime);
      return total;
    }
    for (std::size_t t = 1; t < tables.size(); ++t) {
      for (std::size_t i = 0; i < total.dense_.size(); ++i) total.dense_[i] += tables[t].dense_[i];
    }
    return total;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    const std::size_t keys = dense_.size() >> lane_bits_;
    for (std::size_t key = 0; key < keys; ++key) {
      const double* lanes = &dense_[key << lane_bits_];
      const double weight = lane_bits_ == 0 ? *lanes : lanes[0] + lanes[1] + lanes[2] + lanes[3];
      if (weight != 0) visit(key, weight);
    }
    for_each_run(singles_, visit);
    for_each_run(cells_, visit);
  }

 private:
  static constexpr Index kListLimit = 1 << 23;

  template <class Record, class Visit>
  static void for_each_run(const Buffer<Record>& records, const Visit& visit) {
    for (std::size_t i = 0; i < records.size();) {
      const std::uint64_t key = records[i].key;
      double weight = 0;
      for (; i < records.size() && records[i].key == key; ++i) weight += records[i].weight;
      visit(key, weight);
    }
  }

  template <class Record>
  static Buffer<Record> sorted(const std::vector<Span<Record>>& lists, Runtime& runtime) {
    std::vector<Span<Record>> parts;
    Index total = 0;
    for (const Span<Record>& list : lists) {
      total += list.size();
      const Index first = lists.size() == 1 && total > kGrain ? total / 2 : list.size();
      parts.emplace_back(list.data, first);
      if (first < list.size()) parts.emplace_back(list.data + first, list.size() - first);
    }
    Buffer<Record> result(total);
    radix_sort(parts, result.data(), runtime);
    return result;
  }

  void fold_singles(Runtime& runtime) {
    for_each_run(sorted<Single>({singles_}, runtime), [&](std::uint64_t key, double weight) {
      cells_.push_back({key, weight});
    });
    singles_.clear();
  }

  // Merges repeats, so that memory follows the number of distinct cells and not of observations.
  void compact(Runtime& runtime) {
    fold_singles(runtime);
    const Buffer<Cell> all = sorted<Cell>({cells_}, runtime);
    cells_.clear();
    for_each_run(all, [&](std::uint64_t key, double weight) { cells_.push_back({key, weight}); });
  }

  void take_sorted(std::vector<CellTable>& tables, Runtime& runtime) {
    const bool weighted = std::any_of(tables.begin(), tables.end(),
                                      [](const CellTable& table) { return !table.cells_.empty(); });
    std::vector<Span<Single>> singles;
    std::vector<Span<Cell>> cells;
    for (CellTable& table : tables) {
      if (weighted) table.fold_singles(runtime);
      singles.emplace_back(table.singles_);
      cells.emplace_back(table.cells_);
    }
    singles_ = sorted(singles, runtime);
    cells_ = sorted(cells, runtime);
  }

  KeyLayout layout_;
  Index expected_;
  int lane_bits_ = 0;
  Buffer<double> dense_;
  Buffer<Single> singles_;
  Buffer<Cell> cells_;
};

}  // namespace fastmarkov
