#pragma once

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <optional>

namespace ringtail::tracer {

/// One thread's capability sets.
class Capabilities {
 public:
  /// Of the thread with that id, or of the caller for 0.
  static std::optional<Capabilities> of(pid_t thread) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, thread};
    Capabilities found;
    return ::syscall(SYS_capget, &header, found.sets_.data()) == 0 ? std::optional(found)
                                                                   : std::nullopt;
  }

  bool any() const { return exceed({}); }

  bool has(unsigned capability) const {
    return (sets_[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability)) != 0;
  }

  bool exceed(const Capabilities& other) const {
    return (sets_[0].permitted & ~other.sets_[0].permitted) != 0 ||
           (sets_[1].permitted & ~other.sets_[1].permitted) != 0;
  }

  /// Leaves the caller, whose sets these are, only what `other` permits too.
  void limit_this_thread_to(const Capabilities& other) const {
    auto sets = sets_;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      sets[i].permitted &= other.sets_[i].permitted;
      sets[i].effective &= other.sets_[i].permitted;
      sets[i].inheritable &= other.sets_[i].inheritable;
    }
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    ::syscall(SYS_capset, &header, sets.data());
  }

 private:
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets_{};
};

}  // namespace ringtail::tracer
