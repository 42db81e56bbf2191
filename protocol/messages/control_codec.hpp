#pragma once

// The control socket carries one request frame, then its reply frame, any number of times.

#include <string>
#include <string_view>

#include "protocol/messages/requests.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxRequestSize = 1 << 20;
inline constexpr std::size_t kMaxReplySize = std::size_t{1} << 30;

std::string encode_request(const Request& request);
std::string encode_reply(const Reply& reply);
Result<Request> decode_request(std::string_view untrusted);
Result<Reply> decode_reply(std::string_view untrusted);

}  // namespace ringtail
