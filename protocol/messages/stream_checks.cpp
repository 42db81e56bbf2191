#include <climits>

#include "protocol/messages/stream_frames.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail::stream {
namespace {

Result<> check_trace_path(std::string_view untrusted) {
  if (const std::string_view top = untrusted.substr(0, untrusted.find('/'));
      top != "ust" && top != "kernel") {
    return fail(ErrorCode::invalid_argument,
                "trace path " + quote_start(untrusted) + " is in neither ust/ nor kernel/");
  }
  return check_downward_path(untrusted, "trace path");
}

Result<> check_stream_name(const StreamName& untrusted) {
  constexpr std::size_t kLongestSuffix = 32;
  RINGTAIL_TRY(check_trace_path(untrusted.trace));
  if (untrusted.file == "metadata" || untrusted.file == "index") {
    return fail(ErrorCode::invalid_argument, "no stream is called " + quote(untrusted.file));
  }
  return check_file_name(untrusted.file, "stream name", kMaxChannelNameLength + kLongestSuffix);
}

Result<> check_hello(const Hello& untrusted) {
  constexpr std::size_t kLongestStamp = 32;
  RINGTAIL_TRY(check_file_name(untrusted.host, "host name", HOST_NAME_MAX));
  RINGTAIL_TRY(check_file_name(untrusted.session, "session name", kMaxSessionNameLength));
  RINGTAIL_TRY(check_file_name(untrusted.created, "creation time", kLongestStamp));
  if (!untrusted.snapshot.empty()) {
    RINGTAIL_TRY(check_file_name(untrusted.snapshot, "snapshot name", kMaxSessionNameLength));
  }
  if (const std::int64_t offset = untrusted.clock.epoch_offset_ns;
      offset > INT64_MAX / 2 || offset < INT64_MIN / 2) {
    return fail(ErrorCode::malformed, "the clock's offset is out of range");
  }
  return untrusted.path.empty() ? Result<>() : check_downward_path(untrusted.path, "path");
}

Result<> check_packet(const Packet& untrusted, std::string_view body) {
  const PacketHeader header = header_of(body);
  if (body.size() < sizeof header || header.magic != kPacketMagic ||
      header.content_bits != body.size() * 8 || header.packet_bits != header.content_bits ||
      header.begin_time > header.end_time || header.stream_class != untrusted.stream_class) {
    return fail(ErrorCode::malformed, "a packet's header does not describe it");
  }
  return check_stream_name(untrusted.stream);
}

}  // namespace

Result<> check_frame(const Frame& untrusted) {
  return std::visit(
      [&]<class M>(const M& message) -> Result<> {
        if constexpr (std::is_same_v<M, Hello>) {
          return check_hello(message);
        } else if constexpr (std::is_same_v<M, Packet>) {
          return check_packet(message, untrusted.body);
        } else if constexpr (requires { message.stream; }) {
          return check_stream_name(message.stream);
        } else if constexpr (requires { message.trace; }) {
          return check_trace_path(message.trace);
        } else if constexpr (std::is_same_v<M, Archive>) {
          return check_file_name(message.name, "chunk name", kMaxSessionNameLength);
        } else if constexpr (std::is_same_v<M, ClockReading>) {
          return message.time < INT64_MAX / 4
                     ? Result<>()
                     : fail(ErrorCode::malformed, "the clock's reading is out of range");
        } else if constexpr (std::is_same_v<M, Watermark> || std::is_same_v<M, End>) {
          return {};
        } else {
          return fail(ErrorCode::malformed, "the sender sent what only a receiver may");
        }
      },
      untrusted.message);
}

}  // namespace ringtail::stream
