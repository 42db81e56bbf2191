#include "shm/drain/buffer_drain.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace ringtail::drain {
namespace {

/// Where overwrite mode copies to. One for each drain thread, however many streams it has.
std::string& scratch() {
  thread_local std::string bytes;
  return bytes;
}

/// Whether a timer with this period has run out, in which case it starts again. 0 never does.
bool is_due(std::uint64_t& next, std::uint64_t period_us, std::uint64_t now) {
  const bool due = period_us != 0 && next != 0 && now >= next;
  if (due || next == 0) {
    next = period_us == 0 ? UINT64_MAX : now + period_us * 1000;
  }
  return due;
}

/// Fails if the rings are in a file that has been shortened. What is gone from it reads as zeros,
/// which would pass for records.
Result<> check_not_truncated(const StreamSpec& spec, const Buffer& buffer) {
  if (struct stat facts{};
      !spec.ring_file.empty() && ::fstat(buffer.fd()->get(), &facts) == 0 &&
      static_cast<std::uint64_t>(facts.st_size) < ring::Layout(spec.geometry).size) {
    return fail(ErrorCode::malformed, "a program has damaged the rings by truncating their file");
  }
  return {};
}

}  // namespace

StreamReport& StreamReport::operator+=(const StreamReport& other) {
  constexpr std::size_t kMostWarnings = 8;
  counts += other.counts;
  for (const std::string& warning : other.warnings) {
    if (warnings.size() < kMostWarnings && std::ranges::count(warnings, warning) == 0) {
      warnings.push_back(warning);
    }
  }
  return *this;
}

BufferDrain::BufferDrain(StreamSpec spec, std::shared_ptr<Buffer> buffer,
                         std::shared_ptr<sinks::ActiveSink> target)
    : spec_(std::move(spec)), buffer_(std::move(buffer)), target_(std::move(target)) {}

template <class Work>
void BufferDrain::for_each_ring(const Work& work) {
  spec_.trace->set_edition({.chunk = target_->chunk});
  const ring::BufferView& view = buffer_->view();
  for (auto index = static_cast<std::uint32_t>(rings_.size()), end = buffer_->rings_in_use();
       index < end; ++index) {
    rings_.push_back({{view, index}, {spec_, index, *target_, {}, &view.control(index)}});
  }
  for (std::uint32_t index = 0; index < rings_.size(); ++index) {
    if (Ring& ring = rings_[index]; !ring.fault) {
      if (const Result<> outcome = work(index, ring); !outcome) {
        ring.fault = outcome.error();
      }
    }
  }
}

Result<Discards> BufferDrain::discards_in(std::uint32_t ring) const {
  constexpr std::uint64_t kImplausible = std::uint64_t{1} << 56;
  const ring::RingControl& control = buffer_->view().control(ring);
  const Discards untrusted{control.lost_full, control.lost_too_large, control.lost_no_ring};
  const Progress& progress = rings_[ring].packets.progress();
  if ((untrusted.full | untrusted.too_large | untrusted.no_ring) >= kImplausible ||
      untrusted.full < progress.forgotten.full ||
      untrusted.too_large < progress.forgotten.too_large ||
      untrusted.no_ring < progress.forgotten.no_ring || untrusted.total() < progress.discarded) {
    return fail(ErrorCode::malformed, "a program has damaged the ring's counts");
  }
  return untrusted;
}

void BufferDrain::resume() {
  for_each_ring([&](std::uint32_t, Ring& ring) -> Result<> {
    RINGTAIL_TRY(ring.packets.resume());
    ring.reader.release(ring.packets.progress().cursor);
    return {};
  });
}

void BufferDrain::rewind() {
  // With no consumer to release them, old sub-buffers are read as overwrite mode reads them.
  ring::BufferView view = buffer_->view();
  view.geometry.overwrite = true;
  for_each_ring([&](std::uint32_t index, Ring& ring) -> Result<> {
    ring.reader = {view, index};
    return {};
  });
}

Result<> BufferDrain::drain(std::uint32_t index, Ring& ring, ring::Take take) {
  const Progress& progress = ring.packets.progress();
  const bool everything = take == ring::Take::everything;
  if (!everything && !ring.reader.has_more(progress.cursor, take)) {
    return {};
  }
  RINGTAIL_LET(discards, discards_in(index));
  RINGTAIL_LET(goal, ring.reader.head());
  // Bounded, so that a writer faster than the disk cannot keep the other rings waiting.
  for (std::uint32_t turn = 0;
       turn <= spec_.geometry.subbuffer_count &&
       (progress.cursor.sequence < goal.sequence || progress.cursor.records < goal.records);
       ++turn) {
    RINGTAIL_LET(chunk, ring.reader.read(progress.cursor, take, scratch()));
    if (!chunk) {
      break;
    }
    RINGTAIL_TRY(check_not_truncated(spec_, *buffer_));
    ring.packets.add(*chunk, target_->sink->sync_metadata(*spec_.trace));
    ring.reader.release(progress.cursor);
  }
  if (everything) {
    ring.packets.state_loss(discards.total(), target_->sink->sync_metadata(*spec_.trace));
  }
  return {};
}

std::uint64_t BufferDrain::service(std::uint64_t now) {
  if (!target_->sink) {
    return UINT64_MAX;
  }
  const bool read_is_due = is_due(next_read_, spec_.settings.read_timer_us, now);
  if (is_due(next_switch_, spec_.settings.switch_timer_us, now)) {
    flush();
  } else if (read_is_due || spec_.settings.read_timer_us == 0) {
    for_each_ring([&](std::uint32_t index, Ring& ring) {
      return drain(index, ring, ring::Take::closed_subbuffers);
    });
  }
  return std::min(next_read_, next_switch_);
}

void BufferDrain::flush() {
  if (target_->sink && !finished_) {
    for_each_ring([&](std::uint32_t index, Ring& ring) {
      return drain(index, ring, ring::Take::everything);
    });
  }
}

void BufferDrain::begin_chunk() {
  spec_.trace->set_edition({.chunk = target_->chunk});
  for (Ring& ring : rings_) {
    ring.packets.begin_chunk();
  }
}

StreamReport BufferDrain::report() {
  StreamReport report;
  for_each_ring([&](std::uint32_t index, Ring& ring) -> Result<> {
    const Progress& progress = ring.packets.progress();
    RINGTAIL_LET(backlog, ring.reader.backlog(progress.cursor));
    RINGTAIL_LET(discards, discards_in(index));
    report.counts += {.buffered = backlog.readable, .lost = discards.since(progress.forgotten)};
    report.counts.lost.overwritten += backlog.overwritten;
    return {};
  });
  const std::string where = "channel " + quote(spec_.channel) + " of " + spec_.trace->path() + ": ";
  for (const Ring& ring : rings_) {
    const Progress& progress = ring.packets.progress();
    StreamReport own{.counts = {.recorded = progress.recorded - progress.retired,
                                .bytes = progress.bytes,
                                .lost = {.overwritten = progress.overwritten + progress.retired,
                                         .output_failed = progress.output_failed}}};
    if (ring.fault) {
      own.warnings.push_back(where + ring.fault->message +
                             "; its later events are neither recorded nor counted");
    }
    if (const std::optional<Error>& failure = ring.packets.failure()) {
      own.warnings.push_back("the output failed: " + failure->message);
    }
    report += own;
  }
  if (!buffer_->header_is_intact()) {
    report += {.warnings = {where + "a program has damaged the rings; events may be missing"}};
  }
  return report;
}

std::string BufferDrain::flaw() const {
  for (const Ring& ring : rings_) {
    const Progress& progress = ring.packets.progress();
    const std::optional<Error>& failure = ring.packets.failure();
    if (ring.fault) {
      return ring.fault->message;
    }
    if (failure && (progress.loss() != progress.stated || failure->code == ErrorCode::malformed)) {
      return "the output failed: " + failure->message;
    }
  }
  return buffer_->header_is_intact() ? "" : "a program has damaged the rings";
}

StreamReport BufferDrain::finish() {
  flush();
  finished_ = true;
  if (!spec_.ring_file.empty()) {
    ::unlink(spec_.ring_file.c_str());
  }
  StreamReport last = report();
  // Rings that are only read for snapshots take their records with them.
  last.counts.lost.overwritten += std::exchange(last.counts.buffered, 0);
  // Here, because whoever lets go of the stream last may be on another thread.
  for (Ring& ring : rings_) {
    ring.packets.close();
  }
  return last;
}

Capture BufferDrain::capture() {
  Capture capture{.spec = spec_};
  for_each_ring([&](std::uint32_t index, Ring& ring) -> Result<> {
    RINGTAIL_LET(discards, discards_in(index));
    RINGTAIL_LET(goal, ring.reader.head());
    RingCapture copy{.ring = index, .start = ring.packets.progress(), .discards = discards};
    ring::Cursor cursor = copy.start.cursor;
    while (cursor.records < goal.records && copy.chunks.size() <= spec_.geometry.subbuffer_count) {
      RINGTAIL_LET(chunk, ring.reader.read(cursor, ring::Take::everything, scratch()));
      if (!chunk) {
        break;
      }
      cursor = chunk->end;
      copy.chunks.push_back({*chunk, std::string(chunk->bytes)});
    }
    RINGTAIL_TRY(check_not_truncated(spec_, *buffer_));
    capture.rings.push_back(std::move(copy));
    return {};
  });
  capture.flaw = flaw();
  return capture;
}

Result<> BufferDrain::clear() {
  Result<> cleared;
  for_each_ring([&](std::uint32_t index, Ring& ring) -> Result<> {
    RINGTAIL_LET(head, ring.reader.head());
    RINGTAIL_LET(discards, discards_in(index));
    if (const Result<> removed = ring.packets.clear(head, discards); !removed) {
      cleared = removed;
    }
    ring.reader.release(ring.packets.progress().cursor);
    return {};
  });
  return cleared;
}

}  // namespace ringtail::drain
