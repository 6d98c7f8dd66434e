#pragma once

#include <numeric>

#include "rows.h"

namespace fastmarkov {

// The product of two matrices by rows (Gustavson 1978), in bands that are joined on writing.
// Entries that underflow are dropped. With `stochastic`, each row is rescaled to sum to one.
class SparseProduct {
 public:
  SparseProduct(const Rows& a, const Rows& b, int columns, bool stochastic, Runtime& runtime)
      : runtime_(runtime), grain_(a.grain(kFineGrain)), bands_((a.count + grain_ - 1) / grain_) {
    std::vector<Buffer<double>> sums(runtime.threads());
    std::atomic<Index> entries{0};
    runtime.expect(a.count);
    runtime.parallel_ranges(a.count, grain_, [&](Index first, Index last, int worker) {
      sums[worker].resize(columns, 0.0);
      OwnedRows& band = bands_[first / grain_];
      Buffer<int> touched;
      for (Index i = first; i < last; ++i) {
        add_row(a, static_cast<int>(i), b, sums[worker], touched, band);
        if (stochastic) write_shares(band.view(), static_cast<int>(i - first), band.value.data());
        if (length(touched) > 256) runtime.checkpoint();
      }
      entries += length(band.to);
      runtime.require_memory(36 * static_cast<double>(entries), "This product, so far,");
      runtime.advance(last - first);
    });
    require_few_entries(static_cast<double>(entries));
    start_.reserve(a.count + 1);
    for (const OwnedRows& band : bands_) {
      const int offset = start_.back();
      for (Index i = 1; i < length(band.start); ++i) start_.push_back(offset + band.start[i]);
    }
  }

  const Buffer<int>& start() const { return start_; }

  void write(int* to, double* value) {
    runtime_.parallel_for(length(bands_), [&](Index i, int) {
      const OwnedRows band = std::move(bands_[i]);
      std::copy(band.to.begin(), band.to.end(), to + start_[i * grain_]);
      std::copy(band.value.begin(), band.value.end(), value + start_[i * grain_]);
    });
  }

 private:
  static void add_row(const Rows& a, int i, const Rows& b, Buffer<double>& sums,
                      Buffer<int>& touched, OwnedRows& band) {
    Index terms = 0;
    for (int e = a.start[i]; e < a.start[i + 1]; ++e) {
      terms += b.degree(a.to[e]);
      if (e + 8 >= a.entries()) continue;
      const int ahead = b.start[a.to[e + 8]];
      __builtin_prefetch(b.to + ahead);
      __builtin_prefetch(b.value + ahead);
    }
    // With many terms it is quicker to look at every column than to list and sort those touched.
    const bool scan = terms >= length(sums) / 8;
    touched.resize(scan ? length(sums) : terms + 1);
    Index count = 0;
    for (int e = a.start[i]; e < a.start[i + 1]; ++e) {
      const double scale = a.value[e];
      for (int f = b.start[a.to[e]], end = b.start[a.to[e] + 1]; f < end; ++f) {
        double& sum = sums[b.to[f]];
        if (!scan) {
          touched[count] = b.to[f];
          count += sum == 0 ? 1 : 0;
        }
        sum += scale * b.value[f];
      }
    }
    if (scan) {
      std::iota(touched.begin(), touched.end(), 0);
    } else {
      touched.resize(count);
      std::sort(touched.begin(), touched.end());
    }
    for (const int j : touched) {
      if (sums[j] > 0) band.add(j, std::exchange(sums[j], 0));
    }
    band.end_row();
  }

  Runtime& runtime_;
  Index grain_;
  std::vector<OwnedRows> bands_;
  Buffer<int> start_ = Buffer<int>(1, 0);
};

}  // namespace fastmarkov
