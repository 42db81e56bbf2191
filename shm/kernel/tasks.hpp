#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ringtail::kernel {

/// What is known of a thread; an id that is not is -1. A state dump records these bytes, so `mode`,
/// `submode` and `status` have LTTng's values.
struct Task {
  std::int32_t tid = -1;
  std::int32_t pid = -1;
  std::int32_t ppid = -1;
  /// As the thread itself sees them.
  std::int32_t vtid = -1;
  std::int32_t vpid = -1;
  std::int32_t vppid = -1;
  std::int32_t prio = 20;
  std::int32_t nice = 0;
  /// Ends with a zero byte.
  std::array<char, 16> name{};
  std::int32_t is_kernel_thread = 0;
  /// /proc does not tell.
  std::int32_t mode = 5;
  std::int32_t submode = 1;
  std::int32_t status = 0;
  std::int32_t cpu = 0;
  /// The time from which ppid, prio and nice are worth reading again.
  std::uint64_t stale_at = 0;
  bool in_own_namespace = false;
  bool is_32_bit = false;
  /// It was there at the start, or its birth was seen.
  bool is_followed = false;
  /// Though followed, it has no events: it is a launcher, or a child that did not inherit them.
  bool is_silent = false;
  bool has_ended = false;
  bool in_call_without_number = false;
  /// It has called exec, and the new program has yet to be mapped.
  bool is_in_exec = false;

  void rename(std::string_view text);
};

/// From /proc; nothing if the thread has gone.
std::optional<Task> read_task(std::int32_t tid);

/// The threads that a channel meets, for the contexts that samples do not hold. It must be told of
/// things in the order of their times.
class Tasks {
 public:
  using Reader = std::optional<Task> (*)(std::int32_t tid);

  explicit Tasks(Reader reader = read_task) : reader_(reader) {}

  /// Forgets every thread, and then knows only `followed`.
  void reset(const std::vector<Task>& followed, std::uint64_t time);

  void follow(const Task& given, std::uint64_t time);

  /// Whether its events are being reported.
  bool is_following(std::int32_t tid) const;

  /// Looks for a new one in /proc. References last until a thread is forgotten.
  Task& of(std::int32_t pid, std::int32_t tid) {
    return recent_ != nullptr && recent_->tid == tid ? *recent_ : look_up(pid, tid);
  }
  Task* find(std::int32_t tid);

  /// Reads what changes without the kernel saying so, if that is due.
  void refresh(Task& task, std::uint64_t time);

  void fork(std::int32_t pid, std::int32_t tid, std::int32_t parent_pid, std::int32_t parent_tid);
  void exit(std::int32_t tid);
  /// Tells which pid namespace a thread is in, for one that ended before /proc could be asked.
  void place(std::int32_t tid, std::uint64_t pid_namespace);

  /// Call it after a loss, since the record that ends an exec may be among those lost.
  void forget_execs();

  /// Forgets the threads that are not followed, whose ends are never seen, if there are many.
  void limit_strangers();

 private:
  Task& look_up(std::int32_t pid, std::int32_t tid);

  Reader reader_;
  std::unordered_map<std::int32_t, Task> tasks_;
  Task* recent_ = nullptr;
  std::size_t strangers_ = 0;
  /// A thread's last events come after the news of its end, so it is kept for a while.
  std::deque<std::int32_t> ended_;
};

}  // namespace ringtail::kernel
