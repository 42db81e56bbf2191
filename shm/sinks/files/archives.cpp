#include "shm/sinks/files/archives.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "protocol/os/file.hpp"

namespace ringtail::sinks {
namespace {

/// All that a session writes in its directory; whatever else is there belongs to the user.
constexpr std::array kChunkParts{"/ust", "/kernel"};
constexpr std::string_view kArriving = ".new-";
constexpr std::string_view kLeaving = ".old-";

std::string iso_time(std::time_t time) {
  std::tm local{};
  ::localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%S%z", &local)};
}

enum class Counting : std::uint8_t { every_file, streams };

std::uint64_t bytes_below(const std::string& path, Counting counting) {
  std::uint64_t bytes = 0;
  std::error_code failed;
  for (std::filesystem::recursive_directory_iterator entry(path, failed), end;
       !failed && entry != end; entry.increment(failed)) {
    std::error_code not_a_file;
    const std::uintmax_t size = entry->file_size(not_a_file);
    const bool counts =
        counting == Counting::every_file || (entry->path().filename() != "metadata" &&
                                             entry->path().parent_path().filename() != "index");
    bytes += !not_a_file && counts ? size : 0;
  }
  return bytes;
}

}  // namespace

std::string chunk_name(std::time_t begin, std::time_t end, std::uint64_t id) {
  return fmt::format("{}-{}-{}", iso_time(begin), iso_time(end), id);
}

std::optional<std::uint64_t> chunk_id(std::string_view name) {
  constexpr std::string_view kShape = "00000000T000000+0000-00000000T000000+0000-";
  const auto fits = [](char letter, char shape) {
    return shape == '0' ? letter >= '0' && letter <= '9'
                        : letter == shape || (shape == '+' && letter == '-');
  };
  std::uint64_t id = 0;
  if (!std::ranges::equal(name.substr(0, kShape.size()), kShape, fits)) {
    return std::nullopt;
  }
  const auto [end, error] = std::from_chars(name.begin() + kShape.size(), name.end(), id);
  return error == std::errc() && end == name.end() ? std::optional(id) : std::nullopt;
}

std::map<std::uint64_t, std::string> Archives::chunks() const {
  std::map<std::uint64_t, std::string> found;
  for (const std::string& name : list_directory(directory_).value_or(std::vector<std::string>{})) {
    if (const std::optional<std::uint64_t> id = chunk_id(name)) {
      found[*id] = name;
    }
  }
  return found;
}

Archives::Present Archives::resume() {
  for (const std::string& name : list_directory(directory_).value_or(std::vector<std::string>{})) {
    if (name.starts_with(kArriving) && chunk_id(name.substr(kArriving.size()))) {
      if (const Result<> gathered = gather(name.substr(kArriving.size())); !gathered) {
        failure_ = gathered.error();
      }
    } else if (name.starts_with(kLeaving) && chunk_id(name.substr(kLeaving.size()))) {
      remove_later(directory_ + "/" + name);
    }
  }
  const auto archived = chunks();
  Present present{.chunk = archived.empty() ? 0 : archived.rbegin()->first + 1};
  for (const char* part : kChunkParts) {
    present.bytes += bytes_below(output_ + part, Counting::streams);
  }
  return present;
}

Result<> Archives::gather(const std::string& name) const {
  const std::string arriving = fmt::format("{}/{}{}", directory_, kArriving, name);
  Result<> moved = make_directories(arriving);
  for (const char* part : kChunkParts) {
    if (moved && ::rename((output_ + part).c_str(), (arriving + part).c_str()) != 0 &&
        errno != ENOENT) {
      moved = fail_errno("cannot move " + quote(output_ + part) + " to " + quote(directory_));
    }
  }
  if (moved && ::rename(arriving.c_str(), (directory_ + "/" + name).c_str()) != 0) {
    moved = fail_errno("cannot make " + quote(directory_ + "/" + name));
  }
  if (!moved) {
    for (const char* part : kChunkParts) {
      ::rename((arriving + part).c_str(), (output_ + part).c_str());
    }
    ::rmdir(arriving.c_str());
  }
  return moved;
}

Result<std::string> Archives::add(const std::string& name) {
  RINGTAIL_TRY(gather(name));
  return directory_ + "/" + name;
}

void Archives::retain(const RotationSchedule& limits) {
  collect_removals(std::chrono::seconds(0));
  if (limits.keep_count == 0 && limits.keep_size == 0) {
    return;
  }
  const auto archived = chunks();
  std::map<std::string, std::uint64_t> kept;
  std::uint64_t total = 0;
  bool full = false;
  for (auto chunk = archived.rbegin(); chunk != archived.rend(); ++chunk) {
    const std::string& name = chunk->second;
    const std::string path = directory_ + "/" + name;
    const std::uint64_t size =
        sizes_.contains(name) ? sizes_[name] : bytes_below(path, Counting::every_file);
    total += size;
    full |= !kept.empty() && (kept.size() == limits.keep_count ||
                              (limits.keep_size != 0 && total > limits.keep_size));
    const std::string leaving = fmt::format("{}/{}{}", directory_, kLeaving, name);
    if (!full) {
      kept[name] = size;
    } else if (::rename(path.c_str(), leaving.c_str()) == 0) {
      remove_later(leaving);
    } else if (errno != ENOENT) {
      failure_ = fail_errno("cannot remove " + quote(path)).error;
    }
  }
  sizes_ = std::move(kept);
}

void Archives::remove_later(const std::string& path) {
  // With no thread to be had it is deferred, and `collect_removals` runs it.
  removals_.push_back(std::async(std::launch::async | std::launch::deferred, [path]() -> Result<> {
    std::error_code failed;
    std::filesystem::remove_all(path, failed);
    return failed ? fail_errno("cannot remove " + quote(path), failed.value()) : Result<>();
  }));
}

void Archives::collect_removals(std::chrono::seconds limit) {
  removals_.remove_if([&](std::future<Result<>>& removal) {
    if (removal.wait_for(limit) == std::future_status::timeout) {
      return false;
    }
    if (const Result<> removed = removal.get(); !removed) {
      failure_ = removed.error();
    }
    return true;
  });
}

void Archives::finish_removing() { collect_removals(std::chrono::minutes(1)); }

std::vector<std::string> Archives::warnings() const {
  return failure_ ? std::vector{"the archives: " + failure_->message} : std::vector<std::string>{};
}

}  // namespace ringtail::sinks
