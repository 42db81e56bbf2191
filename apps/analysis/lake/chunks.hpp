#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ringtail::analysis {

/// What is added to a lake in one step: the traces that one session wrote between two rotations,
/// or in one snapshot.
struct Chunk {
  using Folders = std::vector<std::string>;

  /// A span is paired if it began no more chunks than this before the one in which it ends.
  static constexpr std::size_t kMostEarlier = 2;

  std::string directory;
  /// Those below it that hold its traces.
  Folders folders;
  /// Of the session's chunks just before it, the oldest first.
  std::vector<Folders> earlier;
  bool is_archived = false;
  /// Whether nothing follows it, and no session is writing there.
  bool is_last = true;
  /// Then `earlier` has the snapshots beside it, which may repeat its events or be of other
  /// sessions.
  bool is_snapshot = false;
  /// If its session has been rotated: the session's directory, and its own place among the chunks.
  std::string session;
  std::optional<std::uint64_t> id;
  /// How many chunks just before it have no traces.
  std::uint64_t empty_before = 0;

  bool has(const std::string& path) const { return is_below(path, folders); }
  static bool is_below(const std::string& path, const Folders& folders);
};

/// The ids of the chunks that are now in a session's archives.
std::set<std::uint64_t> archived_chunks(const std::string& session);

/// Those in and below `directory`, in the order in which each session wrote them.
std::vector<Chunk> find_chunks(const std::string& directory);

}  // namespace ringtail::analysis
