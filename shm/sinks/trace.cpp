#include "shm/sinks/trace.hpp"

#include <chrono>

#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::sinks {

ClockDescription describe_clock() {
  constexpr std::size_t kUuidLength = 36;
  constexpr int kAttempts = 10;
  ClockDescription clock{
      .boot_id = read_file("/proc/sys/kernel/random/boot_id").value_or("").substr(0, kUuidLength)};
  std::uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::uint64_t before = monotonic_ns();
    const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
    const std::uint64_t width = monotonic_ns() - before;
    if (width < narrowest) {
      narrowest = width;
      clock.epoch_offset_ns = wall.count() - static_cast<std::int64_t>(before + width / 2);
    }
  }
  return clock;
}

Trace::Trace(std::string path, TraceDescription description, ClockDescription clock)
    : path_(std::move(path)), description_(std::move(description)), clock_(std::move(clock)) {}

void Trace::declare(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  declarations_ += text;
  ++version_;
}

void Trace::remark(const std::string& text) {
  constexpr std::size_t kCheapToRewrite = 64 << 10;
  const std::scoped_lock lock(mutex_);
  remarks_ += text;
  unpublished_bytes_ += text.size();
  if (const std::size_t size = declarations_.size() + remarks_.size();
      size <= kCheapToRewrite || unpublished_bytes_ > size / 8) {
    unpublished_bytes_ = 0;
    ++version_;
  }
}

void Trace::set_remarks(std::string text) {
  const std::scoped_lock lock(mutex_);
  remarks_ = std::move(text);
  ++version_;
}

bool Trace::publish() {
  const std::scoped_lock lock(mutex_);
  const bool has_news = std::exchange(unpublished_bytes_, 0) != 0;
  version_ += has_news ? 1 : 0;
  return has_news;
}

void Trace::set_clock(const ClockDescription& clock) {
  const std::scoped_lock lock(mutex_);
  clock_ = clock;
  ++version_;
}

void Trace::set_edition(const Edition& edition) {
  version_ += std::exchange(edition_, edition) != edition ? 1 : 0;
}

std::shared_ptr<Trace> Trace::copy_as(const Edition& edition) const {
  const std::scoped_lock lock(mutex_);
  auto copy = std::make_shared<Trace>(path_, description_, clock_);
  copy->declarations_ = declarations_;
  copy->remarks_ = remarks_;
  copy->edition_ = edition;
  return copy;
}

Uuid Trace::uuid() const { return edition_.uuid_from(description_.uuid); }

std::string Trace::metadata() const {
  const std::scoped_lock lock(mutex_);
  TraceDescription description = description_;
  description.uuid = uuid();
  return metadata_preamble(description, clock_) + declarations_ + remarks_;
}

}  // namespace ringtail::sinks
