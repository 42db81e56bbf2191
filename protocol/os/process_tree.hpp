#pragma once

// Who descends from whom. Pids are those of this process's namespace, also where /proc shows an
// outer one, as it does after a plain `unshare --pid`.

#include <cstdint>
#include <string>
#include <vector>

namespace ringtail {

/// Such as "/proc/42".
std::string process_directory(std::int32_t pid);

/// The parent of `pid`, then its parent, and so on.
std::vector<std::int32_t> lineage_of(std::int32_t pid);

struct Descendant {
  std::int32_t pid = 0;
  /// The child of this process that it is, or is below.
  std::int32_t branch = 0;
  std::string name;
  std::string directory;
  bool is_stopped = false;
  /// Nobody has waited for it yet.
  bool has_ended = false;
};

/// All below this process, parents first. Empty also if /proc cannot tell.
std::vector<Descendant> own_descendants();

/// The same for another process, which comes first. Empty if that has gone.
std::vector<Descendant> family_of(std::int32_t pid);

/// In no order. Each is its own `branch`.
std::vector<Descendant> all_processes();

/// What follows `label` on its line of a file in /proc, without the space before it.
std::string labelled_value(const std::string& text, const std::string& label);

}  // namespace ringtail
