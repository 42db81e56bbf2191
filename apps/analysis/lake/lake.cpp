#include "apps/analysis/lake/lake.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <sstream>

#include "apps/analysis/tables/model_tables.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::analysis {
namespace {

using Names = std::vector<std::string>;

constexpr std::array kLockFiles{"upkeep.lock", "queries.lock", "changes.lock"};

bool is_there(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<> remove_whole(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  return error ? fail_errno("cannot remove " + quote(path), error.value()) : Result<>();
}

Result<> sync_one(const std::string& path) {
  RINGTAIL_LET(fd, open_file(path, O_RDONLY));
  return ::fsync(fd.get()) == 0 ? Result<>() : fail_errno("cannot write " + quote(path));
}

Result<> sync_tree(const std::string& path) {
  for (const std::string& name : list_directory(path).value_or(Names())) {
    RINGTAIL_TRY(sync_tree(fmt::format("{}/{}", path, name)));
  }
  return sync_one(path);
}

Result<> move_path(const std::string& from, const std::string& to) {
  return ::rename(from.c_str(), to.c_str()) == 0 ? Result<>()
                                                 : fail_errno("cannot write " + quote(to));
}

Result<> move_files(const std::string& from, const std::string& to) {
  const Result<Names> names = list_directory(from);
  if (!names) {
    return move_path(from, to);
  }
  for (const std::string& name : *names) {
    RINGTAIL_TRY(make_directories(to));
    RINGTAIL_TRY(move_files(fmt::format("{}/{}", from, name), fmt::format("{}/{}", to, name)));
  }
  return {};
}

Names folders_in(const std::string& directory, std::string_view prefix) {
  Names names = list_directory(directory).value_or(Names());
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  return names;
}

/// Engines take any folder KEY=VALUE above a file for a column, in the place of the file's own.
Result<> check_lake_path(const std::string& directory) {
  std::error_code ignored;
  const std::string whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(directory, ignored), ignored);
  if (whole.find('=') == whole.npos) {
    return {};
  }
  return fail(ErrorCode::invalid_argument,
              "a lake cannot be at " + quote(whole) +
                  ", since engines take a folder with '=' in its name for a column");
}

}  // namespace

std::string date_folder(Day day) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  return fmt::format("date={:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string partition_of(const LakeTable& table, Day day, std::string_view host) {
  constexpr std::size_t kLongestName = 240;
  std::string name;
  for (const unsigned char letter : host.empty() ? "unknown" : host) {
    // Engines take the plain word "null" for no value.
    const bool is_plain =
        (std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_') &&
        (!name.empty() || lower_case(host) != "null");
    if (name.size() >= kLongestName && (letter & 0xc0) != 0x80) {
      break;
    }
    name += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return fmt::format("{}/{}/host={}", table.folder, date_folder(day), name);
}

LakeFile LakeFile::in(const std::string& partition, const LakeTable& table, unsigned merges) {
  const std::size_t columns = table.columns.size();
  return {fmt::format("{}/{:016x}-c{}-m{}.parquet", partition, random_id(), columns, merges),
          columns, merges};
}

Result<Lake> Lake::open(const std::string& directory) {
  RINGTAIL_TRY(check_lake_path(directory));
  std::error_code error;
  Lake lake(std::filesystem::canonical(directory, error));
  if (error) {
    return fail_errno("cannot read the lake " + quote(directory), error.value());
  }
  if (::access(lake.state("catalog").c_str(), F_OK) != 0) {
    return errno == ENOENT
               ? fail(ErrorCode::not_found, quote(directory) + " is no lake; `lake add` makes one")
               : fail_errno("cannot read the lake " + quote(directory));
  }
  return lake;
}

Result<Lake> Lake::open_or_create(const std::string& directory) {
  RINGTAIL_TRY(check_lake_path(directory));
  const Lake lake(directory);
  if (!is_there(lake.state("catalog"))) {
    RINGTAIL_TRY(make_directories(directory));
    RINGTAIL_LET(names, list_directory(directory));
    std::erase(names, "lost+found");
    if (!names.empty() && !is_there(lake.path(kLakeState))) {
      return fail(ErrorCode::already_exists, quote(directory) + " is neither a lake nor empty");
    }
    RINGTAIL_TRY(make_directories(lake.state("drafts")));
    for (const char* name : kLockFiles) {
      RINGTAIL_TRY(open_file(lake.state(name), O_WRONLY | O_CREAT));
    }
    RINGTAIL_TRY(lake.edit_catalog([](Catalog& catalog) {
      for (const Table& table : model_table_headings()) {
        catalog.declare(table, false);
      }
    }));
  }
  return open(directory);
}

Result<UniqueFd> Lake::lock(Hold what, bool waits) const {
  const bool is_shared = what == Hold::files_stay || what == Hold::unchanged;
  const std::size_t which = what == Hold::upkeep ? 0 : what < Hold::unchanged ? 1 : 2;
  RINGTAIL_LET(fd, open_file(state(kLockFiles.at(which)), is_shared ? O_RDONLY : O_RDWR));
  if (::flock(fd.get(), (is_shared ? LOCK_SH : LOCK_EX) | (waits ? 0 : LOCK_NB)) != 0) {
    if (errno == EWOULDBLOCK) {
      return UniqueFd();
    }
    return fail_errno("cannot lock the lake " + quote(directory_));
  }
  if (what == Hold::changing) {
    RINGTAIL_TRY(complete_change());
  } else if (what == Hold::unchanged && is_there(state("decided"))) {
    fd.reset();
    if (const Result<UniqueFd> completed = hold(Hold::changing); !completed) {
      return fail(
          completed.error().code,
          "a change to the lake was cut short, and `lake merge` by its owner completes it: " +
              completed.error().message);
    }
    return lock(what, waits);
  }
  return std::move(fd);
}

Result<> Lake::complete_change() const {
  const std::string decided = state("decided");
  if (!is_there(decided)) {
    return {};
  }
  std::istringstream removals(read_file(decided + "/removals").value_or(""));
  for (std::string removal; std::getline(removals, removal);) {
    RINGTAIL_TRY(remove_whole(path(removal)));
  }
  if (is_there(decided + "/files")) {
    RINGTAIL_TRY(move_files(decided + "/files", directory_));
  }
  return remove_whole(decided);
}

Result<Catalog> Lake::catalog() const {
  RINGTAIL_LET(text, read_file(state("catalog")));
  Result<Catalog> parsed = Catalog::parse(text);
  return parsed ? std::move(parsed)
                : fail(parsed.error().code,
                       "cannot use the lake " + quote(directory_) + ": " + parsed.error().message);
}

Result<Catalog> Lake::edit_catalog(const std::function<void(Catalog&)>& edit) const {
  RINGTAIL_LET(held, hold(Hold::changing));
  RINGTAIL_LET(edited, is_there(state("catalog")) ? catalog() : Catalog());
  const std::string before = edited.text();
  edit(edited);
  if (const std::string text = edited.text(); text != before) {
    for (const LakeTable& table : edited.tables) {
      RINGTAIL_TRY(make_directories(path(table.folder)));
    }
    RINGTAIL_TRY(replace_file(state("catalog.next"), text));
    RINGTAIL_TRY(sync_one(state("catalog.next")));
    RINGTAIL_TRY(move_path(state("catalog.next"), state("catalog")));
  }
  return std::move(edited);
}

Names Lake::partitions(const LakeTable& table) const {
  Names all;
  for (const std::string& date : folders_in(path(table.folder), "date=")) {
    for (const std::string& host : folders_in(path(table.folder + "/" + date), "host=")) {
      all.push_back(fmt::format("{}/{}/{}", table.folder, date, host));
    }
  }
  return all;
}

std::vector<LakeFile> Lake::files_in(const std::string& partition) const {
  std::vector<LakeFile> files;
  for (const std::string& name : list_directory(path(partition)).value_or(Names())) {
    LakeFile file{fmt::format("{}/{}", partition, name)};
    if (name.ends_with(".parquet") &&
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the names are our own.
        std::sscanf(name.c_str(), "%*x-c%zu-m%u", &file.columns, &file.merges) == 2) {
      files.push_back(std::move(file));
    }
  }
  return files;
}

std::vector<LakeFile> Lake::files_of(const LakeTable& table) const {
  std::vector<LakeFile> all;
  for (const std::string& partition : partitions(table)) {
    std::ranges::move(files_in(partition), std::back_inserter(all));
  }
  return all;
}

LakeChange::~LakeChange() {
  if (!draft_.empty()) {
    std::ignore = remove_whole(draft_);
  }
}

Result<> LakeChange::begin() {
  if (owner_) {
    return {};
  }
  RINGTAIL_LET(held, lake_.hold(Lake::Hold::changing));
  RINGTAIL_TRY(make_directories(lake_.state("drafts")));
  for (const std::string& name : folders_in(lake_.state("drafts"), "")) {
    const std::string other = lake_.state("drafts/" + name);
    if (const Result<UniqueFd> owner = open_file(other + "/owner", O_RDWR);
        !owner || ::flock(owner->get(), LOCK_EX | LOCK_NB) == 0) {
      std::ignore = remove_whole(other);
    }
  }
  draft_ = lake_.state(fmt::format("drafts/{:016x}", random_id()));
  RINGTAIL_TRY(make_directories(draft_));
  RINGTAIL_LET(owner, open_file(draft_ + "/owner", O_RDWR | O_CREAT));
  owner_ = std::move(owner);
  return ::flock(owner_.get(), LOCK_EX) == 0 ? Result<>()
                                             : fail_errno("cannot lock " + quote(draft_));
}

Result<std::string> LakeChange::draft_of(const std::string& path) {
  RINGTAIL_TRY(begin());
  std::string draft = draft_ + "/files/" + path;
  RINGTAIL_TRY(make_directories(draft.substr(0, draft.rfind('/'))));
  return draft;
}

Result<bool> LakeChange::commit(const std::function<bool()>& is_still_valid) {
  RINGTAIL_TRY(begin());
  RINGTAIL_TRY(replace_file(draft_ + "/removals", removals_));
  RINGTAIL_TRY(sync_tree(draft_));
  RINGTAIL_LET(held, lake_.hold(Lake::Hold::changing));
  if (is_still_valid && !is_still_valid()) {
    return false;
  }
  owner_.reset();
  RINGTAIL_TRY(move_path(draft_, lake_.state("decided")));
  RINGTAIL_TRY(sync_one(lake_.path(kLakeState)));
  RINGTAIL_TRY(lake_.complete_change());
  return true;
}

}  // namespace ringtail::analysis
