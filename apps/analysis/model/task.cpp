#include "apps/analysis/model/task.hpp"

#include <algorithm>
#include <array>

namespace ringtail::analysis {

std::string_view state_name(ThreadState state) {
  constexpr std::array kNames{"running", "runnable", "sleeping", "disk", "unknown"};
  return kNames[static_cast<std::size_t>(state)];
}

std::string Task::label() const { return Thread{.tid = tid(), .name = name}.label(); }

bool Task::is_ringtails() const {
  if (is_marked_as_ringtails) {
    return true;
  }
  // A mark needs an event in the thread's own context, and a recording for `why`.
  constexpr std::array kOfDaemon{"ringtail",        "ringtaild",  "caf.actor", "caf.clock",
                                 "caf.multiplexer", "drain",      "kernel",    "store",
                                 "sender",          "slow-output"};
  return is_traced ? name == "ringtail" && thread != nullptr && thread->tid != thread->process->pid
                   : std::ranges::count(kOfDaemon, name) > 0;
}

}  // namespace ringtail::analysis
