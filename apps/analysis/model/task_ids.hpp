#pragma once

// The tasks of one host, by the ids that its events give them.

#include <array>
#include <cstdint>
#include <unordered_map>

#include "apps/analysis/model/task.hpp"

namespace ringtail::analysis {

/// Contexts have ids as the tracer sees them, and the kernel's own fields as the host does. Those
/// differ if the tracer runs in a container, and a thread's first switch then shows both.
class TaskIds {
 public:
  /// The latest task to have had the id; null if there is none.
  Task* find(std::int64_t id) {
    Task*& recent = recent_[place_of(id)];
    if (recent == nullptr || recent->id != id) {
      const auto found = by_id_.find(id);
      recent = found != by_id_.end() ? found->second : nullptr;
    }
    return recent;
  }
  Task& add(Task& task) { return *(recent_[place_of(task.id)] = by_id_[task.id] = &task); }

  /// The tracer's id for one of the host's; 0 if that is not known.
  std::int64_t from_host(std::int64_t host_id) const {
    if (from_host_.empty()) [[likely]] {
      return host_id;
    }
    const auto found = from_host_.find(host_id);
    return found != from_host_.end() ? found->second : 0;
  }
  void note_host_id(std::int64_t host_id, std::int64_t id) { from_host_[host_id] = id; }

 private:
  static constexpr std::size_t kRecent = 1024;
  static std::size_t place_of(std::int64_t id) { return static_cast<std::size_t>(id) % kRecent; }

  std::unordered_map<std::int64_t, Task*> by_id_;
  std::array<Task*, kRecent> recent_{};
  std::unordered_map<std::int64_t, std::int64_t> from_host_;
};

}  // namespace ringtail::analysis
