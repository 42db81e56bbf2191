#include "shm/kernel/tasks.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

#include "protocol/os/file.hpp"

namespace ringtail::kernel {
namespace {

constexpr std::uint64_t kTaskLifetimeNs = 100'000'000;

std::string task_file(std::int32_t tid, const char* name) {
  const std::string id = std::to_string(tid);
  return read_file("/proc/" + id + "/task/" + id + "/" + name).value_or("");
}

/// The numbers on a line of a `status` file: one for each nested pid namespace.
std::vector<std::int32_t> ids_on_line(const std::string& status, const std::string& key) {
  std::vector<std::int32_t> ids;
  if (std::size_t start = status.find("\n" + key); start != std::string::npos) {
    start += key.size() + 1;
    std::istringstream line(status.substr(start, status.find('\n', start) - start));
    for (std::int32_t id = 0; line >> id;) {
      ids.push_back(id);
    }
  }
  return ids;
}

std::int32_t dumped_status(char state) {
  switch (state) {
    case 'R':
      return 2;
    case 'Z':
      return 4;
    case 'X':
      return 7;
    default:
      return 5;
  }
}

}  // namespace

void Task::rename(std::string_view text) {
  name = {};
  text.substr(0, text.find('\0')).copy(name.data(), name.size() - 1);
}

std::optional<Task> read_task(std::int32_t tid) {
  constexpr long kKernelThreadFlag = 0x00200000;
  const std::string stat = task_file(tid, "stat");
  const std::size_t open = stat.find('(');
  const std::size_t close = stat.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) {
    return std::nullopt;
  }
  // By their numbers in proc(5).
  std::array<long, 40> fields{};
  const char* next = stat.c_str() + close + 3;
  for (std::size_t number = 4; number < fields.size(); ++number) {
    char* end = nullptr;
    fields[number] = std::strtol(next, &end, 10);
    next = end;
  }
  const std::string status = task_file(tid, "status");
  const std::vector<std::int32_t> pids = ids_on_line(status, "NStgid:");
  const std::vector<std::int32_t> tids = ids_on_line(status, "NSpid:");
  if (pids.empty() || tids.empty()) {
    return std::nullopt;
  }
  const auto field = [&](std::size_t number) { return static_cast<std::int32_t>(fields[number]); };
  Task task{.tid = tid,
            .pid = pids.front(),
            .ppid = field(4),
            .vtid = tids.back(),
            .vpid = pids.back(),
            .vppid = field(4),
            .prio = field(18),
            .nice = field(19),
            .is_kernel_thread = (fields[9] & kKernelThreadFlag) != 0 ? 1 : 0,
            .status = dumped_status(stat[close + 2]),
            .cpu = field(39),
            .in_own_namespace = pids.size() > 1,
            // By the address of its stack.
            .is_32_bit = fields[28] > 0 && fields[28] <= UINT32_MAX};
  task.rename(std::string_view(stat).substr(open + 1, close - open - 1));
  if (task.in_own_namespace) {
    const std::vector<std::int32_t> parent = ids_on_line(task_file(task.ppid, "status"), "NStgid:");
    task.vppid = parent.size() >= pids.size() ? parent[pids.size() - 1] : 0;
  }
  return task;
}

void Tasks::reset(const std::vector<Task>& followed, std::uint64_t time) {
  *this = Tasks(reader_);
  for (const Task& given : followed) {
    follow(given, time);
  }
}

void Tasks::follow(const Task& given, std::uint64_t time) {
  Task& task = tasks_[given.tid] = given;
  task.is_followed = true;
  task.stale_at = time + kTaskLifetimeNs;
}

bool Tasks::is_following(std::int32_t tid) const {
  const auto found = tasks_.find(tid);
  return found != tasks_.end() && found->second.is_followed && !found->second.has_ended;
}

Task* Tasks::find(std::int32_t tid) {
  const auto found = tasks_.find(tid);
  return found != tasks_.end() ? &found->second : nullptr;
}

Task& Tasks::look_up(std::int32_t pid, std::int32_t tid) {
  const auto [entry, is_new] = tasks_.try_emplace(tid);
  Task& task = entry->second;
  if (is_new && tid == 0) {
    task = {0, 0, 0, 0, 0, 0};
    task.rename("swapper");
  } else if (is_new) {
    task = reader_(tid).value_or(Task{.tid = tid, .pid = pid, .vtid = tid, .vpid = pid});
  }
  strangers_ += is_new ? 1 : 0;
  recent_ = &task;
  return task;
}

void Tasks::refresh(Task& task, std::uint64_t time) {
  if (time < task.stale_at || task.has_ended) {
    return;
  }
  task.stale_at = time + kTaskLifetimeNs;
  if (const std::optional<Task> now = reader_(task.tid); now && now->pid == task.pid) {
    task.ppid = now->ppid;
    task.vppid = now->vppid;
    task.prio = now->prio;
    task.nice = now->nice;
  }
}

void Tasks::fork(std::int32_t pid, std::int32_t tid, std::int32_t parent_pid,
                 std::int32_t parent_tid) {
  const Task parent = of(parent_pid, parent_tid);
  const bool is_thread = pid != tid;
  Task& child = tasks_[tid] = parent;
  child.tid = tid;
  child.pid = pid;
  child.vtid = parent.in_own_namespace ? -1 : tid;
  child.is_followed = true;
  child.has_ended = false;
  child.is_in_exec = false;
  if (!is_thread) {
    child.ppid = parent_pid;
    child.vpid = child.vtid;
    child.vppid = parent.vpid;
  }
  // Only /proc tells whether a process was born into a namespace, and what it is called there.
  const std::optional<Task> now =
      !is_thread || parent.in_own_namespace ? reader_(tid) : std::nullopt;
  if (now && now->in_own_namespace) {
    child.in_own_namespace = true;
    child.vtid = now->vtid;
    child.vpid = now->vpid;
    child.vppid = now->vppid;
  }
}

void Tasks::place(std::int32_t tid, std::uint64_t pid_namespace) {
  static const std::uint64_t ours = [] {
    struct stat facts{};
    return ::stat("/proc/self/ns/pid", &facts) == 0 ? facts.st_ino : 0;
  }();
  Task* task = find(tid);
  if (task != nullptr && !task->in_own_namespace && ours != 0 && pid_namespace != 0 &&
      pid_namespace != ours) {
    task->in_own_namespace = true;
    task->vtid = task->vpid = -1;
    task->vppid = 0;
  }
}

void Tasks::forget_execs() {
  for (auto& [tid, task] : tasks_) {
    task.is_in_exec = false;
  }
}

void Tasks::limit_strangers() {
  constexpr std::size_t kMostStrangers = 16384;
  if (strangers_ > kMostStrangers) {
    std::erase_if(tasks_, [](const auto& entry) { return !entry.second.is_followed; });
    strangers_ = 0;
    recent_ = nullptr;
  }
}

void Tasks::exit(std::int32_t tid) {
  constexpr std::size_t kMostEnded = 4096;
  if (Task* task = find(tid); task != nullptr && !std::exchange(task->has_ended, true)) {
    ended_.push_back(tid);
  }
  if (ended_.size() > kMostEnded) {
    // Its id may have been given to a new thread.
    if (const Task* oldest = find(ended_.front()); oldest != nullptr && oldest->has_ended) {
      tasks_.erase(ended_.front());
      recent_ = nullptr;
    }
    ended_.pop_front();
  }
}

}  // namespace ringtail::kernel
