#pragma once

#include <cstdlib>

#include "model.h"
#include "random.h"

namespace fastmarkov {

// Draws next nodes by Walker's alias method, one random word a step: its low bits pick a slot and
// the whole word picks one of the slot's two nodes. A row's table is built when first used.
class Sampler {
 public:
  explicit Sampler(const Schedule& schedule)
      : schedule_(schedule),
        hub_(schedule.models[0].nodes()),
        tables_(static_cast<Table*>(std::calloc(row_count(), sizeof(Table))), std::free) {
    if (!tables_) throw std::bad_alloc();
  }

  // Threads may share a sampler only after this.
  void build_all(Runtime& runtime) {
    prefer_huge_pages(tables_.get(), row_count() * sizeof(Table));
    stride_ = usual_width();
    Index total = 1 + stride_ * row_count();
    for (Index r = 0; r < row_count(); ++r) {
      if (width(r) <= stride_) {
        place(r, 1 + r * stride_);
      } else {
        total += place(r, total);
      }
    }
    slots_.resize(total);
    runtime.parallel_ranges(row_count(), grain_for(row_count(), total),
                            [&](Index first, Index last, int) {
                              Scratch scratch;
                              for (Index r = first; r < last; ++r) {
                                build(r, scratch);
                                if (width(r) < stride_) repeat_to_stride(r);
                              }
                            });
  }

  // The slot that `step` will probably need. Asked for early, it arrives with the table's place.
  const void* likely_slot(int node, int phase, std::uint64_t word) const {
    const Index row = phase * (Index{hub_} + 1) + node;
    return stride_ == 0 ? nullptr : &slots_[1 + row * stride_ + (word & (stride_ - 1))];
  }

  Index row_count() const { return length(schedule_.models) * (Index{hub_} + 1); }

  int step(int node, int phase, std::uint64_t word) {
    const Index base = phase * (Index{hub_} + 1);
    const int next = draw(base + node, word);
    if (__builtin_expect(next != hub_, 1)) return next;
    return schedule_.models[0].advance(node, draw(base + hub_, RandomStream::mix(word)));
  }

 private:
  struct Slot {
    std::uint64_t threshold;
    std::array<int, 2> nodes;  // Below the threshold, and from it on.
  };
  // Small, since a walk on a huge chain waits for one at every step. Offset 0 means not built.
  struct Table {
    std::uint32_t offset;
    std::uint32_t mask;
  };
  struct Scratch {
    std::vector<double> share;
    std::vector<int> light;
    std::vector<int> heavy;
  };

  int draw(Index row, std::uint64_t word) {
    const Table& table = tables_.get()[row];
    if (__builtin_expect(table.offset == 0, 0)) build_on_demand(row);
    const Slot& slot = slots_[table.offset + (word & table.mask)];
    return slot.nodes[word >= slot.threshold ? 1 : 0];
  }

  __attribute__((noinline)) void build_on_demand(Index row) {
    slots_.resize(length(slots_) + place(row, length(slots_)));
    build(row, scratch_);
  }

  // Returns the table's size.
  Index place(Index row, Index offset) {
    const Index size = width(row);
    require_few_entries(static_cast<double>(offset + size) / 2);
    tables_.get()[row] = {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size - 1)};
    return size;
  }

  const Model& model_of(Index row) const {
    return schedule_.models[row <= hub_ ? 0 : row / (hub_ + 1)];
  }
  int node_of(Index row) const { return static_cast<int>(row <= hub_ ? row : row % (hub_ + 1)); }
  int degree(Index row) const {
    const Rows& rows = model_of(row).rows;
    const int degree = node_of(row) < rows.count ? rows.degree(node_of(row)) : 0;
    require_intact(degree >= 0 && degree <= rows.entries());
    return degree;
  }
  Index width(Index row) const { return Index{1} << bit_width(std::max(1, degree(row)) - 1); }

  // On a huge chain whose rows are mostly alike, they are laid out at equal strides. Else 0.
  Index usual_width() const {
    if (row_count() < 2 * kGrain) return 0;
    std::array<Index, 33> rows{};
    Index slots = 0;
    for (Index r = 0; r < row_count(); ++r) {
      ++rows[bit_width(width(r) - 1)];
      slots += width(r);
    }
    Index stride = 1;
    for (Index bits = 0, fitting = rows[0]; 5 * fitting < 4 * row_count(); stride *= 2)
      fitting += rows[++bits];
    return 2 * stride * row_count() <= 3 * slots && slots < INT_MAX / 2 ? stride : 0;
  }

  // Copies of a table give the same draws.
  void repeat_to_stride(Index row) {
    Table& table = tables_.get()[row];
    Slot* slots = &slots_[table.offset];
    for (Index i = table.mask + 1; i < stride_; ++i) slots[i] = slots[i & table.mask];
    table.mask = static_cast<std::uint32_t>(stride_ - 1);
  }

  // Vose's construction. Padding slots have no share, so they always give their alias.
  void build(Index row, Scratch& scratch) {
    const Model& model = model_of(row);
    const int node = node_of(row);
    const Index size = width(row);
    Slot* slots = &slots_[tables_.get()[row].offset];
    if (degree(row) == 0) {
      slots[0] = {0, {node, node}};  // Callers have shown that no true path needs this row.
      return;
    }
    model.rows.check_row(node, node == hub_ ? model.states : model.columns());
    const int* to = model.rows.to + model.rows.start[node];
    const double* p = model.rows.value + model.rows.start[node];
    const int entries = degree(row);
    auto& [share, light, heavy] = scratch;
    share.assign(size, 0.0);
    light.resize(size + 1);
    heavy.resize(size + 1);
    Index lights = 0;
    Index heavies = 0;
    for (int i = 0; i < size; ++i) {
      int target = i < entries ? 0 : slots[0].nodes[0];
      if (i < entries) {
        share[i] = p[i] * static_cast<double>(size);
        target = to[i] == model.states ? hub_ : node == hub_ ? to[i] : model.advance(node, to[i]);
      }
      slots[i] = {0, {target, target}};
      light[lights] = heavy[heavies] = i;
      lights += share[i] < 1 ? 1 : 0;
      heavies += share[i] < 1 ? 0 : 1;
    }
    while (lights > 0 && heavies > 0) {
      const int taker = light[--lights];
      const int giver = heavy[heavies - 1];
      slots[taker].threshold = static_cast<std::uint64_t>(share[taker] * 0x1p63) << 1;
      slots[taker].nodes[1] = slots[giver].nodes[0];
      share[giver] = (share[giver] + share[taker]) - 1;
      if (share[giver] < 1) light[lights++] = heavy[--heavies];
    }
  }

  const Schedule& schedule_;
  int hub_;
  Index stride_ = 0;
  std::unique_ptr<Table, void (*)(void*)> tables_;
  Buffer<Slot> slots_ = Buffer<Slot>(1);
  Scratch scratch_;
};

}  // namespace fastmarkov
