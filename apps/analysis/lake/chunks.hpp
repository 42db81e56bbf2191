#pragma once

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
};

/// Those in and below `directory`, in the order in which each session wrote them.
std::vector<Chunk> find_chunks(const std::string& directory);

}  // namespace ringtail::analysis
