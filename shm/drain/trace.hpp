#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "protocol/ctf/edition.hpp"
#include "protocol/ctf/metadata_writer.hpp"

namespace ringtail::drain {

/// This boot's id, and the wall clock's present offset.
ClockDescription describe_clock();

/// One CTF trace of a session: where it goes, and its metadata. The session declares events on its
/// own thread before any program can write them; the drain thread passes them on before any
/// packet that it has read since.
class Trace {
 public:
  /// `path` is below an output, such as "ust/uid/1000/64-bit".
  Trace(std::string path, TraceDescription description, ClockDescription clock);

  const std::string& path() const { return path_; }
  const TraceDescription& description() const { return description_; }
  /// Only for the drain thread.
  Uuid uuid() const;

  void declare(const std::string& text);
  void set_clock(const ClockDescription& clock);

  /// Gives what is written next the UUID of that chunk. Only for the drain thread.
  void set_edition(const Edition& edition);

  /// The trace as it is now, for a thread that writes a snapshot.
  std::shared_ptr<Trace> copy_as(const Edition& edition) const;

  /// Only for the drain thread.
  std::string metadata() const;
  /// Counts up from 1 whenever the metadata changes. Read it before `metadata`.
  std::uint64_t version() const { return version_; }

 private:
  const std::string path_;
  const TraceDescription description_;
  Edition edition_;
  mutable std::mutex mutex_;
  ClockDescription clock_;
  std::string declarations_;
  std::atomic<std::uint64_t> version_ = 1;
};

}  // namespace ringtail::drain
