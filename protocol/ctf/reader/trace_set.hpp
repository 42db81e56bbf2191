#pragma once

// Finding the traces under some directories, and the streams in them.

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "protocol/ctf/clock_measurement.hpp"
#include "protocol/ctf/excerpt.hpp"
#include "protocol/ctf/reader/metadata.hpp"
#include "protocol/ctf/reader/shortcoming.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::reader {

/// A part of a trace that could not be read.
struct Damage {
  std::string path;
  std::uint64_t offset = 0;
  std::string reason;
};

/// The directories with one UUID, such as the chunks of a rotated session, are one trace.
struct Trace {
  /// The longest of the metadata files.
  std::string metadata_path;
  std::size_t metadata_size = 0;
  std::shared_ptr<Metadata> metadata;
  /// Whether its writer says if it is whole, and whether it says so of each of its directories.
  bool is_marked = false;
  bool is_sealed = false;
  std::optional<ClockMeasurement> clock;
  /// What `TraceSet::shift` has added to its times.
  Time shift = 0;
  std::optional<Excerpt> excerpt;
};

struct StreamFile {
  std::string path;
  /// As they were when the trace was opened. What is appended later is not read.
  std::uint64_t size = 0;
  std::int64_t modified = 0;
  /// The time and number of its first packet.
  Time begin = 0;
  std::uint64_t sequence = 0;
  /// If not empty, a path that still leads to the file after a rotation has moved its directory.
  std::string anchored;
  /// If not null, there is no file and these are its bytes.
  const char* memory = nullptr;

  const std::string& location() const { return anchored.empty() ? path : anchored; }
};

/// What one ring wrote, in one or more files.
struct Stream {
  /// Its place in `TraceSet::streams()`, which also orders events that have the same time.
  std::size_t index = 0;
  Trace* trace = nullptr;
  /// In order of time.
  std::vector<StreamFile> files;
  /// The ids of its class and instance, which a ring keeps from one chunk to the next.
  std::pair<std::uint64_t, std::uint64_t> ids;
};

class TraceSet {
 public:
  using HostTest = std::function<bool(std::string_view)>;

  /// Finds every trace in or below `paths` whose host is wanted. Fails only if none can be read.
  static Result<std::unique_ptr<TraceSet>> open(const std::vector<std::string>& paths,
                                                const HostTest& wants_host = {});

  /// Adds to all times of each trace. Only once, and before any is read.
  void shift(const std::function<Time(const Trace&)>& amount_for);

  /// Adds a trace with one whole stream in each of `files`.
  void add(const std::shared_ptr<Metadata>& metadata, std::vector<StreamFile> files);

  const std::vector<Stream>& streams() const { return streams_; }
  /// By `EventClass::index`. Grows when `refresh` finds more.
  const std::vector<const EventClass*>& event_classes() const { return event_classes_; }
  /// What was found to be unreadable while opening.
  const std::vector<Damage>& damage() const { return damage_; }
  /// The first trace with each reason to be incomplete.
  const std::vector<Shortcoming>& shortcomings() const { return shortcomings_; }
  const std::deque<Trace>& traces() const { return traces_; }
  std::deque<Trace>& traces() { return traces_; }
  /// The size of all stream files.
  std::uint64_t bytes() const { return bytes_; }

  /// Reads a trace's metadata again if it has grown, as it does while the trace is written.
  /// Earlier classes stay valid.
  void refresh(Trace& trace);
  /// Makes `refresh` do nothing, so that several threads may read the traces at once.
  void freeze() { is_frozen_ = true; }

 private:
  class Finder;
  void adopt(const std::shared_ptr<Metadata>& metadata);

  std::vector<UniqueFd> anchors_;
  std::deque<Trace> traces_;
  std::vector<Stream> streams_;
  std::vector<std::shared_ptr<Metadata>> adopted_;
  std::vector<const EventClass*> event_classes_;
  std::vector<Damage> damage_;
  std::vector<Shortcoming> shortcomings_;
  std::uint64_t bytes_ = 0;
  bool is_frozen_ = false;
};

/// Whether a file was written to or removed after the trace was opened.
bool has_changed(const StreamFile& file);

/// Whether a file's time is so recent that a change just after it may have the same time.
bool is_fresh(const StreamFile& file);

}  // namespace ringtail::reader
