#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "protocol/ctf/edition.hpp"
#include "protocol/ctf/metadata_writer.hpp"

namespace ringtail::sinks {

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
  /// Adds to the remarks on processes. Packets can be read without them, so while the metadata is
  /// large they change its version only when there are many, or at `publish`.
  void remark(const std::string& text);
  /// Replaces those remarks with fewer.
  void set_remarks(std::string text);
  /// False if no remark was waiting.
  bool publish();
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
  std::string remarks_;
  std::size_t unpublished_bytes_ = 0;
  std::atomic<std::uint64_t> version_ = 1;
};

}  // namespace ringtail::sinks
