#include "protocol/os/process_tree.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"

namespace ringtail {
namespace {

std::vector<std::int32_t> pids_in(const std::string& text) {
  std::vector<std::int32_t> pids;
  for (char* next = const_cast<char*>(text.c_str());
       const long pid = std::strtol(next, &next, 10);) {
    pids.push_back(static_cast<std::int32_t>(pid));
  }
  return pids;
}

std::string status_in(const std::string& directory) {
  return read_file(directory + "/status").value_or("");
}

/// How many PID namespaces this process is below that of /proc.
std::size_t namespace_depth() {
  static const std::size_t count =
      pids_in(labelled_value(status_in("/proc/self"), "NSpid:")).size();
  return count == 0 ? 0 : count - 1;
}

/// 0 if the process is outside our namespace, or gone.
std::int32_t own_number_in(const std::string& status) {
  const std::size_t depth = namespace_depth();
  const std::vector<std::int32_t> pids =
      pids_in(labelled_value(status, depth == 0 ? "Pid:" : "NSpid:"));
  return depth < pids.size() ? pids[depth] : 0;
}

void add_process(const std::string& directory, std::int32_t branch,
                 std::vector<Descendant>& found) {
  const std::string status = status_in(directory);
  const std::string state = labelled_value(status, "State:");
  if (const std::int32_t pid = own_number_in(status); pid != 0) {
    found.push_back(
        {.pid = pid,
         .branch = branch == 0 ? pid : branch,
         .name = labelled_value(status, "Name:"),
         .directory = directory,
         .is_stopped = state.starts_with('T'),
         .has_ended = state.starts_with('Z') && labelled_value(status, "Threads:") == "1"});
  }
}

void add_children(const std::string& parent, std::int32_t branch, std::vector<Descendant>& found) {
  const std::string tasks = parent + "/task/";
  for (const std::string& task : list_directory(tasks).value_or(std::vector<std::string>{})) {
    for (const std::int32_t child : pids_in(read_file(tasks + task + "/children").value_or(""))) {
      add_process("/proc/" + std::to_string(child), branch, found);
    }
  }
}

void add_descendants(std::vector<Descendant>& found) {
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Descendant parent = found[next];
    add_children(parent.directory, parent.branch, found);
  }
}

}  // namespace

std::string labelled_value(const std::string& text, const std::string& label) {
  const std::size_t line = ("\n" + text).find("\n" + label);
  const std::size_t begin =
      line == std::string::npos ? line : text.find_first_not_of(" \t", line + label.size());
  return begin == std::string::npos ? "" : text.substr(begin, text.find('\n', begin) - begin);
}

std::string process_directory(std::int32_t pid) {
  if (namespace_depth() == 0) {
    return "/proc/" + std::to_string(pid);
  }
  const UniqueFd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  const auto facts = read_file("/proc/thread-self/fdinfo/" + std::to_string(process.get()));
  return "/proc/" + (facts ? labelled_value(*facts, "Pid:") : "0");
}

std::vector<std::int32_t> lineage_of(std::int32_t pid) {
  if (namespace_depth() == 0) {
    // An ancestor that ends during the walk cuts it short. By then its children have a new parent.
    constexpr int kMostWalks = 4;
    for (int walk = 1;; ++walk) {
      std::vector<std::int32_t> found = ancestors_of(pid);
      if (found.empty() || walk == kMostWalks ||
          ::access(process_directory(found.back()).c_str(), F_OK) == 0) {
        return found;
      }
    }
  }
  std::vector<std::int32_t> lineage;
  std::string status = status_in(process_directory(pid));
  while (true) {
    status = status_in("/proc/" + labelled_value(status, "PPid:"));
    const std::int32_t parent = own_number_in(status);
    if (parent == 0) {
      return lineage;
    }
    lineage.push_back(parent);
  }
}

std::vector<Descendant> own_descendants() {
  std::vector<Descendant> found;
  add_children("/proc/self", 0, found);
  add_descendants(found);
  return found;
}

std::vector<Descendant> family_of(std::int32_t pid) {
  std::vector<Descendant> found;
  add_process(process_directory(pid), 0, found);
  add_descendants(found);
  return found;
}

std::vector<Descendant> all_processes() {
  std::vector<Descendant> found;
  for (const std::string& entry : list_directory("/proc").value_or(std::vector<std::string>{})) {
    if (!pids_in(entry).empty()) {
      add_process("/proc/" + entry, 0, found);
    }
  }
  return found;
}

}  // namespace ringtail
