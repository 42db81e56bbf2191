#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::tracer {

/// The program's callbacks for one occasion. They run without `guard`, so they may call back into
/// the library, and none runs on another thread once it has been removed.
template <class Function>
class CallbackList {
 public:
  struct Entry {
    Function function;
    void* data;
    bool operator==(const Entry&) const = default;
  };

  /// `guard` protects the list itself, and must not be held when calling any member.
  explicit CallbackList(std::mutex& guard) : guard_(guard) {}

  Result<> add(const Entry& entry) {
    const std::scoped_lock lock(guard_);
    if (std::ranges::find(entries_, entry) != entries_.end()) {
      return fail(ErrorCode::already_exists, "the callback is already there");
    }
    entries_.push_back(entry);
    return {};
  }

  Result<> remove(const Entry& entry) {
    const std::scoped_lock running(running_);
    const std::scoped_lock lock(guard_);
    if (std::erase(entries_, entry) == 0) {
      return fail(ErrorCode::not_found, "there is no such callback");
    }
    return {};
  }

  bool empty() { return entries().empty(); }

  template <class Call>
  void for_each(const Call& call) {
    const std::scoped_lock running(running_);
    for (const Entry& entry : entries()) {
      // An earlier callback may have removed it.
      if (std::ranges::count(entries(), entry) > 0) {
        call(entry);
      }
    }
  }

  /// For a child of fork, where the thread that was running a callback does not exist.
  void forget_running() { std::construct_at(&running_); }

 private:
  std::vector<Entry> entries() {
    const std::scoped_lock lock(guard_);
    return entries_;
  }

  std::mutex& guard_;
  std::recursive_mutex running_;
  std::vector<Entry> entries_;
};

}  // namespace ringtail::tracer
