#pragma once

#include <atomic>

namespace ringtail::ust {

/// Not a pthread mutex, which `record --locks` would show as the program's at each fork.
class UnrecordedMutex {
 public:
  void lock() {
    while (held_.exchange(1) != 0) {
      held_.wait(1);
    }
  }
  void unlock() {
    held_ = 0;
    held_.notify_all();
  }

 private:
  std::atomic<int> held_ = 0;
};

}  // namespace ringtail::ust
