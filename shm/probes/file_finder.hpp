#pragma once

#include <map>
#include <string>
#include <vector>

#include "shm/probes/probed_file.hpp"

namespace ringtail::probes {

/// Finds the very files that processes run, also in a container or after they were replaced.
/// Each file is read once, however it is reached.
class FileFinder {
 public:
  /// `known` are files that have been read before.
  FileFinder(OpenFile open, std::vector<std::int32_t> pids, const ProbedFiles& known = {});

  /// `others`, and then what the processes have mapped, their programs first. Fails only if there
  /// are processes, and none of their files can be read.
  Result<ProbedFiles> all(const std::vector<std::string>& others);

  /// The file that an absolute path means to each process, and any that it has replaced. Any other
  /// `name` is that of a mapped file or of one of `others`, whose version may be left out.
  Result<ProbedFiles> named(const std::string& name, const std::vector<std::string>& others);

 private:
  struct Mapping {
    std::string process;
    std::string range;
    std::string path;
    bool is_deleted = false;
    bool is_program = false;
  };

  const std::vector<Mapping>& mappings();
  Result<std::shared_ptr<ProbedFile>> read(UniqueFd fd, const std::string& root, std::string path);
  Result<std::shared_ptr<ProbedFile>> read(const std::string& root, const std::string& path);
  Result<std::shared_ptr<ProbedFile>> read(const Mapping& mapping);
  Result<ProbedFiles> at_path(const std::string& path);

  OpenFile open_;
  std::vector<std::int32_t> pids_;
  std::optional<std::vector<Mapping>> mappings_;
  /// Why a process's mappings could not be read.
  std::optional<Error> refusal_;
  /// By identity.
  std::map<std::string, std::shared_ptr<ProbedFile>> files_;
};

}  // namespace ringtail::probes
