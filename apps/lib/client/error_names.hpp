#pragma once

#include "protocol/wire/result.hpp"

namespace ringtail {

/// The code as scripts see it, such as "session_not_found".
const char* error_name(ErrorCode code);

/// What the code means, for callers that have lost the message.
const char* error_meaning(ErrorCode code);

}  // namespace ringtail
