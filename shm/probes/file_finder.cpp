#include "shm/probes/file_finder.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "protocol/os/file.hpp"
#include "protocol/os/process_tree.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/wire/lines.hpp"

namespace ringtail::probes {
namespace {

constexpr std::string_view kDeletedMark = " (deleted)";

std::string link_target(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

std::string file_name_in(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// "libz" and "libz.so.1" both name libz.so.1.2.13, and "python3" names python3.11.
bool is_file_called(const std::string& path, const std::string& name) {
  const std::string own = file_name_in(path);
  return own == name || own.starts_with(name + ".");
}

/// What has been found, and why the first thing that was not was not.
struct Findings {
  void add(const Result<std::shared_ptr<ProbedFile>>& file) {
    if (file && std::ranges::count(files, *file) == 0) {
      files.push_back(*file);
    } else if (!file && !fault) {
      fault = file.error();
    }
  }

  Result<ProbedFiles> result() const {
    if (files.empty() && fault) {
      return fail(*fault);
    }
    return files;
  }

  ProbedFiles files;
  std::optional<Error> fault;
};

}  // namespace

FileFinder::FileFinder(OpenFile open, std::vector<std::int32_t> pids, const ProbedFiles& known)
    : open_(std::move(open)), pids_(std::move(pids)) {
  for (const auto& file : known) {
    files_.emplace(file->identity(), file);
  }
}

const std::vector<FileFinder::Mapping>& FileFinder::mappings() {
  if (mappings_) {
    return *mappings_;
  }
  std::vector<Mapping>& all = mappings_.emplace();
  std::vector<Mapping> libraries;
  std::set<std::pair<std::string, std::string>> inodes;
  for (const std::int32_t pid : pids_) {
    const std::string process = process_directory(pid);
    const std::string program = link_target(process + "/exe");
    const Result<std::string> text = read_file(process + "/maps");
    if (!text && text.error().code == ErrorCode::permission_denied) {
      refusal_ = text.error();
    }
    // Libraries are mapped downwards, so this is the order in which symbols are sought in them.
    const std::vector<std::string> lines = lines_of(text.value_or(""));
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
      std::istringstream columns(*line);
      Mapping mapping{process};
      std::string rights;
      std::string offset;
      std::pair<std::string, std::string> inode;
      columns >> mapping.range >> rights >> offset >> inode.first >> inode.second >> std::ws;
      std::getline(columns, mapping.path);
      if (rights.find('x') != std::string::npos && mapping.path.starts_with('/') &&
          inodes.insert(inode).second) {
        mapping.is_program = mapping.path == program;
        mapping.is_deleted = mapping.path.ends_with(kDeletedMark);
        mapping.path.resize(mapping.path.size() - (mapping.is_deleted ? kDeletedMark.size() : 0));
        (mapping.is_program ? all : libraries).push_back(std::move(mapping));
      }
    }
  }
  all.insert(all.end(), libraries.begin(), libraries.end());
  return all;
}

Result<std::shared_ptr<ProbedFile>> FileFinder::read(UniqueFd fd, const std::string& root,
                                                     std::string path) {
  // A file that is reached both through an overlay and directly must not be probed twice.
  const std::string identity = ProbedFile::identity_of(fd.get());
  const std::string on_any_device = identity.substr(0, identity.find('@') + 1);
  for (auto known = files_.lower_bound(on_any_device);
       known != files_.end() && known->first.starts_with(on_any_device); ++known) {
    if (known->first == identity || known->first == on_any_device || identity == on_any_device) {
      return known->second;
    }
  }
  RINGTAIL_LET(file, ProbedFile::read(std::move(fd), root, std::move(path), open_));
  return files_[file->identity()] = file;
}

Result<std::shared_ptr<ProbedFile>> FileFinder::read(const std::string& root,
                                                     const std::string& path) {
  RINGTAIL_LET(fd, open_(root, path));
  // Without its links, as mappings have it and as its debug file is sought.
  std::string own = link_target("/proc/self/fd/" + std::to_string(fd.get()));
  return read(std::move(fd), root, own.starts_with('/') ? own : path);
}

Result<std::shared_ptr<ProbedFile>> FileFinder::read(const Mapping& mapping) {
  const std::string root = mapping.process + "/root";
  // The name of a link in map_files has no leading zeros.
  const std::string range = mapping.range.substr(mapping.range.find_first_not_of('0'));
  const std::size_t end = range.find('-') + 1;
  const std::string link = "/map_files/" + range.substr(0, end) +
                           range.substr(std::min(range.find_first_not_of('0', end), range.size()));
  // Only root may follow such a link.
  Result<UniqueFd> fd = open_("", mapping.process + (mapping.is_program ? "/exe" : link));
  if (!fd && !mapping.is_deleted) {
    fd = open_(root, mapping.path);
  }
  if (!fd) {
    return fail(fd.error());
  }
  return read(std::move(*fd), root, mapping.path);
}

Result<ProbedFiles> FileFinder::all(const std::vector<std::string>& others) {
  Findings found;
  for (const std::string& path : others) {
    found.add(read("", path));
  }
  for (const Mapping& mapping : mappings()) {
    found.add(read(mapping));
  }
  found.fault = refusal_ ? refusal_ : found.fault;
  return found.result();
}

Result<ProbedFiles> FileFinder::at_path(const std::string& path) {
  Findings found;
  for (const std::int32_t pid : pids_) {
    if (const auto file = read(process_directory(pid) + "/root", path)) {
      found.add(file);
    }
  }
  if (found.files.empty()) {
    found.add(read("", path));
  }
  std::set<std::string> paths{path};
  for (const auto& file : found.files) {
    paths.insert(file->path());
  }
  for (const Mapping& mapping : mappings()) {
    if (paths.contains(mapping.path)) {
      found.add(read(mapping));
    }
  }
  return found.result();
}

Result<ProbedFiles> FileFinder::named(const std::string& name,
                                      const std::vector<std::string>& others) {
  if (name.starts_with('/')) {
    return at_path(name);
  }
  Findings found;
  std::vector<std::string> names;
  for (const std::string& path : others) {
    std::error_code ignored;
    names.push_back(file_name_in(path));
    if (is_file_called(path, name) ||
        is_file_called(std::filesystem::canonical(path, ignored), name)) {
      found.add(read("", path));
    }
  }
  for (const Mapping& mapping : mappings()) {
    names.push_back(file_name_in(mapping.path));
    if (is_file_called(mapping.path, name)) {
      found.add(read(mapping));
    }
  }
  found.add(fail(refusal_.value_or(
      Error{ErrorCode::not_found,
            "no traced program or library is called " + quote(name) +
                (nearest_name(name, names) ? nearest_hint(name, names) : "; give its path")})));
  return found.result();
}

}  // namespace ringtail::probes
