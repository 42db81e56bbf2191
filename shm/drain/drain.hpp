#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "shm/drain/buffer_drain.hpp"
#include "shm/drain/follower.hpp"
#include "shm/drain/rotation.hpp"
#include "shm/ring/calibrator.hpp"

namespace ringtail::drain {

/// The routine of a session's drain thread: empties its buffers and keeps their clock. Only that
/// thread uses it.
class Drain {
 public:
  explicit Drain(ClockChoice clock) : clock_(clock) {}

  /// Any thread may copy the pointer.
  const std::shared_ptr<sinks::ActiveSink>& target() const { return target_; }
  Rotation& rotation() { return rotation_; }
  Followers& followers() { return followers_; }

  void add(const std::shared_ptr<BufferDrain>& stream);
  /// Writes what is left of the stream, and lets go of it.
  StreamReport finish(const std::shared_ptr<BufferDrain>& stream);

  /// While it is not active, the thread never wakes by itself.
  void set_active(bool active);

  /// What the session knows of the chunk that it is about to end.
  struct Ending {
    /// As in Seal.
    std::string flaw;
    /// If there is a flaw, these are stored even if they are empty, so as to say it.
    std::vector<std::shared_ptr<sinks::Trace>> traces;
  };
  /// Passes on all that the output must know before it seals, archives or finishes the chunk.
  void prepare(const Ending& ending);
  /// Once the session has stopped and its rings are flushed. Until it is active again, the traces
  /// are sealed anew whenever they change.
  void seal(const Ending& ending);
  /// Archives the chunk, which has lasted from `begin` to `end`.
  Result<Rotated> rotate(const Ending& ending, std::time_t begin, std::time_t end);
  /// After `clear` or a rotation: the chunk has no flaw any more.
  void start_afresh();

  /// From now on writers call clock_gettime.
  void use_monotonic_clock();

  /// Urgent writers ring after each event, so the thread passes everything on at each wake-up and
  /// needs no timer of its own. Any thread may call these.
  void set_urgent(bool urgent) { urgent_ = urgent; }
  bool is_urgent() const { return urgent_; }

  /// Only before anything has been recorded. Returns the output that it had.
  std::unique_ptr<sinks::Sink> replace_output(std::unique_ptr<sinks::Sink> output);

  /// A Worker::Routine.
  std::optional<std::uint64_t> run_once();
  /// A Worker::Patience.
  bool rings_can_wait() const;

 private:
  void keep_time(std::uint64_t now);
  void keep_house(std::uint64_t now);
  void describe(sinks::Trace& trace);
  std::optional<std::uint64_t> pass_everything_on(std::uint64_t now);

  ClockChoice clock_;
  bool active_ = false;
  /// Set while the traces are sealed: the flaw that the session gave.
  std::optional<std::string> sealed_with_;
  bool has_changed_since_seal_ = false;
  /// That of a stream that has been finished in this chunk.
  std::string retired_flaw_;
  std::atomic<bool> urgent_ = false;
  bool uses_tsc_ = false;
  ring::Calibrator calibrator_;
  ring::ClockLine line_;
  std::uint64_t next_calibration_ = 0;
  std::uint64_t next_housekeeping_ = 0;
  std::uint64_t next_clock_source_check_ = 0;
  std::shared_ptr<sinks::ActiveSink> target_ = std::make_shared<sinks::ActiveSink>();
  Streams streams_;
  Rotation rotation_{*target_, streams_};
  Followers followers_{streams_};
};

}  // namespace ringtail::drain
