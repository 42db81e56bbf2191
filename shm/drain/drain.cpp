#include "shm/drain/drain.hpp"

#include <algorithm>

#include "shm/ring/clock.hpp"

namespace ringtail::drain {
namespace {

constexpr std::uint64_t kHousekeepingPeriodNs = 100'000'000;
constexpr std::uint64_t kClockSourcePeriodNs = 1'000'000'000;

}  // namespace

void Drain::add(const std::shared_ptr<BufferDrain>& stream) {
  ring::publish(*stream->buffer().view().header, line_);
  streams_.insert(stream);
  followers_.add(*stream);
  has_changed_since_seal_ = true;
}

StreamReport Drain::finish(const std::shared_ptr<BufferDrain>& stream) {
  streams_.erase(stream);
  followers_.retire(*stream);
  const std::shared_ptr<sinks::Trace>& trace = stream->spec().trace;
  const std::uint64_t bytes_before = target_->chunk_bytes;
  trace->publish();
  StreamReport last = stream->finish();
  has_changed_since_seal_ |= target_->chunk_bytes != bytes_before;
  if (retired_flaw_.empty()) {
    retired_flaw_ = stream->flaw();
  }
  if (target_->sink && std::ranges::none_of(streams_, [&](const auto& other) {
        return other->spec().trace == trace;
      })) {
    target_->sink->forget_trace(trace->path());
  }
  return last;
}

void Drain::set_active(bool active) {
  active_ = active;
  next_calibration_ = 0;
  if (active) {
    sealed_with_.reset();
  }
  if (target_->sink) {
    target_->sink->set_active(active);
  }
}

void Drain::prepare(const Ending& ending) {
  if (!target_->sink) {
    return;
  }
  std::string flaw = ending.flaw.empty() ? retired_flaw_ : ending.flaw;
  for (const auto& stream : streams_) {
    flaw = flaw.empty() ? stream->flaw() : flaw;
    if (sinks::Trace& trace = *stream->spec().trace; trace.publish()) {
      describe(trace);
    }
  }
  for (const auto& trace : ending.traces) {
    if (!ending.flaw.empty()) {
      describe(*trace);
    }
  }
  target_->sink->set_flaw(std::move(flaw));
}

void Drain::describe(sinks::Trace& trace) {
  trace.set_edition({.chunk = target_->chunk});
  // If this fails, so does the seal.
  std::ignore = target_->sink->sync_metadata(trace);
}

void Drain::seal(const Ending& ending) {
  sealed_with_ = ending.flaw;
  has_changed_since_seal_ = false;
  prepare(ending);
  if (target_->sink) {
    target_->sink->seal();
  }
}

Result<Rotated> Drain::rotate(const Ending& ending, std::time_t begin, std::time_t end) {
  prepare(ending);
  RINGTAIL_LET(rotated, rotation_.rotate(begin, end));
  // Or the archives alone would pass for all of it, should the daemon be killed now.
  for (const auto& stream : streams_) {
    if (active_) {
      describe(*stream->spec().trace);
    }
  }
  start_afresh();
  return std::move(rotated);
}

void Drain::start_afresh() {
  retired_flaw_.clear();
  if (sealed_with_ && target_->sink) {
    target_->sink->unseal();
    seal({});
  }
}

std::unique_ptr<sinks::Sink> Drain::replace_output(std::unique_ptr<sinks::Sink> output) {
  for (const auto& stream : streams_) {
    stream->begin_chunk();
  }
  return std::exchange(target_->sink, std::move(output));
}

void Drain::use_monotonic_clock() {
  clock_ = ClockChoice::monotonic;
  uses_tsc_ = false;
  line_ = {};
  for (const auto& stream : streams_) {
    ring::publish(*stream->buffer().view().header, line_);
  }
}

void Drain::keep_time(std::uint64_t now) {
  // The kernel may give up on the TSC at any time.
  if (now >= next_clock_source_check_) {
    uses_tsc_ = clock_ != ClockChoice::monotonic && ring::kernel_trusts_tsc();
    next_clock_source_check_ = now + kClockSourcePeriodNs;
  }
  if (!uses_tsc_ || now < next_calibration_) {
    return;
  }
  if (const std::optional<ring::ClockSample> sample = ring::sample_clocks()) {
    line_ = calibrator_.update(*sample);
    line_.unordered = clock_ == ClockChoice::unordered;
    for (const auto& stream : streams_) {
      ring::publish(*stream->buffer().view().header, line_);
    }
  }
  next_calibration_ = monotonic_ns() + calibrator_.period_ns();
}

void Drain::keep_house(std::uint64_t now) {
  if (now >= next_housekeeping_) {
    for (const auto& stream : streams_) {
      stream->buffer().reclaim_thread_rings();
    }
    followers_.expire(now);
    next_housekeeping_ = now + kHousekeepingPeriodNs;
  }
}

std::optional<std::uint64_t> Drain::pass_everything_on(std::uint64_t now) {
  keep_house(now);
  std::uint64_t next = UINT64_MAX;
  for (const auto& stream : streams_) {
    stream->flush();
    next = std::min(next, stream->service(now));
  }
  target_->sink->settle(sinks::Sink::Settle::nothing);
  return active_ && next != UINT64_MAX ? std::optional(next) : std::nullopt;
}

std::optional<std::uint64_t> Drain::run_once() {
  const std::uint64_t now = monotonic_ns();
  if (urgent_ && target_->sink) {
    return pass_everything_on(now);
  }
  if (!active_) {
    if (sealed_with_ && has_changed_since_seal_) {
      seal({*sealed_with_});
    }
    // What was recorded before the stop is still archived when its time comes.
    return target_->chunk_bytes != 0 && !rotation_.has_failed() ? rotation_.service(now)
                                                                : std::nullopt;
  }
  keep_time(now);
  keep_house(now);
  std::uint64_t next =
      uses_tsc_ ? std::min(next_calibration_, next_housekeeping_) : next_housekeeping_;
  for (const auto& stream : streams_) {
    next = std::min(next, stream->service(now));
  }
  if (target_->sink) {
    next = std::min(next, target_->sink->service(now, [this] { rotation_.flush(); }));
  }
  return std::min(next, rotation_.service(now).value_or(next));
}

bool Drain::rings_can_wait() const {
  // More than a writer that does nothing else can fill in Worker::kPollPeriodNs.
  constexpr std::uint64_t kAmpleRoom = 12 << 20;
  return active_ && !urgent_ && std::ranges::all_of(streams_, [](const auto& stream) {
           const Geometry& geometry = stream->buffer().view().geometry;
           return geometry.ring_size() - geometry.subbuffer_size >= kAmpleRoom;
         });
}

}  // namespace ringtail::drain
