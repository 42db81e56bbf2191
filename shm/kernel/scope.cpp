#include "shm/kernel/scope.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"
#include "shm/kernel/perf_record.hpp"

namespace ringtail::kernel {
namespace {

std::vector<std::int32_t> ids_among(const std::vector<std::string>& names) {
  std::vector<std::int32_t> ids;
  for (const std::string& name : names) {
    if (const long id = std::strtol(name.c_str(), nullptr, 10); id > 0) {
      ids.push_back(static_cast<std::int32_t>(id));
    }
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<std::int32_t> ids_in(const std::string& directory) {
  return ids_among(list_directory(directory).value_or(std::vector<std::string>{}));
}

bool is_privileged(std::int32_t pid) {
  using Entry = std::array<unsigned long, 2>;
  const std::string entries = read_file("/proc/" + std::to_string(pid) + "/auxv").value_or("");
  for (std::size_t at = 0; at < entries.size(); at += sizeof(Entry)) {
    if (read_at<Entry>(std::as_bytes(std::span(entries)), at) == Entry{AT_SECURE, 1}) {
      return true;
    }
  }
  return false;
}

}  // namespace

Scope Scope::of(const std::vector<Tracker>& trackers, std::int32_t launcher) {
  Scope scope;
  for (const Tracker& tracker : trackers) {
    const bool of_trees = tracker.kind == TrackerKind::descendants;
    (of_trees ? scope.only_trees : scope.only_pids) = !tracker.all;
    (of_trees ? scope.trees : scope.pids) = ids_among(tracker.values);
  }
  scope.launcher = std::ranges::binary_search(scope.trees, launcher) ? launcher : 0;
  return scope;
}

Threads Scope::threads() const {
  const auto is_root = [&](std::int32_t pid) { return std::ranges::binary_search(trees, pid); };
  Threads found;
  // The directory lists processes only, though a thread's id also names an entry.
  for (const std::int32_t pid : ids_in("/proc")) {
    if ((!only_pids || std::ranges::binary_search(pids, pid)) &&
        (!only_trees || is_root(pid) || std::ranges::any_of(ancestors_of(pid), is_root))) {
      for (const std::int32_t tid : ids_in("/proc/" + std::to_string(pid) + "/task")) {
        found.emplace_back(pid, tid);
      }
    }
  }
  return found;
}

bool Scope::has_privileged_process() const {
  return std::ranges::any_of(threads(), [](const auto& thread) {
    return thread.first == thread.second && is_privileged(thread.first);
  });
}

std::vector<Task> Scope::tasks() const {
  std::vector<Task> found;
  for (const auto& [pid, tid] : threads()) {
    if (const std::optional<Task> task = read_task(tid)) {
      found.emplace_back(*task).is_silent = pid == launcher;
    }
  }
  return found;
}

}  // namespace ringtail::kernel
