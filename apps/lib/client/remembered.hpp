#pragma once

// What one command leaves for the next, in files in the user's home.

#include <optional>
#include <string>

#include "protocol/wire/result.hpp"

namespace ringtail {

enum class Remembered : std::uint8_t {
  /// The session that a command acts on when it names none.
  current_session,
  /// The directory of the trace that was finished last.
  last_trace,
};

std::optional<std::string> recall(Remembered what);
Result<> remember(Remembered what, const std::string& value);
void forget(Remembered what);

}  // namespace ringtail
