#include "apps/cli/record/distant_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <filesystem>
#include <sstream>

#include <fmt/format.h>
#include "protocol/os/file.hpp"

namespace ringtail::cli {

std::string DistantFiles::copy(const std::string& file) {
  // Well below the usual limit of descriptors.
  constexpr std::size_t kMostCopies = 512;
  constexpr off_t kMostBytes = 512 << 20;
  struct stat facts{};
  if (copies_.size() == kMostCopies || ::stat(file.c_str(), &facts) != 0 ||
      !S_ISREG(facts.st_mode) || facts.st_size > kMostBytes - copied_bytes_ ||
      !known_.emplace(facts.st_dev, facts.st_ino).second) {
    return "";
  }
  const UniqueFd source(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  UniqueFd made(::memfd_create("code", MFD_CLOEXEC));
  if (::sendfile(made.get(), source.get(), nullptr, static_cast<std::size_t>(facts.st_size)) !=
      facts.st_size) {
    return "";
  }
  copied_bytes_ += facts.st_size;
  return "/proc/self/fd/" + std::to_string(copies_.emplace_back(std::move(made)).get());
}

void DistantFiles::add(const Descendant& process) {
  constexpr std::string_view kDeleted = " (deleted)";
  const std::string root = process.directory + "/root";
  std::error_code error;
  // For debug files and later libraries, if the process still runs at the end.
  if (struct stat facts{}; !std::filesystem::equivalent(root, "/", error) &&
                           ::stat(root.c_str(), &facts) == 0 &&
                           known_.emplace(facts.st_dev, facts.st_ino).second) {
    places_.roots.push_back(root);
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
    if (const std::string copied = copy(link); !copied.empty()) {
      places_.copies.emplace(path, copied);
    }
  }
}

}  // namespace ringtail::cli
