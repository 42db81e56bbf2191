#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "protocol/wire/fields.hpp"

namespace ringtail {

/// What went wrong, for callers that branch on it. Values cross sockets: only append.
enum class ErrorCode : std::uint8_t {
  invalid_argument,
  limit_exceeded,
  malformed,
  system,
  timed_out,
  unsupported,
  permission_denied,
  no_daemon,
  not_found,
  already_exists,
  session_not_found,
  session_exists,
  channel_not_found,
  channel_exists,
  rule_not_found,
  rule_exists,
  context_exists,
  already_started,
  already_stopped,
  invalid_filter,
  already_tracked,
  not_tracked,
  /// A command line that cannot be understood.
  usage,
};
RINGTAIL_WIRE_ENUM(ErrorCode, usage)

/// `message` is for people: it names the cause, starts in lower case and has no final stop.
struct Error {
  ErrorCode code = ErrorCode::system;
  std::string message;
  RINGTAIL_WIRE(code, message)
};

/// What a function returns in order to fail, whatever its Result.
struct Failure {
  Error error;
};

inline Failure fail(Error error) { return {std::move(error)}; }
inline Failure fail(ErrorCode code, std::string message) {
  return fail(Error{code, std::move(message)});
}

/// Fails with "`action`: reason", where the reason is that of `errno` or of `error_number`.
Failure fail_errno(std::string_view action);
Failure fail_errno(std::string_view action, int error_number);

/// `text` in single quotes, with control characters escaped so that a message stays one line.
std::string quote(std::string_view text);

}  // namespace ringtail
