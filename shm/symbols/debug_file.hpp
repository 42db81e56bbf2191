#pragma once

// Finding the separate file that has a binary's symbols and debugging information.

#include <libelf.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

/// libdw finds the files that one refers to by its descriptor.
struct OpenElf {
  UniqueFd fd;
  std::shared_ptr<Elf> elf;
};

/// Bytes as a build id is written.
std::string hexadecimal(std::string_view bytes);

/// In hexadecimal; empty if there is none.
std::string build_id_of(Elf* elf);

/// Where the debug file with this id is installed.
std::string debug_path_of(const std::string& build_id);

/// Looks where GDB does, by build id and by debug link. `elf` is the file at `path`. By build
/// id it also looks below each of `roots`.
std::optional<OpenElf> open_debug_file(
    Elf* elf, const std::string& path,
    const std::function<Result<OpenElf>(const std::string& path)>& open,
    const std::vector<std::string>& roots = {});

}  // namespace ringtail
