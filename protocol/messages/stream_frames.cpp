#include "protocol/messages/stream_frames.hpp"

#include <algorithm>
#include <cstring>

#include "protocol/wire/encoding.hpp"

namespace ringtail::stream {
namespace {

constexpr std::uint16_t kFrameMagic = 'R' | 'T' << 8;

struct [[gnu::packed]] FrameStart {
  std::uint16_t magic = kFrameMagic;
  std::uint16_t version = kVersion;
  std::uint32_t message_size = 0;
  std::uint32_t body_size = 0;
  std::uint64_t serial = 0;
};

}  // namespace

std::string encode_frame(std::uint64_t serial, const Message& message, std::string_view head,
                         std::string_view tail) {
  const std::string encoded = wire::encode(message);
  const FrameStart start{.message_size = static_cast<std::uint32_t>(encoded.size()),
                         .body_size = static_cast<std::uint32_t>(head.size() + tail.size()),
                         .serial = serial};
  std::string frame;
  frame.reserve(sizeof start + encoded.size() + start.body_size);
  frame.append(reinterpret_cast<const char*>(&start), sizeof start);
  frame.append(encoded).append(head).append(tail);
  return frame;
}

std::span<char> FrameDecoder::space() {
  constexpr std::size_t kSmallest = 4 << 10;
  constexpr std::size_t kLargestKept = 8 << 20;
  const bool was_full = end_ == buffer_.size();
  if (begin_ != 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (buffer_.size() > kLargestKept && end_ < kLargestKept) {
      buffer_.resize(kLargestKept);
      buffer_.shrink_to_fit();
    }
  }
  if (was_full && end_ >= buffer_.size() / 2) {
    buffer_.resize(std::max(kSmallest, 2 * buffer_.size()));
  }
  return std::span(buffer_).subspan(end_);
}

void FrameDecoder::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> into = space();
    const std::size_t count = bytes.copy(into.data(), into.size());
    add(count);
    bytes.remove_prefix(count);
  }
}

Result<std::optional<Frame>> FrameDecoder::next() {
  std::string_view rest = std::string_view(buffer_).substr(begin_, end_ - begin_);
  FrameStart untrusted;
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&untrusted), sizeof untrusted));
  if (untrusted.magic != kFrameMagic) {
    return fail(ErrorCode::malformed, "the peer does not speak Ringtail's streaming protocol");
  }
  if (end_ - begin_ < sizeof untrusted) {
    return std::nullopt;
  }
  if (untrusted.version != kVersion) {
    return fail(ErrorCode::unsupported, "version " + std::to_string(untrusted.version) +
                                            " of the streaming protocol is not known");
  }
  if (untrusted.message_size > kMaxMessageSize || untrusted.body_size > body_limit_) {
    return fail(ErrorCode::limit_exceeded, "a frame is over the size limit");
  }
  const std::size_t size = std::size_t{untrusted.message_size} + untrusted.body_size;
  if (rest.size() < size) {
    return std::nullopt;
  }
  RINGTAIL_LET(message, wire::decode<Message>(rest.substr(0, untrusted.message_size)));
  begin_ += sizeof untrusted + size;
  return Frame{untrusted.serial, std::move(message),
               rest.substr(untrusted.message_size, untrusted.body_size)};
}

PacketHeader header_of(std::string_view body) {
  PacketHeader header;
  body.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

}  // namespace ringtail::stream
