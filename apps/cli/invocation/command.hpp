#pragma once

#include <string>

#include "apps/cli/invocation/invocation.hpp"
#include "apps/flags/flags.hpp"

namespace ringtail::cli {

struct Command : Syntax {
  /// Null for `help` and `version`, which the front end answers.
  Result<> (*run)(Invocation&) = nullptr;
  /// The heading under which help lists it.
  std::string job;
};

/// Those of the program itself, which may stand before a command's name or after it.
FlagTable general_flags();

/// `syntax`, followed by the general flags under the names that it has no other use for.
Syntax with_general_flags(Syntax syntax);

}  // namespace ringtail::cli
