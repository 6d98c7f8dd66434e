#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastmarkov {

using Index = std::int64_t;

// Page faults cost more than most kernels here. Huge pages remove nearly all of them.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = 4096;
  if (bytes >= (std::size_t{4} << 20) && std::align(kPage, kPage, data, bytes) != nullptr) {
    madvise(data, bytes / kPage * kPage, MADV_HUGEPAGE);
  }
#endif
}

template <class T>
struct BulkAllocator {
  using value_type = T;
  BulkAllocator() = default;
  template <class U>
  BulkAllocator(const BulkAllocator<U>& /*other*/) {}
  T* allocate(std::size_t n) {
    T* data = std::allocator<T>().allocate(n);
    prefer_huge_pages(data, n * sizeof(T));
    return data;
  }
  void deallocate(T* data, std::size_t n) { std::allocator<T>().deallocate(data, n); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BulkAllocator& /*other*/) const { return true; }
  bool operator!=(const BulkAllocator& /*other*/) const { return false; }
};

// A vector whose elements are left unset unless a value is given.
template <class T>
using Buffer = std::vector<T, BulkAllocator<T>>;

template <class Container>
Index length(const Container& items) {
  return static_cast<Index>(items.size());
}

// A read-only view of memory owned elsewhere.
template <class T>
struct Span {
  const T* data = nullptr;
  Index count = 0;
  Span() = default;
  Span(const T* first, Index n) : data(first), count(n) {}
  template <class Allocator>
  Span(const std::vector<T, Allocator>& items) : data(items.data()), count(length(items)) {}
  Index size() const { return count; }
  bool empty() const { return count == 0; }
  const T* begin() const { return data; }
  const T* end() const { return data + count; }
  const T& operator[](Index i) const { return data[i]; }
};

// Calls visit(i) for each i below n. No call may read what another writes, except to accumulate.
// GCC's default build vectorises only loops of a fixed length that are declared independent.
template <class Visit>
__attribute__((always_inline)) inline void for_each_in_blocks(Index n, const Visit& visit) {
  constexpr Index kBlock = 32;
  Index first = 0;
  for (; n - first >= kBlock; first += kBlock) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index i = 0; i < kBlock; ++i) visit(first + i);
  }
  for (; first < n; ++first) visit(first);
}

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// The number of bits needed to write `value`.
inline int bit_width(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

}  // namespace fastmarkov
