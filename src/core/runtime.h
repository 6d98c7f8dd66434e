#pragma once

#include <algorithm>
#include <exception>
#include <future>
#include <utility>

#include "buffer.h"
#include "error.h"
#include "helpers.h"

namespace fastmarkov {

// What one call may use (threads, memory), its link to the caller, and the one parallel loop.
class Runtime {
 public:
  // `report` runs on the calling thread with the fraction done, and throws to interrupt.
  Runtime(int threads, double max_bytes, std::function<void(double)> report)
      : threads_(threads), max_bytes_(max_bytes), report_(std::move(report)) {}

  // For a short call that is made thousands of times, where starting threads would cost most.
  void stay_on_one_thread() { threads_ = 1; }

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

  // Runs a library's long routine, which has no checkpoints, on a thread of its own. An interrupt
  // leaves that thread to finish unseen, so `work` must own all that it touches.
  template <class Work>
  auto abandonable(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    std::thread thread(std::move(task));
    try {
      while (result.wait_until(std::chrono::system_clock::now() + kReportInterval) !=
             std::future_status::ready) {
        checkpoint();
      }
    } catch (...) {
      thread.detach();
      throw;
    }
    thread.join();
    return result.get();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Cancelled {};
  static constexpr std::chrono::milliseconds kReportInterval{100};

  void run_workers(Index tasks, int workers, const std::function<void(Index, int)>& task) {
    std::atomic<Index> next{0};
    std::mutex mutex;
    std::exception_ptr failure;
    const auto guard = [&](const auto& work) {
      try {
        work();
      } catch (...) {
        const std::lock_guard<std::mutex> lock(mutex);
        if (!failure) failure = std::current_exception();
        cancelled_ = true;
      }
    };
    const Helpers::Job drain = [&](int worker) {
      guard([&] {
        for (Index i = next++; i < tasks; i = next++) {
          checkpoint();
          task(i, worker);
        }
      });
    };
    if (!helpers_) helpers_ = std::make_unique<Helpers>();
    busy_ = true;
    guard([&] { helpers_->offer(drain, workers - 1); });
    drain(0);
    helpers_->withdraw([&] { guard([&] { checkpoint(); }); });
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
  std::unique_ptr<Helpers> helpers_;
};

// Items per task that make a thread's start worth its cost, for work of a few cycles an item.
constexpr Index kGrain = 1 << 16;

// A single pass over fewer items than this ends about as soon as a new thread would start.
constexpr Index kThreadedPass = 4 * kGrain;

// How many of `groups` groups hold about `size` of their `items` items.
inline Index grain_for(Index groups, Index items, Index size = kGrain) {
  return std::max<Index>(1, size * groups / std::max<Index>(1, items + groups));
}

// The same for loops that are repeated many times in a call, whose threads have started already.
constexpr Index kFineGrain = kGrain / 8;

}  // namespace fastmarkov
