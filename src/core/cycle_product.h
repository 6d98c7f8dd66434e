#pragma once

#include "propagate.h"

namespace fastmarkov {

// The dense product of a schedule's steps, which is the chain seen once a cycle. Every term is
// positive, so tiny chances keep their digits.
class CycleProduct {
 public:
  CycleProduct(const Schedule& graphs, Engine& engine)
      : graphs_(graphs),
        engine_(engine),
        n_(graphs.models[0].nodes()),
        product_(n_ * n_),
        power_(n_ * n_),
        spare_(n_ * n_),
        row_(graphs.most_rows()) {}

  // By rows. Empty if a row is unknown, or a chance might underflow.
  Buffer<double> run() {
    const Index size = graphs_.phase.size();
    bool is_first = true;
    for (Index t = 0, end = 0; t < size; t = end) {
      while (end < size && graphs_.phase_at(end) == graphs_.phase_at(t)) ++end;
      if (!read_step(graphs_.models[graphs_.phase_at(t)].rows)) return {};
      for (Index times = end - t; times > 0; times /= 2) {
        if (times % 2 == 1 && std::exchange(is_first, false)) {
          product_ = power_;
        } else if (times % 2 == 1 && !multiply(product_)) {
          return {};
        }
        if (times > 1 && !multiply(power_)) return {};
      }
    }
    return std::move(product_);
  }

 private:
  // No product of two such entries underflows.
  static bool is_in_range(const Buffer<double>& x) {
    return std::none_of(x.begin(), x.end(), [](double p) { return p > 0 && p < 1e-145; });
  }

  bool read_step(const Rows& rows) {
    Stepper stepper(rows, static_cast<int>(n_), engine_.runtime);
    for (int i = 0; i < n_; ++i) {
      if (rows.degree(i) == 0) return false;
      stepper.forward_from(i, row_.data());
      std::copy_n(row_.begin(), n_, power_.begin() + i * n_);
    }
    engine_.runtime.checkpoint();
    return is_in_range(power_);
  }

  // x = x * power_
  bool multiply(Buffer<double>& x) {
    std::fill(spare_.begin(), spare_.end(), 0.0);
    engine_.multiply_add(as_block(spare_, n_, n_), as_block(x, n_, n_), as_block(power_, n_, n_));
    x.swap(spare_);
    return is_in_range(x);
  }

  const Schedule& graphs_;
  Engine& engine_;
  Index n_;
  Buffer<double> product_;
  Buffer<double> power_;
  Buffer<double> spare_;
  Buffer<double> row_;
};

}  // namespace fastmarkov
