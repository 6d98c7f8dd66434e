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
  // At most `expected` keys will be added: by `add` if `weighted`, else by `add_each`.
  CellTable(const KeyLayout& layout, Index expected, bool weighted)
      : layout_(layout), expected_(expected), weighted_(weighted) {
    const int width = layout.width();
    if (width > 23 || (Index{1} << width) > std::max<Index>(256, 8 * expected)) return;
    // Copies of a small table let successive additions to one cell overlap.
    lane_bits_ = width <= 8 && expected > 4096 ? 2 : 0;
    const std::size_t size = std::size_t{1} << (width + lane_bits_);
    if (weighted || expected > INT_MAX) {
      sums_.assign(size, 0.0);
    } else {
      counts_.assign(size, 0);
    }
  }

  const KeyLayout& layout() const { return layout_; }

  void add(std::uint64_t key, double weight) {
    if (!sums_.empty()) {
      sums_[key << lane_bits_] += weight;
    } else if (!counts_.empty()) {
      counts_[key << lane_bits_] += static_cast<std::uint32_t>(weight);
    } else if (weight != 0) {
      if (cells_.empty()) cells_.reserve(std::min(expected_, kListLimit));
      cells_.push_back({key, weight});
    }
  }

  // Adds one to each key's cell.
  void add_each(const Single* keys, Index n, Runtime& runtime) {
    if (!is_dense()) {
      if (singles_.empty()) singles_.reserve(std::min(expected_, kListLimit) + n);
      singles_.insert(singles_.end(), keys, keys + n);
      if (length(singles_) >= std::max(kListLimit, 2 * length(cells_))) compact(runtime);
      return;
    }
    with_array(*this, [&](auto& array, auto&) {
      auto* cells = array.data();
      if (lane_bits_ > 0) {
        for (Index i = 0; i < n; ++i) cells[(keys[i].key << 2) | (i & 3)] += 1;
      } else {
#pragma GCC unroll 4
        for (Index i = 0; i < n; ++i) cells[keys[i].key] += 1;
      }
    });
  }

  // Moves every cell to `layout`, with its symbols replaced through `map`.
  void translate(const KeyLayout& layout, const SymbolMap& map) {
    bool same = layout.bits == layout_.bits;
    for (std::size_t s = 0; s < map.size(); ++s) same = same && map[s] == s;
    if (same) return;
    const auto moved = [&](std::uint64_t key) {
      return layout_.translate(key, layout, map.data());
    };
    CellTable target(layout, expected_, weighted_);
    if (!is_dense() && !target.is_dense()) {
      for (Single& single : singles_) single.key = moved(single.key);
      for (Cell& cell : cells_) cell.key = moved(cell.key);
      layout_ = layout;
      return;
    }
    if (is_dense() && target.is_dense() && layout_.depth == 1 &&
        lane_bits_ + target.lane_bits_ == 0) {
      with_array(target, [&](auto& from, auto& to) {
        for (std::size_t row = 0; row < from.size(); row += std::size_t{1} << layout_.bits) {
          if (layout_.context(row) >= map.size()) continue;
          auto* target_row = &to[moved(row)];
          for (std::size_t s = 0; s < map.size(); ++s) target_row[map[s]] += from[row + s];
        }
      });
    } else {
      for_each([&](std::uint64_t key, auto weights) {
        for (Index i = 0; i < weights.size(); ++i) {
          if (weights[i] != 0) target.add(moved(key + i), weights[i]);
        }
      });
    }
    *this = std::move(target);
  }

  // The sum of tables in one layout, whose `for_each` gives each key once, in order.
  static CellTable combine(std::vector<CellTable> tables, Runtime& runtime) {
    if (!tables[0].is_dense()) {
      CellTable total(tables[0].layout_, tables[0].expected_, tables[0].weighted_);
      total.take_sorted(tables, runtime);
      return total;
    }
    for (std::size_t t = 1; t < tables.size(); ++t) {
      tables[0].with_array(tables[t], [](auto& total, auto& part) {
        std::transform(total.begin(), total.end(), part.begin(), total.begin(), std::plus<>());
      });
    }
    return std::move(tables[0]);
  }

  // Calls visit(key, weights) for the keys from `low` and below `high`. Only a combined table has
  // them in order, as those limits need. Several weights, some of them zero, are for the states
  // from that key's on, in one context.
  template <class Visit>
  void for_each(const Visit& visit, std::uint64_t low = 0, std::uint64_t high = UINT64_MAX) const {
    for_each_entry(counts_, low, high, visit);
    for_each_entry(sums_, low, high, visit);
    const auto visit_one = [&](std::uint64_t key, double weight) {
      visit(key, Span<double>(&weight, 1));
    };
    for_each_run(between(singles_, low, high), visit_one);
    for_each_run(between(cells_, low, high), visit_one);
  }

  // Keys that cut a combined table into stretches of whole rows, each worth a thread's while.
  std::vector<std::uint64_t> cuts() const {
    const Index size = length(counts_) + length(sums_) + length(singles_) + length(cells_);
    std::vector<std::uint64_t> keys(1, 0);
    for (Index i = kGrain; i + kGrain < size; i += kGrain) {
      const std::uint64_t key = is_dense() ? i : cells_.empty() ? singles_[i].key : cells_[i].key;
      keys.push_back(key >> layout_.bits << layout_.bits);
    }
    keys.push_back(UINT64_MAX);
    return keys;
  }

 private:
  static constexpr Index kListLimit = 1 << 23;

  bool is_dense() const { return !counts_.empty() || !sums_.empty(); }

  // Calls work(this table's array, the other's).
  template <class Work>
  void with_array(CellTable& other, const Work& work) {
    counts_.empty() ? work(sums_, other.sums_) : work(counts_, other.counts_);
  }

  template <class Number, class Visit>
  void for_each_entry(const Buffer<Number>& array, std::uint64_t low, std::uint64_t high,
                      const Visit& visit) const {
    const int bits = lane_bits_;
    const Number* first = array.data();
    high = std::min<std::uint64_t>(high, array.size() >> bits);
    const Index states = static_cast<Index>(layout_.mask(1)) + 1 - kFirstState;
    for (std::uint64_t key = low; key < high;) {
      const Number* lanes = first + (key << bits);
      if (bits == 0 && layout_.last(key) == kFirstState) {
        visit(key, Span<Number>(lanes, states));
        key += states;
        continue;
      }
      const Number weight = bits == 0 ? *lanes : lanes[0] + lanes[1] + lanes[2] + lanes[3];
      if (weight != 0) visit(key, Span<Number>(&weight, 1));
      ++key;
    }
  }

  template <class Record>
  static Span<Record> between(const Buffer<Record>& records, std::uint64_t low,
                              std::uint64_t high) {
    const auto place = [&](std::uint64_t key) {
      return std::partition_point(records.data(), records.data() + records.size(),
                                  [key](const Record& record) { return record.key < key; });
    };
    return {place(low), place(high) - place(low)};
  }

  template <class Records, class Visit>
  static void for_each_run(const Records& records, const Visit& visit) {
    for (Index i = 0; i < length(records);) {
      const std::uint64_t key = records[i].key;
      double weight = 0;
      for (; i < length(records) && records[i].key == key; ++i) weight += records[i].weight;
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
  bool weighted_;
  int lane_bits_ = 0;
  Buffer<std::uint32_t> counts_;  // Half the size of `sums_`, so more of it stays in cache.
  Buffer<double> sums_;
  Buffer<Single> singles_;
  Buffer<Cell> cells_;
};

}  // namespace fastmarkov
