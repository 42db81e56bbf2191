#include "shm/sinks/relay/send_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "protocol/os/file.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::sinks {

SendLog::Contents SendLog::load() {
  Contents contents;
  std::array<char, kNotesOffset> page{};
  if (!file_ || ::pread(file_->get(), page.data(), page.size(), 0) <= 0) {
    return contents;
  }
  if (!wire::Decoder({page.data(), page.size()}).get(contents.standing)) {
    contents.standing = {};
  }
  stream::FrameDecoder decoder;
  begin_ = end_ = kNotesOffset + contents.standing.dropped;
  std::uint64_t offset = begin_;
  while (true) {
    Result<std::optional<stream::Frame>> frame = decoder.next();
    if (frame && *frame) {
      const std::uint64_t at = std::exchange(
          end_, end_ + stream::encode_frame((*frame)->serial, (*frame)->message).size());
      if ((*frame)->serial > contents.standing.confirmed) {
        open_notes_.emplace_back((*frame)->serial, at);
        contents.frames.push_back(std::move(**frame));
      }
      continue;
    }
    const std::span<char> space = decoder.space();
    const ssize_t count =
        ::pread(file_->get(), space.data(), space.size(), static_cast<off_t>(offset));
    if (!frame || count <= 0) {
      break;
    }
    decoder.add(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
  if (::ftruncate(file_->get(), static_cast<off_t>(end_)) != 0) {
    failure_ = fail_errno("cannot write").error;
  }
  return contents;
}

bool SendLog::write(std::string_view bytes, std::uint64_t offset) {
  if (!file_) {
    return false;
  }
  const Result<> written = write_at(file_->get(), bytes, offset);
  if (!written) {
    failure_ = written.error();
  }
  return written.has_value();
}

void SendLog::note(std::uint64_t serial, const stream::Message& message) {
  const std::string frame = stream::encode_frame(serial, message);
  if (write(frame, end_)) {
    open_notes_.emplace_back(serial, std::exchange(end_, end_ + frame.size()));
  }
}

void SendLog::update(Standing standing) {
  constexpr std::uint64_t kWorthDropping = 64 << 10;
  while (!open_notes_.empty() && open_notes_.front().first <= standing.confirmed) {
    open_notes_.pop_front();
  }
  const std::uint64_t needed = open_notes_.empty() ? end_ : open_notes_.front().second;
  const bool drops = needed - begin_ > kWorthDropping;
  const std::uint64_t begin = !drops ? begin_ : (open_notes_.empty() ? kNotesOffset : needed);
  standing.dropped = begin - kNotesOffset;
  if (!write(wire::encode(standing), 0) || !drops) {
    return;
  }
  begin_ = begin;
  if (open_notes_.empty()) {
    std::ignore = ::ftruncate(file_->get(), kNotesOffset);
    end_ = kNotesOffset;
  } else {
    // On a busy link there is no moment when all is confirmed.
    std::ignore = ::fallocate(file_->get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                              kNotesOffset, static_cast<off_t>(standing.dropped));
  }
}

}  // namespace ringtail::sinks
