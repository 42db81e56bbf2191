#pragma once

#include <string>

#include "apps/flags/flags.hpp"

namespace ringtail {

/// Where the meaning of each flag begins in `help_text`.
inline constexpr std::size_t kHelpColumn = 30;

/// What --help prints. `program` is the name that the user typed.
std::string help_text(const std::string& program, const Syntax& syntax);

/// Every spelling of the flags that are accepted.
Words flag_names(const Syntax& syntax);

}  // namespace ringtail
