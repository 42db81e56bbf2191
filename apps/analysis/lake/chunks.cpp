#include "apps/analysis/lake/chunks.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "apps/analysis/lake/lake.hpp"
#include "protocol/ctf/writer_lock.hpp"
#include "protocol/os/file.hpp"
#include "shm/sinks/files/archives.hpp"

namespace ringtail::analysis {
namespace {

bool has_entry(const std::string& directory, const std::string& name) {
  return ::access((directory + "/" + name).c_str(), F_OK) == 0;
}

Chunk::Folders trace_folders_of(const std::string& directory) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(directory + "/metadata", ignored)) {
    return {directory};
  }
  Chunk::Folders folders;
  if (has_entry(directory, "ust/uid") || has_entry(directory, "ust/pid")) {
    folders.push_back(directory + "/ust");
  }
  if (has_entry(directory, "kernel/metadata")) {
    folders.push_back(directory + "/kernel");
  }
  return folders;
}

/// The archived ones, and then the one in `session` itself. With `near`, only those around that id.
std::vector<Chunk> chunks_of_session(const std::string& session,
                                     std::optional<std::uint64_t> near) {
  constexpr std::uint64_t kFarthest = 64;
  std::multimap<std::uint64_t, std::string> directories{{UINT64_MAX, session}};
  for (const std::string& name : list_directory(session + "/archives").value_or({})) {
    if (const std::optional<std::uint64_t> id = sinks::chunk_id(name);
        id && (!near || std::max(*id, *near) - std::min(*id, *near) <= kFarthest)) {
      directories.emplace(*id, std::string(session).append("/archives/" + name));
    }
  }
  std::vector<Chunk> chunks;
  std::set<std::uint64_t> empty;
  for (const auto& [id, directory] : directories) {
    Chunk chunk{directory, trace_folders_of(directory), {}, directory != session, false};
    if (directories.size() > 1) {
      chunk.session = session;
      chunk.id = chunk.is_archived ? id : std::next(directories.rbegin())->first + 1;
      while (empty.contains(*chunk.id - chunk.empty_before - 1)) {
        ++chunk.empty_before;
      }
    }
    for (std::size_t back = std::min(chunks.size(), Chunk::kMostEarlier); back > 0; --back) {
      chunk.earlier.push_back(chunks[chunks.size() - back].folders);
    }
    if (chunk.folders.empty()) {
      empty.insert(id);
    } else {
      chunks.push_back(std::move(chunk));
    }
  }
  if (!chunks.empty()) {
    chunks.back().is_last = !has_a_writer(session);
  }
  return chunks;
}

/// The time and the number in NAME-DATE-TIME-NUMBER, as text that sorts; empty for any other name.
std::string snapshot_order(const std::string& name) {
  constexpr std::string_view kStamp = "-00000000-000000-";
  constexpr std::size_t kLongestNumber = 20;
  std::string shape = name;
  std::ranges::replace_if(shape, [](char each) { return each >= '0' && each <= '9'; }, '0');
  const std::size_t number = shape.find_last_not_of('0') + 1;
  const std::size_t digits = name.size() - number;
  if (digits == 0 || digits > kLongestNumber || !shape.substr(0, number).ends_with(kStamp)) {
    return "";
  }
  return name.substr(number - kStamp.size(), kStamp.size()) +
         std::string(kLongestNumber - digits, '0') + name.substr(number);
}

/// With the snapshots in the order in which they were taken.
std::vector<std::string> entries_in_order(const std::string& directory) {
  std::set<std::pair<std::string, std::string>> sorted;
  for (const std::string& name : list_directory(directory).value_or({})) {
    sorted.emplace(snapshot_order(name), name);
  }
  std::vector<std::string> names;
  std::ranges::transform(sorted, std::back_inserter(names), [](auto& each) { return each.second; });
  return names;
}

/// `beside` is what `entries_in_order` gives for the chunk's parent.
void note_earlier_snapshots(Chunk& chunk, const std::vector<std::string>& beside) {
  const std::filesystem::path directory = chunk.directory;
  chunk.is_snapshot = true;
  for (auto name = std::ranges::find(beside, directory.filename().string());
       name != beside.begin() && chunk.earlier.size() < Chunk::kMostEarlier;) {
    if (snapshot_order(*--name).empty()) {
      break;
    }
    chunk.earlier.insert(chunk.earlier.begin(), trace_folders_of(directory.parent_path() / *name));
  }
}

void search_for_chunks(const std::filesystem::path& given, const std::vector<std::string>& beside,
                       std::set<std::string>& visited, std::vector<Chunk>& found) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::canonical(given, error);
  if (error || !std::filesystem::is_directory(directory, error) ||
      has_entry(directory, kLakeState) || !visited.insert(directory).second) {
    return;
  }
  // A chunk that is named by itself still has its session's others before it.
  const std::optional<std::uint64_t> id = directory.parent_path().filename() == "archives"
                                              ? sinks::chunk_id(directory.filename().string())
                                              : std::nullopt;
  for (Chunk& chunk :
       chunks_of_session(id ? directory.parent_path().parent_path() : directory, id)) {
    if (!id || chunk.directory == directory) {
      if (!chunk.id && !snapshot_order(directory.filename()).empty()) {
        note_earlier_snapshots(chunk, beside);
      }
      visited.insert(chunk.directory);
      visited.insert(chunk.folders.begin(), chunk.folders.end());
      found.push_back(std::move(chunk));
    }
  }
  const std::vector<std::string> names = entries_in_order(directory);
  for (const std::string& name : names) {
    if (!name.starts_with('.') && !has_entry(directory, "metadata")) {
      search_for_chunks(directory / name, names, visited, found);
    }
  }
}

}  // namespace

bool Chunk::is_below(const std::string& path, const Folders& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return path == folder || path.starts_with(folder + "/");
  });
}

std::set<std::uint64_t> archived_chunks(const std::string& session) {
  std::set<std::uint64_t> ids;
  for (const std::string& name : list_directory(session + "/archives").value_or({})) {
    if (const std::optional<std::uint64_t> id = sinks::chunk_id(name)) {
      ids.insert(*id);
    }
  }
  return ids;
}

std::vector<Chunk> find_chunks(const std::string& directory) {
  std::set<std::string> visited;
  std::vector<Chunk> found;
  std::error_code ignored;
  const std::filesystem::path given = std::filesystem::canonical(directory, ignored);
  const bool is_snapshot = !snapshot_order(given.filename()).empty();
  search_for_chunks(
      given, is_snapshot ? entries_in_order(given.parent_path()) : std::vector<std::string>(),
      visited, found);
  return found;
}

}  // namespace ringtail::analysis
