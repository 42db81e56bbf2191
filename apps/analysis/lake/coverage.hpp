#pragma once

// What a lake has of a trace. Adding takes only what is not covered, so the same chunk, a snapshot
// that overlaps another and a trace that has grown all give each row once.

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "apps/analysis/lake/lake.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

class Coverage {
 public:
  using Ranges = std::vector<reader::TimeRange>;
  enum class Of : std::uint8_t { events, open_spans, lost_packets, lost_events, states };

  /// What ranges are of: times, which are kept by a stream's own clock, or plain numbers.
  struct Axis {
    /// Of the stream, but that of states is of all streams, and lost events are numbered.
    Axis(Of what, const reader::Stream& stream);
    explicit Axis(std::string name) : key(std::move(name)) {}

    std::int64_t stored(std::int64_t value) const;
    std::int64_t restored(std::int64_t value) const;

    std::string key;
    std::uint64_t offset = 0;
  };

  static Result<Coverage> load(const Lake& lake, const reader::Trace& trace);
  /// Of what all chunks of the trace's session share.
  static Result<Coverage> load_for_session(const Lake& lake, const reader::Trace& trace);
  /// Of anything else on the trace's host.
  static Result<Coverage> load(const Lake& lake, const reader::Trace& trace,
                               std::string_view identity);

  /// In order, and on the timeline that the stream now has.
  Ranges covered(const Axis& axis) const;
  /// The parts of `range` that are not covered.
  Ranges missing(const Axis& axis, reader::TimeRange range) const;
  void cover(const Axis& axis, reader::TimeRange range);
  void uncover(const Axis& axis, reader::TimeRange range);

  /// It is kept until the day of the latest such time expires.
  void keep_until(reader::Time time) { latest_ = std::max(latest_, time); }
  reader::Time latest() const { return latest_; }

  /// A mark is any text that stands for something that has been added. False if it is not new.
  bool mark(const std::string& text) { return marks_.insert(text).second; }
  bool has_mark(const std::string& text) const { return marks_.contains(text); }

  /// What a later run has to know. Null at first.
  nlohmann::ordered_json& note(const std::string& key) { return notes_[key]; }
  nlohmann::ordered_json take_note(const std::string& key) {
    const auto found = notes_.extract(key);
    return found ? found.mapped() : nlohmann::ordered_json();
  }

  Result<> store_in(LakeChange& change) const;
  /// False if another process has changed it since it was loaded.
  bool is_current(const Lake& lake) const;

  /// Of the traces that ended before `day`.
  static void remove_before(const Lake& lake, Day day, LakeChange& change);

 private:
  Result<> parse();

  std::string path_;
  std::string loaded_;
  reader::Time latest_ = reader::TimeRange().begin;
  std::set<std::string> marks_;
  std::map<std::string, nlohmann::ordered_json> notes_;
  /// By the stream's own clock, which no correction changes.
  std::map<std::string, std::map<std::int64_t, std::int64_t>> ranges_;
};

/// All that adding one chunk reads and changes.
struct Coverages {
  std::map<const reader::Trace*, Coverage> of_traces;
  /// If the chunk has the scheduler's events.
  std::optional<Coverage> of_states;
  /// If it is of a rotated session.
  std::optional<Coverage> of_chunks;

  Coverage& of(const reader::Stream& stream) { return of_traces.at(stream.trace); }
  std::vector<Coverage*> all();
};

/// 16 hexadecimal digits, the same in every release.
std::string digest_of(std::string_view text);

}  // namespace ringtail::analysis
