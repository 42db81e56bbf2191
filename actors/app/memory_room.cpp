#include "actors/app/memory_room.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

#include "protocol/os/file.hpp"

namespace ringtail::actors {
namespace {

/// The number that a file begins with. A cgroup without a limit has "max" there.
std::optional<std::uint64_t> number_in(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// In a container the mount may begin below the top of the hierarchy. Then the directories of
/// `group` are missing, and the walk still ends at the container's own.
std::uint64_t lowest_limit(const std::string& mount, std::string group,
                           std::initializer_list<const char*> files) {
  std::uint64_t lowest = kNoLimit;
  for (;; group.resize(group.rfind('/'))) {
    for (const char* file : files) {
      lowest = std::min(lowest, number_in(mount + group + file).value_or(kNoLimit));
    }
    if (group.size() <= 1 || group.front() != '/') {
      return lowest;
    }
  }
}

std::uint64_t cgroup_limit(const std::string& process, const std::string& mounts) {
  // Each line is ID:CONTROLLERS:PATH. Version 2's names no controller, and comes last.
  std::istringstream lines(read_file(process + "/cgroup").value_or(""));
  std::optional<std::string> unified;
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    if (("," + controllers + ",").find(",memory,") != std::string::npos) {
      return lowest_limit(mounts + "/memory", group, {"/memory.limit_in_bytes"});
    }
    if (controllers.empty()) {
      unified = group;
    }
  }
  return unified ? lowest_limit(mounts, *unified, {"/memory.max", "/memory.high"}) : kNoLimit;
}

}  // namespace

MemoryRoom room_of(std::int32_t pid, std::uint64_t address_space_limit, bool lacks_rseq,
                   const std::string& root) {
  const std::string process = root + "/proc/" + std::to_string(pid);
  const auto page = static_cast<std::uint64_t>(::getpagesize());
  const std::uint64_t installed = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * page;
  MemoryRoom room{.memory = std::min(installed, cgroup_limit(process, root + "/sys/fs/cgroup")),
                  .lacks_rseq = lacks_rseq};
  if (address_space_limit != 0 && address_space_limit != kNoLimit) {
    const std::uint64_t mapped = number_in(process + "/statm").value_or(0) * page;
    room.address_space = address_space_limit - std::min(mapped, address_space_limit);
  }
  return room;
}

}  // namespace ringtail::actors
