#include "apps/analysis/lake/upkeep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "apps/analysis/lake/coverage.hpp"
#include "apps/analysis/lake/views.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::uint64_t kSmallFileBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kMergedFileBytes = std::uint64_t{256} << 20;
constexpr std::size_t kFilesDueForMerging = 10;

Result<UniqueFd> hold_or_try(const Lake& lake, Lake::Hold what, bool waits) {
  return waits ? lake.hold(what) : lake.try_to_hold(what);
}

/// The files of a partition that should become one; empty if there are none.
std::vector<LakeFile> next_to_merge(const Lake& lake, const std::string& partition, bool all) {
  struct Group {
    std::vector<LakeFile> files;
    std::uint64_t bytes = 0;
  };
  std::map<unsigned, Group> groups;
  for (LakeFile& file : lake.files_in(partition)) {
    std::error_code ignored;
    const std::uint64_t bytes = std::filesystem::file_size(lake.path(file.path), ignored);
    if (Group& group = groups[all ? 0 : file.merges]; file.merges != LakeFile::kReplaceable &&
                                                      bytes < kSmallFileBytes &&
                                                      group.bytes < kMergedFileBytes) {
      group.bytes += bytes;
      group.files.push_back(std::move(file));
    }
  }
  for (auto& [merges, group] : groups) {
    if (group.files.size() >= (all ? 2 : kFilesDueForMerging) || group.bytes >= kMergedFileBytes) {
      return std::move(group.files);
    }
  }
  return {};
}

/// False if a query was in the way.
Result<bool> merge_files(const Lake& lake, Database& database, const std::string& partition,
                         const std::vector<LakeFile>& files, bool waits) {
  if (!waits && !lake.try_to_hold(Lake::Hold::no_queries).value_or(UniqueFd())) {
    return false;
  }
  // Read after the files were listed, so that it has all of their columns.
  RINGTAIL_LET(catalog, lake.catalog());
  const LakeTable& table = *std::ranges::find(
      catalog.tables, partition.substr(0, partition.find('/')), &LakeTable::folder);
  const unsigned merges = std::ranges::max(files, {}, &LakeFile::merges).merges + 1;
  LakeChange change(lake);
  RINGTAIL_LET(draft, change.draft_of(LakeFile::in(partition, table, merges).path));
  RINGTAIL_TRY(database.write_parquet(
      fmt::format("SELECT * EXCLUDE (host, date) FROM {}", listed_files_sql(lake, table, files)),
      table.file_columns(), draft));
  for (const LakeFile& file : files) {
    change.remove(file.path);
  }
  RINGTAIL_LET(held, hold_or_try(lake, Lake::Hold::no_queries, waits));
  return held ? change.commit() : false;
}

Result<Merged> merge_partitions(const Lake& lake, Database& database,
                                const std::set<std::string>& partitions, bool all) {
  Merged merged;
  RINGTAIL_LET(held, hold_or_try(lake, Lake::Hold::upkeep, all));
  if (!held) {
    return merged;
  }
  RINGTAIL_TRY(lake.hold(Lake::Hold::changing));
  for (const std::string& partition : partitions) {
    for (std::vector<LakeFile> files; !(files = next_to_merge(lake, partition, all)).empty();) {
      RINGTAIL_LET(is_merged, merge_files(lake, database, partition, files, all));
      if (!is_merged) {
        return merged;
      }
      merged = {merged.files_before + files.size(), merged.files_after + 1};
    }
  }
  return merged;
}

}  // namespace

Result<Merged> merge_all(const Lake& lake, Database& database) {
  std::set<std::string> partitions;
  {
    RINGTAIL_LET(held, lake.hold(Lake::Hold::changing));
    RINGTAIL_LET(catalog, lake.catalog());
    for (const LakeTable& table : catalog.tables) {
      std::ranges::move(lake.partitions(table), std::inserter(partitions, partitions.end()));
    }
  }
  return merge_partitions(lake, database, partitions, true);
}

Result<Merged> merge_where_due(const Lake& lake, Database& database,
                               const std::set<std::string>& partitions) {
  return merge_partitions(lake, database, partitions, false);
}

Result<> refuse_days_before(const Lake& lake, Day day) {
  RINGTAIL_TRY(lake.edit_catalog(
      [&](Catalog& catalog) { catalog.first_day = std::max(catalog.first_day, day); }));
  return {};
}

Result<std::size_t> delete_expired_days(const Lake& lake, bool waits) {
  RINGTAIL_LET(held, hold_or_try(lake, Lake::Hold::upkeep, waits));
  RINGTAIL_LET(catalog, lake.catalog());
  const std::string first = date_folder(catalog.first_day);
  LakeChange change(lake);
  std::set<std::string> days;
  for (const LakeTable& table : catalog.tables) {
    for (const std::string& name : list_directory(lake.path(table.folder)).value_or({})) {
      if (name.starts_with("date=") && name.size() == first.size() && name < first) {
        change.remove(table.folder + "/" + name);
        days.insert(name);
      }
    }
  }
  if (!held || days.empty()) {
    return 0U;
  }
  Coverage::remove_before(lake, catalog.first_day, change);
  RINGTAIL_LET(free, hold_or_try(lake, Lake::Hold::no_queries, waits));
  RINGTAIL_LET(is_done, free ? change.commit() : false);
  return is_done ? days.size() : 0;
}

}  // namespace ringtail::analysis
