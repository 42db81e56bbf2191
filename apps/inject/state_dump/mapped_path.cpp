#include "apps/inject/state_dump/mapped_path.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace ringtail::state_dump {
namespace {

char* path_of_range(std::uint64_t start, std::uint64_t end, PathBuffer& buffer) {
  const auto page = static_cast<std::uint64_t>(::getpagesize());
  std::array<char, 64> link{};
  std::snprintf(link.data(), link.size(), "/proc/self/map_files/%" PRIx64 "-%" PRIx64,
                start / page * page, (end + page - 1) / page * page);
  const ssize_t size = ::readlink(link.data(), buffer.data(), buffer.size() - 1);
  if (size <= 0) {
    return nullptr;
  }
  buffer[static_cast<std::size_t>(size)] = '\0';
  return buffer.data();
}

/// The line of `maps` whose range holds `address`.
char* line_for(int maps, std::uint64_t address, PathBuffer& buffer) {
  std::size_t held = 0;
  for (ssize_t got = 0; (got = ::read(maps, buffer.data() + held, buffer.size() - held)) > 0;) {
    char* line = buffer.data();
    char* const end = line + held + got;
    while (auto* newline =
               static_cast<char*>(std::memchr(line, '\n', static_cast<std::size_t>(end - line)))) {
      *newline = '\0';
      char* dash = nullptr;
      if (std::strtoull(line, &dash, 16) <= address &&
          address < std::strtoull(dash + 1, nullptr, 16)) {
        return line;
      }
      line = newline + 1;
    }
    held = static_cast<std::size_t>(end - line);
    std::memmove(buffer.data(), line, held);
  }
  return nullptr;
}

/// Also where map_files is closed to a program: once it has changed its ids, or its first thread
/// has ended.
char* path_in_maps(std::uint64_t address, PathBuffer& buffer) {
  const int maps = ::open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) {
    return nullptr;
  }
  char* const line = line_for(maps, address, buffer);
  ::close(maps);
  char* const path = line != nullptr ? std::strchr(line, '/') : nullptr;
  for (char* escape = path;
       escape != nullptr && (escape = std::strstr(escape, "\\012")) != nullptr;) {
    *escape = '\n';
    std::memmove(escape + 1, escape + 4, std::strlen(escape + 4) + 1);
  }
  return path;
}

}  // namespace

const char* mapped_path(std::uint64_t address, std::uint64_t likely_end, const char* name,
                        PathBuffer& buffer) {
  char* path = likely_end > address ? path_of_range(address, likely_end, buffer) : nullptr;
  path = path != nullptr ? path : path_in_maps(address, buffer);
  if (path == nullptr) {
    return ::realpath(name, buffer.data()) != nullptr ? buffer.data() : name;
  }
  // Its successor has the same path, and readers tell the two apart by their build ids.
  constexpr std::string_view kDeleted = " (deleted)";
  if (const std::string_view text = path; text.ends_with(kDeleted) && ::access(path, F_OK) != 0) {
    path[text.size() - kDeleted.size()] = '\0';
  }
  return path;
}

}  // namespace ringtail::state_dump
