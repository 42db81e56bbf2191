#pragma once

#include <ctime>
#include <optional>

#include "protocol/messages/replies.hpp"
#include "shm/drain/buffer_drain.hpp"

namespace ringtail::drain {

/// Ends a session's chunks, and says when its schedule calls for that. All streams change chunk in
/// one job of the drain thread, so each packet is in exactly one.
class Rotation {
 public:
  Rotation(sinks::ActiveSink& target, const Streams& streams, sinks::ChunkObserver* observer)
      : target_(target), streams_(streams), observer_(observer) {}

  void set_schedule(const RotationSchedule& schedule);

  /// Flushes the rings; false if the chunk is then still empty.
  bool flush();

  enum class If : std::uint8_t { always, not_empty, due };

  /// A rotation is `due` from when the observer is told until any rotation is made.
  bool holds(If condition);

  /// Archives the chunk, which has lasted from `begin` to `end`.
  Result<Rotated> rotate(std::time_t begin, std::time_t end);

  /// Returns when to come back, if at all.
  std::optional<std::uint64_t> service(std::uint64_t now);

  bool has_failed() const { return not_before_ != 0; }

 private:
  sinks::ActiveSink& target_;
  const Streams& streams_;
  sinks::ChunkObserver* observer_;
  RotationSchedule schedule_;
  bool due_ = false;
  std::uint64_t period_ends_ = 0;
  std::uint64_t not_before_ = 0;
};

}  // namespace ringtail::drain
