#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "shm/unwind/mapped_files.hpp"
#include "shm/unwind/unwinder.hpp"

namespace ringtail::unwind {

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::uint64_t offset = 0;
  std::shared_ptr<MappedFile> file;
  /// Tells it from all that its process has had.
  std::uint64_t serial = 0;
};

/// The executable mappings of processes, in bounded memory. It must be told of things in the order
/// of their times.
class AddressSpaces {
 public:
  explicit AddressSpaces(TimeLimit& limit) : limit_(limit), files_(limit) {}

  /// Forgets every process, and then reads these from /proc.
  void reset(const std::vector<std::int32_t>& pids);

  /// Takes the range from `added`, and reads the file at once, since it may soon be out of reach.
  Mapping map(std::int32_t pid, Mapping added, FileName name);
  void fork(std::int32_t pid, std::int32_t parent);
  void exec(std::int32_t pid);
  /// Call it after a loss. Each process is then read again before its next stack.
  void doubt() { ++doubts_; }
  /// Forgets the processes that had already ended at the last call.
  void forget_ended();

  std::vector<std::int32_t> pids() const;
  bool knows(std::int32_t pid) const { return processes_.contains(pid); }
  /// Sorted by start. These last until something is changed or unwound.
  std::span<const Mapping> mappings_of(std::int32_t pid) const;
  const Mapping* find(std::int32_t pid, std::uint64_t address) const;

  /// As `Unwinder::walk`.
  std::vector<std::uint64_t> unwind(std::int32_t pid, const Registers& registers,
                                    std::string_view stack);

 private:
  struct Process {
    std::vector<Mapping> mappings;
    std::size_t memory = 0;
    std::int32_t parent = 0;
    /// It is up to date if this equals `doubts_`.
    std::uint64_t doubts = 0;
    std::uint64_t next_read_ns = 0;
    bool has_ended = false;
  };
  /// By device and name, so that one pass over /proc opens each file once.
  using SeenFiles = std::map<std::pair<std::string, FileName>, std::shared_ptr<MappedFile>>;

  void read(std::int32_t pid, SeenFiles& seen);
  void set_mappings(Process& process, std::vector<Mapping> mappings);
  Whereabouts whereabouts_of(std::int32_t pid, const Mapping& mapping) const;
  Code code_at(std::int32_t pid, std::uint64_t address);

  TimeLimit& limit_;
  MappedFiles files_;
  Unwinder unwinder_;
  std::unordered_map<std::int32_t, Process> processes_;
  std::size_t memory_ = 0;
  std::uint64_t serials_ = 0;
  std::uint64_t doubts_ = 1;
};

}  // namespace ringtail::unwind
