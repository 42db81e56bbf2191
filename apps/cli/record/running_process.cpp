#include "apps/cli/record/running_process.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>

#include "apps/cli/record/descendants.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/os/file.hpp"
#include "protocol/rules/nearest.hpp"

namespace ringtail::cli {
namespace {

/// For the end of a message: the processes whose pid or name is nearest to `typed`.
std::string hint_of_process(const std::string& typed) {
  std::vector<Descendant> running = all_processes();
  std::erase_if(running,
                [](const Descendant& one) { return one.has_ended || one.pid == ::getpid(); });
  std::ranges::sort(running, {}, &Descendant::pid);
  Words candidates;
  for (const Descendant& one : running) {
    candidates.insert(candidates.end(), {one.name, std::to_string(one.pid)});
  }
  // The kernel keeps this much of a name.
  constexpr std::size_t kNameLength = 15;
  const auto nearest = nearest_name(typed.substr(typed.rfind('/') + 1, kNameLength), candidates);
  Words labels;
  for (const Descendant& one : running) {
    if (nearest == one.name || nearest == std::to_string(one.pid)) {
      labels.push_back(process_label(one.name, one.pid));
    }
  }
  return labels.empty() ? "" : "; did you mean " + name_some(labels) + "?";
}

}  // namespace

Result<RunningProcess> RunningProcess::find(const std::string& typed) {
  const auto number = parse_count(typed);
  if (!number || *number == 0 || *number > INT32_MAX) {
    const bool are_several = typed.find_first_not_of("0123456789 ,\n") == std::string::npos &&
                             typed.find_first_of(" ,\n") != std::string::npos;
    return fail(
        ErrorCode::usage,
        fmt::format("--pid takes the number of one process, not {}{}", quote(typed),
                    are_several ? "; its descendants come with it" : hint_of_process(typed)));
  }
  const auto pid = static_cast<pid_t>(*number);
  UniqueFd end(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  const std::vector<Descendant> family = family_of(pid);
  if (family.empty() || family.front().has_ended || pid == ::getpid()) {
    return fail(ErrorCode::not_found, fmt::format("no running process has the pid {}{}", pid,
                                                  hint_of_process(std::to_string(pid))));
  }
  if (!end) {
    const std::string process =
        labelled_value(read_file(family.front().directory + "/status").value_or(""), "Tgid:");
    return fail(ErrorCode::invalid_argument,
                process != std::to_string(pid)
                    ? fmt::format("{} is a thread; did you mean its process, {}?", pid, process)
                    : fmt::format("cannot watch process {} for its end", pid));
  }
  return RunningProcess{pid, family.front().name, share(std::move(end))};
}

}  // namespace ringtail::cli
