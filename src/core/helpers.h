#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace fastmarkov {

// The extra threads of one call. They stay until it ends, since an iteration has hundreds of loops
// that are each too short to start a thread for.
class Helpers {
 public:
  using Job = std::function<void(int)>;

  Helpers() = default;
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() {
    stopping_ = true;
    announce();
    for (std::thread& thread : threads_) thread.join();
  }

  // Has up to `count` helpers call job(worker), with workers numbered from 1. The job must not
  // throw, and must do nothing once its work is taken.
  void offer(const Job& job, int count) {
    job_ = &job;
    announce();
    try {
      for (int worker = static_cast<int>(threads_.size()) + 1; worker <= count; ++worker) {
        threads_.emplace_back([this, worker] { serve(worker); });
      }
    } catch (const std::system_error&) {
      return;  // The threads that did start share the work.
    }
  }

  // Waits for the helpers that took up the job, calling `meanwhile` now and then.
  void withdraw(const std::function<void()>& meanwhile) {
    job_ = nullptr;
    if (soon([&] { return working_ == 0; })) return;
    while (working_ > 0) {
      std::this_thread::sleep_for(kSpin);
      meanwhile();
    }
  }

 private:
  static constexpr std::chrono::microseconds kSpin{200};

  // Waking a thread takes longer than most waits last, so they begin awake.
  template <class Condition>
  static bool soon(const Condition& holds) {
    const auto limit = std::chrono::steady_clock::now() + kSpin;
    while (!holds()) {
      if (std::chrono::steady_clock::now() > limit) return false;
      std::this_thread::yield();
    }
    return true;
  }

  void announce() {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++round_;
    woken_.notify_all();
  }

  void serve(int worker) {
    for (unsigned int seen = 0;;) {
      const auto has_news = [&] { return round_ != seen; };
      if (!soon(has_news)) {
        std::unique_lock<std::mutex> lock(mutex_);
        woken_.wait(lock, has_news);
      }
      seen = round_;
      if (stopping_) return;
      // Counted before the job is read, so `withdraw` either waits for it or has removed the job.
      ++working_;
      if (const Job* job = job_) (*job)(worker);
      --working_;
    }
  }

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::atomic<const Job*> job_{nullptr};
  std::atomic<unsigned int> round_{0};
  std::atomic<int> working_{0};
  std::atomic<bool> stopping_{false};
};

}  // namespace fastmarkov
