#include "apps/cli/record/distant_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <sstream>

#include <fmt/format.h>
#include "protocol/os/file.hpp"

namespace ringtail::cli {

std::string DistantFiles::hold(const std::string& link) {
  // Well below the usual limit of descriptors.
  constexpr std::size_t kMostHeld = 256;
  UniqueFd fd(::open(link.c_str(), O_PATH | O_CLOEXEC));
  struct stat facts{};
  if (held_.size() == kMostHeld || ::fstat(fd.get(), &facts) != 0 ||
      !known_.emplace(facts.st_dev, facts.st_ino).second) {
    return "";
  }
  return "/proc/self/fd/" + std::to_string(held_.emplace_back(std::move(fd)).get());
}

void DistantFiles::add(const Descendant& process) {
  constexpr std::string_view kDeleted = " (deleted)";
  const std::string root = process.directory + "/root";
  std::error_code error;
  if (const std::string held = std::filesystem::equivalent(root, "/", error) ? "" : hold(root);
      !held.empty()) {
    places_.roots.push_back(held);
  }
  const std::string executable = std::filesystem::read_symlink(process.directory + "/exe", error);
  std::istringstream maps(read_file(process.directory + "/maps").value_or(""));
  for (std::string line; std::getline(maps, line);) {
    const std::size_t slash = line.find('/');
    if (slash == std::string::npos || line.substr(line.find(' ') + 3, 1) != "x") {
      continue;
    }
    std::string path = line.substr(slash);
    const bool is_deleted = path.ends_with(kDeleted);
    if (!is_deleted && std::filesystem::equivalent(root + path, path, error)) {
      continue;
    }
    // Only root may follow the last, which has no zeros before its addresses.
    const std::string link =
        path == executable ? process.directory + "/exe"
        : !is_deleted      ? root + path
                           : fmt::format("{}/map_files/{:x}-{:x}", process.directory,
                                         std::stoull(line, nullptr, 16),
                                         std::stoull(line.substr(line.find('-') + 1), nullptr, 16));
    path.resize(path.size() - (is_deleted ? kDeleted.size() : 0));
    if (const std::string held = hold(link); !held.empty()) {
      places_.copies.emplace(path, held);
    }
  }
}

}  // namespace ringtail::cli
