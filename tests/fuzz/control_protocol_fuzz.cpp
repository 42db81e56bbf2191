#include <stdexcept>

#include "protocol/messages/control_codec.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ringtail {
namespace {

void fuzz_control_protocol(std::string_view input) {
  if (const auto request = decode_request(input)) {
    const std::string canonical = encode_request(*request);
    if (encode_request(decode_request(canonical).value()) != canonical) {
      throw std::logic_error("a request changed on its way through the codec");
    }
  }
  static_cast<void>(decode_reply(input));
}

std::vector<std::string> control_protocol_seeds() {
  return {encode_request(request::CreateSession{{.name = "web", .output = "/tmp/web"}}),
          encode_request(request::EnableChannels{"web", {}, {"a", "b"}, ChannelSettings{}}),
          encode_request(request::EnableRules{"web", {}, "a", {{"shop:*", {"shop:x"}}}}),
          encode_reply(SessionStatus{.config = {.channels = {{.name = "a"}}}, .channels = {{}}})};
}

RINGTAIL_FUZZ(ControlProtocol, fuzz_control_protocol, control_protocol_seeds(), 20'000)

}  // namespace
}  // namespace ringtail
