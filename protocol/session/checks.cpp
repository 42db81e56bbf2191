#include "protocol/session/checks.hpp"

#include <algorithm>

#include "protocol/session/limits.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail {

std::string quote_start(std::string_view untrusted) {
  constexpr std::size_t longest = 256;
  return quote(untrusted.substr(0, longest)) + (untrusted.size() > longest ? "..." : "");
}

Result<> check_file_name(std::string_view untrusted, std::string_view role, std::size_t longest) {
  const auto refuse = [&](const char* reason) {
    return fail(ErrorCode::invalid_argument,
                std::string(role) + " " + quote(untrusted) + " " + reason);
  };
  RINGTAIL_TRY(check_count(untrusted.size(), longest, "a " + std::string(role), "bytes"));
  if (untrusted.empty()) {
    return refuse("is empty");
  }
  if (untrusted.front() == '.') {
    return refuse("cannot start with a dot");
  }
  if (untrusted.find('/') != std::string_view::npos) {
    return refuse("cannot have a slash");
  }
  if (std::ranges::any_of(untrusted, [](unsigned char c) { return c < 0x20 || c == 0x7f; })) {
    return refuse("cannot have a control character");
  }
  return {};
}

Result<std::string> checked_directory(std::string_view untrusted, std::string_view role) {
  RINGTAIL_TRY(check_count(untrusted.size(), kMaxPathLength, "the " + std::string(role), "bytes"));
  if (!untrusted.starts_with('/') || untrusted.find('\0') != std::string_view::npos) {
    return fail(ErrorCode::invalid_argument,
                std::string(role) + " " + quote_start(untrusted) + " is not an absolute path");
  }
  const std::size_t length = untrusted.find_last_not_of('/') + 1;
  return std::string(untrusted.substr(0, std::max<std::size_t>(length, 1)));
}

Result<> check_count(std::size_t count, std::size_t limit, std::string_view holder,
                     std::string_view things) {
  if (count > limit) {
    return fail(ErrorCode::limit_exceeded, std::string(holder) + " has at most " +
                                               std::to_string(limit) + " " + std::string(things));
  }
  return {};
}

Result<> check_config_size(const SessionConfig& config) {
  return check_count(wire::encode(config).size(), kMaxSessionConfigSize, "a session",
                     "bytes of rules, filters and other settings");
}

}  // namespace ringtail
