#include "protocol/messages/control_codec.hpp"

#include "protocol/wire/encoding.hpp"

namespace ringtail {

std::string encode_request(const Request& request) { return wire::encode(request); }

std::string encode_reply(const Reply& reply) { return wire::encode(reply); }

Result<Request> decode_request(std::string_view untrusted) {
  return wire::decode<Request>(untrusted);
}

Result<Reply> decode_reply(std::string_view untrusted) { return wire::decode<Reply>(untrusted); }

}  // namespace ringtail
