#pragma once

// `PROGRAM --complete WORD...`, which the shells' completion scripts call. The last word is the
// one being typed.

#include <string>

#include "apps/cli/front_end/front_end.hpp"

namespace ringtail::cli {

/// The first line says what the shell is to add by itself: "nothing", "files", "folders", "users",
/// "groups", or "command N" if another command line begins at word N. The second is the start of
/// the word that is already settled, such as "--session=". Each other line is a way to go on from
/// there, a tab and its description.
std::string completions(const FrontEnd& front_end, const Words& words);

}  // namespace ringtail::cli
