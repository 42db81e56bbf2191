#pragma once

// How an event rule fires a trigger: a session of its own records the rule, and its packets come
// to a Watch in place of a disk.

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "actors/trigger/trigger.hpp"
#include "protocol/ctf/reader/trace_reader.hpp"
#include "protocol/session/trigger_checks.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::actors {

/// Passes firings from that session's drain thread to the trigger's actor.
class PendingFirings {
 public:
  struct Batch {
    /// The trigger's count of firings.
    std::uint64_t fired = 0;
    RecentFirings known;
    FiringTimes times;
    std::set<std::string> warnings;
  };

  /// `wake` is called when there is something to take, and not again until it is taken.
  PendingFirings(std::uint64_t fired, std::function<void()> wake)
      : batch_{fired}, wake_(std::move(wake)) {}

  void add(const Batch& more);
  Batch take();

 private:
  std::mutex mutex_;
  Batch batch_;
  std::function<void()> wake_;
  bool has_woken_ = false;
};

/// A sink that keeps nothing for long. Those derived from it report at each call of `settle`.
class Watch : public sinks::Sink {
 public:
  Result<> sync_metadata(const sinks::Trace& /*trace*/) override { return {}; }
  std::unique_ptr<sinks::StreamSink> open(const sinks::SinkSpec& spec) override;
  Result<std::string> archive(const std::string& /*name*/,
                              const RotationSchedule& /*schedule*/) override {
    return fail(ErrorCode::unsupported, "a trigger keeps no trace");
  }
  void remove_trace(const std::string& /*path*/) override {}

 protected:
  /// What has come since the last `take_arrivals`.
  struct Arrivals {
    std::uint64_t records = 0;
    std::uint64_t lost = 0;
  };

  /// Unless it `decodes`, events are only counted.
  Watch(const TriggerCondition& condition, bool decodes);

  /// Passes the events on in order of time, since a thread may move from one CPU's ring to another.
  Arrivals take_arrivals(const std::function<void(const reader::Event&)>& take);

  const std::vector<FieldCapture>& captures() const { return captures_; }

 private:
  class Stream;
  struct Kept {
    std::uint64_t version = 0;
    std::shared_ptr<reader::Metadata> metadata;
    /// They are copies, since a program can change what is in its ring.
    std::vector<std::string> packets;
  };

  void keep(const sinks::Trace& trace, PacketHeader header, std::string_view untrusted);

  bool decodes_;
  std::vector<FieldCapture> captures_;
  std::map<std::string, Kept> traces_;
  Arrivals arrivals_;
};

}  // namespace ringtail::actors
