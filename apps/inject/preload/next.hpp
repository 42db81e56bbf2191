#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstring>

namespace ringtail::preload {

/// The definition that a wrapper stands in front of. It is looked up on first use, which may come
/// before any constructor has run.
template <class Function>
class Next {
 public:
  explicit constexpr Next(const char* name) : name_(name) {}

  Function* get() {
    Function* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) [[unlikely]] {
      function = reinterpret_cast<Function*>(look_up());
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) {
    return get()(arguments...);
  }

 private:
  void* look_up() const {
    void* found = ::dlsym(RTLD_NEXT, name_);
#if defined(__x86_64__)
    // Before glibc 2.36 that gives the oldest version, which has another layout of its argument.
    if ((std::strcmp(name_, "pthread_cond_wait") == 0 ||
         std::strcmp(name_, "pthread_cond_timedwait") == 0) &&
        found == ::dlvsym(RTLD_NEXT, name_, "GLIBC_2.2.5")) {
      return ::dlvsym(RTLD_NEXT, name_, "GLIBC_2.3.2");
    }
#endif
    return found;
  }

  const char* name_;
  std::atomic<Function*> function_{nullptr};
};

}  // namespace ringtail::preload
