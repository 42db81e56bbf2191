#include "shm/drain/remote/ledger.hpp"

#include <unistd.h>

#include <array>

#include "protocol/base/file.hpp"
#include "protocol/base/wire.hpp"

namespace ringtail::remote {

Ledger::Contents Ledger::load() {
  Contents contents;
  std::array<char, kNotesOffset> page{};
  if (!file_ || ::pread(file_->get(), page.data(), page.size(), 0) <= 0) {
    return contents;
  }
  if (!wire::Decoder({page.data(), page.size()}).get(contents.standing)) {
    contents.standing = {};
  }
  stream::FrameDecoder decoder;
  std::uint64_t offset = kNotesOffset;
  while (true) {
    Result<std::optional<stream::Frame>> frame = decoder.next();
    if (frame && *frame) {
      end_ += stream::encode_frame((*frame)->serial, (*frame)->message).size();
      if ((*frame)->serial > contents.standing.confirmed) {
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
    failure_ = fail_errno("cannot write").value();
  }
  return contents;
}

bool Ledger::write(std::string_view bytes, std::uint64_t offset) {
  if (!file_) {
    return false;
  }
  const Result<> written = write_at(file_->get(), bytes, offset);
  if (!written) {
    failure_ = written.error();
  }
  return written.has_value();
}

void Ledger::note(std::uint64_t serial, const stream::Message& message) {
  const std::string frame = stream::encode_frame(serial, message);
  end_ += write(frame, end_) ? frame.size() : 0;
}

void Ledger::update(const Standing& standing) { write(wire::encode(standing), 0); }

void Ledger::empty() {
  constexpr std::uint64_t kWorthDropping = 64 << 10;
  if (end_ > kWorthDropping && ::ftruncate(file_->get(), kNotesOffset) == 0) {
    end_ = kNotesOffset;
  }
}

}  // namespace ringtail::remote
