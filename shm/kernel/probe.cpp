#include "shm/kernel/probe.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>

#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"
#include "protocol/wire/lines.hpp"
#include "shm/kernel/binary_offsets.hpp"
#include "shm/kernel/inventory.hpp"

namespace ringtail::kernel {
namespace {

/// Returns 0 or the reason for failing. Without O_APPEND the kernel would drop everybody's probes.
int append_command(const std::string& control_file, const std::string& line) {
  const UniqueFd file(::open(control_file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  return file && ::write(file.get(), line.data(), line.size()) >= 0 ? 0 : errno;
}

Result<> check_probe_support(const std::string& control_file, ProbeKind kind) {
  if (::access(control_file.c_str(), F_OK) == 0 || errno != ENOENT) {
    return {};
  }
  return fail(ErrorCode::unsupported,
              kind == ProbeKind::user
                  ? "the running kernel cannot probe programs: it was built without "
                    "CONFIG_UPROBE_EVENTS"
                  : "the running kernel cannot probe its own code: it was built without "
                    "CONFIG_KPROBES or CONFIG_KPROBE_EVENTS");
}

Failure probe_refused(const std::string& control_file, const std::string& location, int reason) {
  const std::string action = "cannot put a probe at " + quote(location);
  if (reason == EACCES || reason == EPERM) {
    return fail(ErrorCode::permission_denied,
                action + ": the daemon may not write " + quote(control_file) +
                    ", which needs root and a kernel that is not in lockdown");
  }
  if (reason == ENOENT) {
    return fail(ErrorCode::not_found, action + ": the kernel has no such symbol");
  }
  if (reason == EILSEQ) {
    return fail(ErrorCode::invalid_argument, action + ": no instruction begins there");
  }
  return fail_errno(action, reason);
}

/// Where the caller's address is on entry to a function.
constexpr const char* kReturnAddress =
#if defined(__x86_64__)
    " parent_ip=$stack0";
#elif defined(__aarch64__)
    " parent_ip=%x30";
#else
    "";
#endif

}  // namespace

Probe::~Probe() { append_command(control_file_, "-:" + name_); }

Result<ProbePtr> Probes::at(const Tracefs& tracefs, ProbeKind kind, const std::string& location) {
  std::erase_if(defined_, [](const auto& entry) { return entry.second.expired(); });
  if (ProbePtr known = defined_[{kind, location}].lock()) {
    return known;
  }
  const std::string control_file =
      tracefs.path_of(kind == ProbeKind::user ? "uprobe_events" : "kprobe_events");
  RINGTAIL_TRY(check_probe_support(control_file, kind));
  std::vector<std::string> places;
  UniqueFd binary;
  if (kind == ProbeKind::user) {
    RINGTAIL_LET(place, parse_binary_location(location));
    RINGTAIL_LET(opened, open_binary_(place.path));
    binary = std::move(opened);
    RINGTAIL_LET(points, find_probe_points(binary.get(), place));
    for (const auto& [instruction, semaphore] : points) {
      // By descriptor, so that the kernel probes the very file that the user may read.
      places.push_back(fmt::format("/proc/self/fd/{}:{:#x}{}", binary.get(), instruction,
                                   semaphore == 0 ? "" : fmt::format("({:#x})", semaphore)));
    }
  } else {
    places.push_back(location + (kind == ProbeKind::function_entry ? kReturnAddress : ""));
  }
  const std::string group = fmt::format("{}{}", kProbeGroupPrefix, ::getpid());
  const std::string event = fmt::format("p{:016x}", random_id());
  auto probe = std::make_shared<Probe>(control_file, group + "/" + event);
  for (const std::string& place : places) {
    const char command = kind == ProbeKind::function_return ? 'r' : 'p';
    if (const int reason = append_command(
            control_file, fmt::format("{}:{}/{} {}", command, group, event, place))) {
      return probe_refused(control_file, location, reason);
    }
  }
  RINGTAIL_LET(format, tracefs.format(group, event));
  probe->format = std::move(format);
  probe->is_in_programs = kind == ProbeKind::user;
  defined_[{kind, location}] = probe;
  return probe;
}

void remove_abandoned_probes(const Tracefs& tracefs) {
  for (const char* file : {"uprobe_events", "kprobe_events"}) {
    const std::string control_file = tracefs.path_of(file);
    for (const std::string& line : lines_of(read_file(control_file).value_or(""))) {
      const std::size_t start = line.find(':') + 1;
      const std::string name = line.substr(start, line.find(' ') - start);
      // The kernel refuses to remove one that is attached, as by a daemon in another container.
      if (name.starts_with(kProbeGroupPrefix) &&
          process_has_ended(static_cast<std::int32_t>(
              std::strtol(name.c_str() + kProbeGroupPrefix.size(), nullptr, 10)))) {
        append_command(control_file, "-:" + name);
      }
    }
  }
}

}  // namespace ringtail::kernel
