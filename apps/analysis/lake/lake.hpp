#pragma once

// A lake's directory, and changing it in one step.
//
//   TABLE/date=2026-03-01/host=NAME/ID-cCOLUMNS-mMERGES.parquet
//   .ringtail-lake/catalog        the tables and their columns
//   .ringtail-lake/added/         what has been added of each trace
//   .ringtail-lake/drafts/ID/     a change that is being prepared
//   .ringtail-lake/decided/       the one change that is to take effect
//
// Renaming a draft to `decided` is the step. Its files are then moved to their places, and whoever
// takes the lake next completes that if its writer was killed.

#include <functional>
#include <string>
#include <vector>

#include "apps/analysis/lake/catalog.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::analysis {

inline constexpr const char* kLakeState = ".ringtail-lake";

/// "date=2026-03-01".
std::string date_folder(Day day);
/// "TABLE/date=DATE/host=HOST", with the host's name escaped as in a URL.
std::string partition_of(const LakeTable& table, Day day, std::string_view host);

struct LakeFile {
  /// As `merges`, for a file that is never merged because it may yet be replaced.
  static constexpr unsigned kReplaceable = 1'000'000;

  /// From the lake's directory.
  std::string path;
  /// It has the first so many of its table's columns.
  std::size_t columns = 0;
  /// How many merges, one after another, have led to it.
  unsigned merges = 0;

  /// A new one, with all of the table's columns.
  static LakeFile in(const std::string& partition, const LakeTable& table, unsigned merges = 0);
};

class Lake {
 public:
  static Result<Lake> open(const std::string& directory);
  /// Makes a lake of a directory that is missing or empty.
  static Result<Lake> open_or_create(const std::string& directory);

  const std::string& directory() const { return directory_; }
  std::string path(const std::string& relative) const { return directory_ + "/" + relative; }

  /// Each hold lasts as long as its descriptor. They are taken in this order.
  enum class Hold : std::uint8_t {
    /// No other process merges or expires.
    upkeep,
    /// No file is deleted; and its opposite, no query runs.
    files_stay,
    no_queries,
    /// Nothing changes; and its opposite, nobody else changes or lists anything.
    unchanged,
    changing,
  };
  Result<UniqueFd> hold(Hold what) const { return lock(what, true); }
  /// Empty if it would have to wait.
  Result<UniqueFd> try_to_hold(Hold what) const { return lock(what, false); }

  Result<Catalog> catalog() const;
  /// Returns the catalog as it then is.
  Result<Catalog> edit_catalog(const std::function<void(Catalog&)>& edit) const;

  /// From the lake's directory.
  std::vector<std::string> partitions(const LakeTable& table) const;
  std::vector<LakeFile> files_in(const std::string& partition) const;
  std::vector<LakeFile> files_of(const LakeTable& table) const;

 private:
  friend class LakeChange;

  explicit Lake(std::string directory) : directory_(std::move(directory)) {}
  std::string state(const std::string& name) const { return path(kLakeState) + "/" + name; }
  Result<UniqueFd> lock(Hold what, bool waits) const;
  Result<> complete_change() const;

  std::string directory_;
};

/// Files to add, replace and delete, all or none. Paths are from the lake's directory.
class LakeChange {
 public:
  explicit LakeChange(const Lake& lake) : lake_(lake) {}
  LakeChange(const LakeChange&) = delete;
  ~LakeChange();

  /// Where to write the file that is to become `path`. The caller must not hold the lake.
  Result<std::string> draft_of(const std::string& path);
  /// Of a file or a directory.
  void remove(const std::string& path) { removals_ += path + "\n"; }
  /// Does nothing, and returns false, unless `is_still_valid` once the lake is held.
  Result<bool> commit(const std::function<bool()>& is_still_valid = {});

 private:
  Result<> begin();

  const Lake& lake_;
  std::string draft_;
  /// Its lock tells others that the draft is not a killed writer's.
  UniqueFd owner_;
  std::string removals_;
};

}  // namespace ringtail::analysis
