#include "shm/drain/rotation.hpp"

#include "protocol/os/system.hpp"
#include "shm/sinks/files/archives.hpp"

namespace ringtail::drain {

void Rotation::set_schedule(const RotationSchedule& schedule) {
  if (schedule.period_us != schedule_.period_us) {
    period_ends_ = monotonic_ns() + schedule.period_us * 1000;
  }
  schedule_ = schedule;
}

bool Rotation::flush() {
  for (const auto& stream : streams_) {
    stream->flush();
  }
  return target_.chunk_bytes != 0;
}

bool Rotation::holds(If condition) {
  return target_.sink && (condition == If::always || (condition == If::due ? due_ : flush()));
}

Result<Rotated> Rotation::rotate(std::time_t begin, std::time_t end) {
  constexpr std::uint64_t kRetryNs = 1'000'000'000;
  due_ = false;
  Rotated rotated{.chunk = target_.chunk};
  if (!flush()) {
    rotated.warnings.emplace_back("the chunk holds no event");
  }
  Result<std::string> path =
      target_.sink->archive(sinks::chunk_name(begin, end, target_.chunk), schedule_);
  if (!path) {
    not_before_ = monotonic_ns() + kRetryNs;
    return fail(std::move(path.error()));
  }
  not_before_ = 0;
  rotated.path = std::move(*path);
  ++target_.chunk;
  target_.chunk_bytes = 0;
  for (const auto& stream : streams_) {
    stream->begin_chunk();
  }
  return rotated;
}

std::optional<std::uint64_t> Rotation::service(std::uint64_t now) {
  const std::uint64_t period = schedule_.period_us * 1000;
  if (due_ || (period == 0 && schedule_.size == 0)) {
    return std::nullopt;
  }
  if (now < not_before_) {
    return not_before_;
  }
  due_ = schedule_.size != 0 && target_.chunk_bytes >= schedule_.size;
  if (period != 0 && now >= period_ends_) {
    period_ends_ += ((now - period_ends_) / period + 1) * period;
    // An empty chunk would only push one that holds something out of the archives.
    due_ |= flush();
  }
  if (due_) {
    observer_->rotation_is_due();
  }
  return period != 0 ? std::optional(period_ends_) : std::nullopt;
}

}  // namespace ringtail::drain
