#include "apps/analysis/model/tasks.hpp"

#include <algorithm>
#include <limits>

namespace ringtail::analysis {

void Tasks::link(const Thread& thread, Task* task) {
  by_thread_.resize(std::max(by_thread_.size(), thread.index + 1));
  by_thread_[thread.index] = task;
  if (task != nullptr && thread.tid != kUnknownId) {
    task->thread = &thread;
  }
}

std::uint32_t Tasks::host(std::string_view name) {
  const auto index = static_cast<std::uint32_t>(std::ranges::find(hosts_, name) - hosts_.begin());
  if (index == hosts_.size()) {
    hosts_.push_back(name);
  }
  return index;
}

CallId Tasks::call(std::string_view name) {
  if (const auto known = calls_.find(name); known != calls_.end()) {
    return known->second;
  }
  if (call_names_.size() > std::numeric_limits<CallId>::max()) {
    return kNoCall;
  }
  call_names_.emplace_back(name);
  return calls_[call_names_.back()] = static_cast<CallId>(call_names_.size() - 1);
}

}  // namespace ringtail::analysis
