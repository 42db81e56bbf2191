#pragma once

// Manual pages, made from what the programs and headers already say of themselves.

#include <string>
#include <vector>

#include "apps/cli/front_end/front_end.hpp"
#include "apps/cli/manual/roff.hpp"

namespace ringtail::manual {

/// One for the program, and one for each of its commands.
std::vector<Page> command_pages(const cli::FrontEnd& front_end);

/// From what the daemon prints for --help.
Page daemon_page(const std::string& name, const std::string& help);

struct Header {
  /// Such as "ringtail/control.h".
  std::string name;
  std::string text;
};

/// From the comments and declarations of a library's headers.
Page library_page(const std::string& name, const std::string& summary,
                  const std::vector<Header>& headers);

}  // namespace ringtail::manual
