#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "buffer.h"
#include "error.h"

namespace fastmarkov {

// What one call may use (threads, memory), its link to the caller, and the one parallel loop.
class Runtime {
 public:
  // `report` runs on the calling thread with the fraction done, and throws to interrupt.
  Runtime(int threads, double max_bytes, std::function<void(double)> report)
      : threads_(threads), max_bytes_(max_bytes), report_(std::move(report)) {}

  int threads() const { return threads_; }
  bool fits(double bytes) const { return bytes <= max_bytes_; }

  void require_memory(double bytes, const std::string& what) const {
    if (fits(bytes)) return;
    throw fastmarkov_error(what + " would need " + number_text(bytes / 1e9, 3) +
                           " GB. The limit, `options(fastmarkov.max_gb)`, is " +
                           number_text(max_bytes_ / 1e9, 3) + " GB.");
  }

  // Long loops call this, from any thread, at least a few times a second.
  void checkpoint() {
    if (cancelled_) throw Cancelled();
    if (std::this_thread::get_id() != owner_) return;
    const Clock::time_point now = Clock::now();
    if (now - last_report_ < kReportInterval) return;
    last_report_ = now;
    report_(expected_ > 0 ? std::min(1.0, static_cast<double>(done_) / expected_) : -1);
  }

  // Work is counted in any unit, the same for both calls.
  void expect(double work) {
    expected_ = work;
    done_ = 0;
  }
  void advance(Index work) {
    done_ += work;
    checkpoint();
  }

  // Calls task(i, worker) for each i below `tasks`. A loop inside a parallel loop runs serially.
  template <class Task>
  void parallel_for(Index tasks, const Task& task, bool worth_threads = true) {
    const int workers = static_cast<int>(std::min<Index>(threads_, tasks));
    if (workers > 1 && worth_threads && !busy_) {
      run_workers(tasks, workers, task);
      return;
    }
    for (Index i = 0; i < tasks; ++i) {
      if (i > 0) checkpoint();
      task(i, 0);
    }
  }

  // Calls task(begin, end, worker) on ranges of `grain` items, which no thread count changes.
  template <class Task>
  void parallel_ranges(Index items, Index grain, const Task& task, bool worth_threads = true) {
    parallel_for(
        (items + grain - 1) / grain,
        [&](Index i, int worker) { task(i * grain, std::min(items, (i + 1) * grain), worker); },
        worth_threads);
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Cancelled {};
  static constexpr std::chrono::milliseconds kReportInterval{100};

  void run_workers(Index tasks, int workers, const std::function<void(Index, int)>& task) {
    std::atomic<Index> next{0};
    std::mutex mutex;
    std::condition_variable finished;
    std::exception_ptr failure;
    std::size_t helpers_done = 0;
    const auto guard = [&](const auto& work) {
      try {
        work();
      } catch (...) {
        const std::lock_guard<std::mutex> lock(mutex);
        if (!failure) failure = std::current_exception();
        cancelled_ = true;
      }
    };
    const auto drain = [&](int worker) {
      guard([&] {
        for (Index i = next++; i < tasks; i = next++) {
          checkpoint();
          task(i, worker);
        }
      });
    };
    std::vector<std::thread> helpers;
    helpers.reserve(workers);
    busy_ = true;
    for (int worker = 1; worker < workers; ++worker) {
      try {
        helpers.emplace_back([&, worker] {
          drain(worker);
          const std::lock_guard<std::mutex> lock(mutex);
          ++helpers_done;
          finished.notify_one();
        });
      } catch (const std::system_error&) {
        break;  // The threads that did start share the work.
      }
    }
    drain(0);
    for (bool all_done = false; !all_done;) {
      guard([&] { checkpoint(); });
      std::unique_lock<std::mutex> lock(mutex);
      all_done = finished.wait_until(lock, std::chrono::system_clock::now() + kReportInterval,
                                     [&] { return helpers_done == helpers.size(); });
    }
    for (std::thread& helper : helpers) helper.join();
    busy_ = false;
    cancelled_ = false;
    if (failure) std::rethrow_exception(failure);
  }

  int threads_;
  double max_bytes_;
  std::function<void(double)> report_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_report_ = Clock::now();
  double expected_ = 0;
  std::atomic<Index> done_{0};
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> busy_{false};
};

// Items per task that make a thread's start worth its cost, for work of a few cycles an item.
constexpr Index kGrain = 1 << 16;

// How many of `groups` groups hold about kGrain of their `items` items.
inline Index grain_for(Index groups, Index items) {
  return std::max<Index>(1, kGrain * groups / std::max<Index>(1, items + groups));
}

}  // namespace fastmarkov
