#pragma once

#include <pthread.h>

#include <atomic>
#include <optional>

namespace ringtail::tracer {

bool is_main_thread();

/// What our thread must notice of the program's main thread where no wrapper has told it.
class MainThread {
 public:
  /// `stop` is called at its pthread_exit if our thread would keep the process from ending. Only
  /// the main thread itself can set this up.
  void watch(void (*stop)(void*), void* data);

  /// For a child of fork, in which the calling thread is the main one.
  void become();

  /// On our thread, each second: gives up the rights that the main thread has given up, and ends
  /// the process if the kernel has ended the only thread of the program.
  void follow() const;

 private:
  std::optional<pthread_t> handle_;
  std::atomic<bool> has_left_{false};
  pthread_key_t key_{};
  void (*stop_)(void*) = nullptr;
  void* data_ = nullptr;
};

}  // namespace ringtail::tracer
