#include "apps/analysis/model/task.hpp"

#include <array>

namespace ringtail::analysis {

std::string_view state_name(ThreadState state) {
  constexpr std::array kNames{"running", "runnable", "sleeping", "disk", "unknown"};
  return kNames[static_cast<std::size_t>(state)];
}

std::string Task::label() const { return Thread{.tid = tid(), .name = name}.label(); }

bool Task::is_ringtails() const {
  // Only a recording for `why` marks them, but libringtail's thread always has this name.
  return is_marked_as_ringtails ||
         (name == "ringtail" && thread != nullptr && thread->tid != thread->process->pid);
}

}  // namespace ringtail::analysis
