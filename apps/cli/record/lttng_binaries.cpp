#include "apps/cli/record/lttng_binaries.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>

#include "apps/cli/record/command_files.hpp"
#include "apps/cli/record/descendants.hpp"
#include "apps/cli/record/needed_libraries.hpp"
#include "apps/compat/runtime/preloading.hpp"
#include "apps/lib/client/installation.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::cli {
namespace {

constexpr const char* kKeepLttngFlag = "--keep-lttng";
constexpr std::string_view kUstLibrary = "liblttng-ust.so.1";
constexpr std::string_view kAnyUstLibrary = "liblttng-ust.so.";
constexpr const char* kUstRuntime = "ringtail/compat/runtime";

/// As the command would get it.
std::string value_after(const Words& changes, const std::string& variable) {
  const char* own = std::getenv(variable.c_str());
  std::string value = own != nullptr ? own : "";
  for (const std::string& change : changes) {
    if (change.starts_with(variable + "=")) {
      value = change.substr(variable.size() + 1);
    }
  }
  return value;
}

/// An empty entry would mean the working directory.
std::string joined_paths(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

/// Whether the program, or a library that is in its RPATH, needs LTTng's and finds it there.
bool finds_lttng_by_rpath(const std::string& file) {
  auto [names, rpath, is_64_bit] = needed_libraries(file);
  for (std::size_t next = 0; is_64_bit && next < names.size(); ++next) {
    const std::string name = "/" + names[next];
    const auto holder = std::ranges::find_if(rpath, [&](const std::string& directory) {
      return ::access((directory + name).c_str(), R_OK) == 0;
    });
    if (holder == rpath.end()) {
      continue;
    }
    if (names[next] == kUstLibrary) {
      return true;
    }
    for (std::string& further : needed_libraries(*holder + name).names) {
      if (std::ranges::count(names, further) == 0) {
        names.push_back(std::move(further));
      }
    }
  }
  return false;
}

bool links_lttng(const std::string& file, const Words& command) {
  const auto is_lttng = [](const std::string& path) { return path.ends_with(kUstLibrary); };
  return std::ranges::any_of(needed_libraries(file).names, is_lttng) ||
         std::ranges::any_of(files_of_command(command), is_lttng);
}

bool changes_ids(const std::string& file) {
  struct stat facts{};
  struct statvfs mount{};
  return ::stat(file.c_str(), &facts) == 0 && ::statvfs(file.c_str(), &mount) == 0 &&
         (mount.f_flag & ST_NOSUID) == 0 &&
         (((facts.st_mode & S_ISUID) != 0 && facts.st_uid != ::getuid()) ||
          ((facts.st_mode & S_ISGID) != 0 && facts.st_gid != ::getgid()));
}

std::string obstacle_in(const std::string& file, const std::string& directory) {
  const NeededLibraries needed = needed_libraries(file);
  const auto library = std::ranges::find_if(
      needed.names, [](const std::string& name) { return name.starts_with(kAnyUstLibrary); });
  if (library == needed.names.end()) {
    return {};
  }
  if (*library != kUstLibrary) {
    return "it was built for another ABI, that of " + quote(*library);
  }
  if (!needed.is_64_bit) {
    return "it is a 32-bit program";
  }
  if (changes_ids(file)) {
    return "it is set-id, so the loader gives it LTTng's own libraries";
  }
  return directory.find_first_of(":;") != std::string::npos
             ? "the loader takes part of " + quote(directory) + " for a separator"
             : "";
}

/// The path of LTTng's own library in a process's `maps`; empty if it has none.
std::string lttng_library_in(const std::string& maps) {
  const std::string file_name = "/" + std::string(kAnyUstLibrary);
  for (std::size_t at = 0; (at = maps.find(file_name, at)) != std::string::npos; ++at) {
    const std::size_t start = maps.find('/', maps.rfind('\n', at) + 1);
    if (!std::string_view(maps).substr(0, at).ends_with(kUstRuntime)) {
      return maps.substr(start, maps.find('\n', at) - start);
    }
  }
  return {};
}

}  // namespace

FlagTable lttng_binary_flags() {
  return {{kKeepLttngFlag, "",
           "Leave programs that were built for LTTng to LTTng (default: record their events, by "
           "adding to LD_LIBRARY_PATH)"}};
}

LttngBinaries::LttngBinaries(const Flags& flags, std::string file) : file_(std::move(file)) {
  if (!flags.has(kKeepLttngFlag)) {
    directory_ = installed_library_file(kUstRuntime).value_or("");
    obstacle_ = obstacle_in(file_, directory_);
    // The loader's vain looks into the folder would be recorded as the command's own calls.
    is_offered_ = !flags.has("--syscall") || links_lttng(file_, flags.operands);
  }
}

Words LttngBinaries::added_to(Words changes) const {
  if (!is_offered_ || directory_.empty() || directory_.find_first_of(":;") != std::string::npos) {
    return changes;
  }
  changes.push_back("LD_LIBRARY_PATH=" +
                    joined_paths(directory_, value_after(changes, "LD_LIBRARY_PATH")));
  // LD_PRELOAD is split at spaces too.
  if (obstacle_.empty() && directory_.find(' ') == std::string::npos &&
      finds_lttng_by_rpath(file_)) {
    std::string libraries = value_after(changes, "LD_PRELOAD");
    changes.push_back(ust_runtime::kNextPreloadVariable + ("=" + libraries));
    for (const char* part : {"", "-common", "-tracepoint"}) {
      libraries = joined_paths(libraries, directory_ + "/liblttng-ust" + part + ".so.1");
    }
    changes.push_back("LD_PRELOAD=" + libraries);
  }
  return changes;
}

void LttngBinaries::look_at(const std::vector<Descendant>& running) {
  if (directory_.empty()) {
    return;
  }
  decltype(times_seen_) seen;
  for (const Descendant& one : running) {
    const unsigned times = seen[{one.pid, one.name}] = times_seen_[{one.pid, one.name}] + 1;
    // Ever more seldom, since reading holds up the process's own changes to its mappings.
    if (!std::has_single_bit(times)) {
      continue;
    }
    const std::string library = lttng_library_in(read_file(one.directory + "/maps").value_or(""));
    std::error_code ignored;
    if (!library.empty() && (obstacle_.empty() || !std::filesystem::equivalent(
                                                      one.directory + "/exe", file_, ignored))) {
      users_[library][one.pid] = one.name;
    }
  }
  times_seen_ = std::move(seen);
}

Words LttngBinaries::warnings() const {
  Words warnings;
  if (!obstacle_.empty()) {
    warnings.push_back("the LTTng events of " + quote(file_) + " are not recorded: " + obstacle_);
  }
  for (const auto& [library, users] : users_) {
    Words labels;
    for (const auto& [pid, name] : users) {
      labels.push_back(process_label(name, pid));
    }
    warnings.push_back("the LTTng events of " + name_some(labels) +
                       " are not recorded: the loader chose LTTng's own " + quote(library));
  }
  return warnings;
}

}  // namespace ringtail::cli
