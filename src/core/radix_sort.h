#pragma once

#include <algorithm>
#include <numeric>

#include "runtime.h"

namespace fastmarkov {

// An integer that sorts as the double does.
inline std::uint64_t sort_key(double value) {
  const std::uint64_t bits = bits_of(value + 0.0);  // Makes -0 equal to 0.
  return (bits >> 63) != 0 ? ~bits : bits | (std::uint64_t{1} << 63);
}

template <class Record>
void insertion_sort(Record* records, Index n) {
  for (Index i = 1; i < n; ++i) {
    const Record record = records[i];
    Index j = i;
    for (; j > 0 && records[j - 1].key > record.key; --j) records[j] = records[j - 1];
    records[j] = record;
  }
}

// Stable counting sort of `parts`, one after another, into `out`. Returns where each bucket ends.
template <class Record, class Bucket>
std::vector<Index> scatter(const std::vector<Span<Record>>& parts, Index buckets,
                           const Bucket& bucket_of, Record* out, Runtime& runtime) {
  std::vector<std::vector<Index>> next(parts.size(), std::vector<Index>(buckets, 0));
  const bool large = parts[0].size() > kGrain;
  const auto each_record = [&](const auto& visit) {
    runtime.parallel_for(
        length(parts),
        [&](Index part, int) {
          Index* place = next[part].data();
          const Span<Record> records = parts[part];
          runtime.parallel_ranges(
              records.size(), 16 * kGrain,
              [&](Index begin, Index end, int) {
                for (Index i = begin; i < end; ++i) visit(records[i], place[bucket_of(records[i])]);
              },
              false);
        },
        large);
  };
  each_record([](const Record&, Index& count) { ++count; });
  Index total = 0;
  for (Index b = 0; b < buckets; ++b) {
    for (std::vector<Index>& place : next) total += std::exchange(place[b], total);
  }
  each_record([out](const Record& record, Index& place) { out[place++] = record; });
  return std::move(next.back());
}

constexpr Index kFewRecords = 32;

template <class Record>
void radix_sort(const std::vector<Span<Record>>& parts, Record* out, Runtime& runtime);

template <class Record>
void sort_in_place(Record* records, Index n, Buffer<Record>& scratch, Runtime& runtime) {
  if (n <= kFewRecords) return insertion_sort(records, n);
  scratch.assign(records, records + n);
  radix_sort<Record>({scratch}, records, runtime);
}

// Stable sort by `key` of `parts` into `out`, most significant digit first.
template <class Record>
void radix_sort(const std::vector<Span<Record>>& parts, Record* out, Runtime& runtime) {
  Index n = 0;
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const Span<Record>& part : parts) {
    n += part.size();
    for (const Record& record : part) {
      low = std::min(low, record.key);
      high = std::max(high, record.key);
    }
  }
  if (n <= kFewRecords || low == high) {
    Record* place = out;
    for (const Span<Record>& part : parts) place = std::copy(part.begin(), part.end(), place);
    insertion_sort(out, n);
    return;
  }
  const int digit_bits = n > kGrain ? 10 : std::min(14, bit_width(n));
  const int shift = std::max(0, bit_width(high - low) - digit_bits);
  const std::vector<Index> ends = scatter(
      parts, static_cast<Index>((high - low) >> shift) + 1,
      [=](const Record& record) { return (record.key - low) >> shift; }, out, runtime);
  if (shift == 0) return;
  runtime.parallel_ranges(
      length(ends), grain_for(length(ends), n),
      [&](Index first, Index last, int) {
        Buffer<Record> copy;
        for (Index b = first; b < last; ++b) {
          Record* bucket = out + (b == 0 ? 0 : ends[b - 1]);
          sort_in_place(bucket, out + ends[b] - bucket, copy, runtime);
        }
      },
      n > kGrain);
}

}  // namespace fastmarkov
