#include "apps/analysis/lake/chunks.hpp"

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
  for (const auto& [id, directory] : directories) {
    Chunk chunk{directory, trace_folders_of(directory), {}, directory != session, false};
    for (std::size_t back = std::min(chunks.size(), Chunk::kMostEarlier); back > 0; --back) {
      chunk.earlier.push_back(chunks[chunks.size() - back].folders);
    }
    if (!chunk.folders.empty()) {
      chunks.push_back(std::move(chunk));
    }
  }
  if (!chunks.empty()) {
    chunks.back().is_last = !has_a_writer(session);
  }
  return chunks;
}

void search_for_chunks(const std::filesystem::path& given, std::set<std::string>& visited,
                       std::vector<Chunk>& found) {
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
      visited.insert(chunk.directory);
      visited.insert(chunk.folders.begin(), chunk.folders.end());
      found.push_back(std::move(chunk));
    }
  }
  for (const std::string& name : list_directory(directory).value_or({})) {
    if (!name.starts_with('.') && !has_entry(directory, "metadata")) {
      search_for_chunks(directory / name, visited, found);
    }
  }
}

}  // namespace

std::vector<Chunk> find_chunks(const std::string& directory) {
  std::set<std::string> visited;
  std::vector<Chunk> found;
  search_for_chunks(directory, visited, found);
  return found;
}

}  // namespace ringtail::analysis
