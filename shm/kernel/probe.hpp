#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "protocol/os/unique_fd.hpp"
#include "shm/kernel/tracefs.hpp"

namespace ringtail::kernel {

/// A kprobe or uprobe that is defined in tracefs, which makes it a tracepoint, for as long as this
/// lives. A definition changes no code until it is attached.
///
/// perf_event_open can make a probe by itself, but the kernel would look for its name in the memory
/// of each followed process that forks, and fail the fork.
class Probe {
 public:
  Probe(std::string control_file, std::string name)
      : control_file_(std::move(control_file)), name_(std::move(name)) {}
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  Format format;
  /// It is a uprobe.
  bool is_in_programs = false;

 private:
  std::string control_file_;
  std::string name_;
};
using ProbePtr = std::shared_ptr<const Probe>;

enum class ProbeKind : std::uint8_t { instruction, function_entry, function_return, user };

/// Defines probes, and finds them again while they are in use.
class Probes {
 public:
  /// Opens a file that a user has named, with that user's rights.
  using OpenBinary = std::function<Result<UniqueFd>(const std::string& path)>;

  explicit Probes(OpenBinary open_binary) : open_binary_(std::move(open_binary)) {}

  /// `location` is that of a valid rule.
  Result<ProbePtr> at(const Tracefs& tracefs, ProbeKind kind, const std::string& location);

 private:
  OpenBinary open_binary_;
  std::map<std::pair<ProbeKind, std::string>, std::weak_ptr<const Probe>> defined_;
};

/// Removes the definitions that killed daemons have left.
void remove_abandoned_probes(const Tracefs& tracefs);

}  // namespace ringtail::kernel
