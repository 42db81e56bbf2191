#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "shm/unwind/binary.hpp"
#include "shm/unwind/time_limit.hpp"

namespace ringtail::unwind {

inline constexpr std::string_view kAnonymousPath = "[anonymous]";

/// What is mapped, as the kernel says: by its build id, or else by its inode.
struct FileName {
  /// As its process sees it; in brackets if it is no file.
  std::string path;
  /// In hexadecimal.
  std::string build_id;
  std::uint64_t inode = 0;

  auto operator<=>(const FileName&) const = default;
};

/// One version of a file, shared by all its mappings.
struct MappedFile {
  FileName name;
  /// Null until it is read, and after it has made room for others.
  std::shared_ptr<const Binary> binary;
  /// It has been found, and is not a binary that can be unwound by tables.
  bool has_no_tables = false;
  std::uint64_t last_use = 0;
  std::uint64_t next_try_ns = 0;
};

/// The ways to a mapped file other than its path in the daemon's own root.
struct Whereabouts {
  /// The process, and then its ancestors, which may have the same root and outlive it.
  std::vector<std::int32_t> pids;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// Finds the very files that processes have mapped, and keeps their tables in bounded memory. It
/// holds no file open, which would keep its file system from being unmounted.
class MappedFiles {
 public:
  explicit MappedFiles(TimeLimit& limit) : limit_(limit) {}

  /// Reads the build id, if `name` lacks one.
  std::shared_ptr<MappedFile> identify(FileName name, const Whereabouts& whereabouts);

  /// Reads the file's tables, unless it has them or has failed to just now.
  void load(MappedFile& file, const Whereabouts& whereabouts);
  void note_use(MappedFile& file) { file.last_use = ++uses_; }

 private:
  /// With the time of the inode's last change, since its number is used again.
  using Version = std::pair<FileName, std::uint64_t>;

  void make_room();

  TimeLimit& limit_;
  std::map<Version, std::shared_ptr<MappedFile>> files_;
  std::size_t next_cleaning_ = 0;
  std::size_t memory_ = 0;
  std::uint64_t uses_ = 0;
};

}  // namespace ringtail::unwind
