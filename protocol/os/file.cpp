#include "protocol/os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "protocol/os/umask.hpp"

namespace ringtail {
namespace {

mode_t masked(mode_t mode) { return mode & ~thread_umask().value_or(0); }

/// Gives a new file what the process's umask took from it and the thread's allows. What is missing
/// for another reason, such as a default ACL, stays so.
void undo_process_umask(int fd, mode_t mode) {
  if (struct stat made{}; ::fstat(fd, &made) == 0 && (masked(mode) & ~made.st_mode) != 0) {
    ::fchmod(fd, (made.st_mode & ALLPERMS) | (masked(mode) & process_umask()));
  }
}

int make_directory(const std::string& path, mode_t mode) {
  const int made = ::mkdir(path.c_str(), masked(mode));
  if (made == 0 && thread_umask()) {
    const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    undo_process_umask(fd.get(), mode);
  }
  return made;
}

}  // namespace

Result<UniqueFd> open_file(const std::string& path, int flags, mode_t mode) {
  UniqueFd fd(::open(path.c_str(), flags | O_CLOEXEC, masked(mode)));
  if (!fd) {
    const int reason = errno;
    return fail_errno(((flags & O_CREAT) != 0 ? "cannot create " : "cannot open ") + quote(path),
                      reason);
  }
  if ((flags & O_CREAT) != 0 && thread_umask()) {
    undo_process_umask(fd.get(), mode);
  }
  return fd;
}

Result<std::string> read_file(const std::string& path, std::size_t limit) {
  RINGTAIL_LET(fd, open_file(path, O_RDONLY));
  std::string content;
  std::array<char, 16384> block;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(fd.get(), block.data(), block.size()))) {
    if (count < 0) {
      return fail_errno("cannot read " + quote(path));
    }
    content.append(block.data(), static_cast<std::size_t>(count));
    if (content.size() > limit) {
      return fail(ErrorCode::limit_exceeded,
                  quote(path) + " is longer than the limit of " + std::to_string(limit) + " bytes");
    }
  }
  return content;
}

Result<> write_at(int fd, std::string_view bytes, std::uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count <= 0) {
      return fail_errno("cannot write");
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
  return {};
}

Result<> replace_file(const std::string& path, std::string_view content, mode_t mode) {
  // Trace readers pass over names that start with a dot.
  const std::size_t name = path.rfind('/') + 1;
  const std::string draft = path.substr(0, name) + "." + path.substr(name) + ".new";
  RINGTAIL_LET(fd, open_file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, mode));
  if (!write_at(fd.get(), content, 0) || ::rename(draft.c_str(), path.c_str()) != 0) {
    const int reason = errno;
    ::unlink(draft.c_str());
    return fail_errno("cannot write " + quote(path), reason);
  }
  return {};
}

Result<> make_directories(const std::string& path, mode_t mode) {
  int made = make_directory(path, mode);
  if (const std::size_t slash = path.rfind('/');
      made != 0 && errno == ENOENT && slash != 0 && slash != std::string::npos) {
    RINGTAIL_TRY(make_directories(path.substr(0, slash), mode));
    made = make_directory(path, mode);
  }
  const int reason = errno;
  struct stat found{};
  if (made == 0 || (::stat(path.c_str(), &found) == 0 && S_ISDIR(found.st_mode))) {
    return {};
  }
  return fail_errno("cannot create directory " + quote(path), reason == EEXIST ? ENOTDIR : reason);
}

Result<std::vector<std::string>> list_directory(const std::string& path) {
  DIR* directory = ::opendir(path.c_str());
  if (directory == nullptr) {
    return fail_errno("cannot list " + quote(path));
  }
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(directory)) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      names.emplace_back(name);
    }
  }
  ::closedir(directory);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace ringtail
