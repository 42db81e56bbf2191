#include "protocol/wire/error.hpp"

#include <cerrno>
#include <system_error>

namespace ringtail {

Failure fail_errno(std::string_view action) { return fail_errno(action, errno); }

Failure fail_errno(std::string_view action, int error_number) {
  ErrorCode code = ErrorCode::system;
  if (error_number == EACCES || error_number == EPERM) {
    code = ErrorCode::permission_denied;
  } else if (error_number == ENOENT) {
    code = ErrorCode::not_found;
  } else if (error_number == EEXIST) {
    code = ErrorCode::already_exists;
  }
  return fail(code, std::string(action) + ": " + std::generic_category().message(error_number));
}

std::string quote(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result = "'";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 || byte == 0x7f) {
      result += {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
    } else {
      result += character;
    }
  }
  return result + "'";
}

}  // namespace ringtail
