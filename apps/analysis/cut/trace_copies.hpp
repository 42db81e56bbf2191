#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "apps/analysis/cut/stream_copy.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

/// The directories and files of a cut. A trace or a stream gets them at its first use. Unless it is
/// finished, all that it has made is removed again.
class TraceCopies {
 public:
  /// Fails unless `directory` is new or empty, and outside the source's own.
  static Result<> check_destination(const Source& source, const std::string& directory);

  TraceCopies(const Source& source, std::string directory);
  TraceCopies(const TraceCopies&) = delete;
  TraceCopies& operator=(const TraceCopies&) = delete;
  ~TraceCopies();

  Result<StreamCopy*> of(const reader::Stream& stream);

  /// Writes the metadata, without which nothing reads as a trace. `excerpt` has corrected times.
  /// Returns the size of the streams.
  Result<std::uint64_t> finish(const Excerpt& excerpt);

 private:
  struct TraceCopy {
    std::string directory;
    std::string metadata;
    std::string uuid;
    std::set<std::string> file_names;
    std::uint64_t bytes = 0;
  };

  Result<TraceCopy*> of(const reader::Trace& trace);
  std::filesystem::path place_for(const reader::Trace& trace);
  Result<> make_directory(const std::filesystem::path& path);
  Result<> write(const std::string& path, std::string_view content);
  Result<> copy_stored_names(const std::string& directory);

  const Source& source_;
  const std::filesystem::path directory_;
  /// Changes all UUIDs alike, so that no reader takes the cut for a part of the original.
  std::string uuid_mask_;
  std::map<const reader::Trace*, TraceCopy> traces_;
  std::set<std::filesystem::path> places_;
  std::vector<std::optional<StreamCopy>> streams_;
  /// In the order in which they were made.
  std::vector<std::string> made_;
};

}  // namespace ringtail::analysis
