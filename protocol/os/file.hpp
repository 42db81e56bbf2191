#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

/// Opens `path`, always close-on-exec.
Result<UniqueFd> open_file(const std::string& path, int flags, mode_t mode = 0640);

/// The whole of a file, which may be in /proc. Fails if it is longer than `limit`.
Result<std::string> read_file(const std::string& path, std::size_t limit = std::size_t{1} << 30);

Result<> write_at(int fd, std::string_view bytes, std::uint64_t offset);

/// Replaces `path` in one step, so that a reader or a crash sees the old or the new content.
Result<> replace_file(const std::string& path, std::string_view content, mode_t mode = 0640);

/// Creates `path` and its missing parents.
Result<> make_directories(const std::string& path, mode_t mode = 0750);

/// The names in a directory, sorted, without "." and "..".
Result<std::vector<std::string>> list_directory(const std::string& path);

}  // namespace ringtail
