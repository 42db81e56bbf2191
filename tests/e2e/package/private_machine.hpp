#pragma once

#include <string>

#include "tests/support/manual.hpp"

namespace ringtail::test {

/// Empty if `run_on_private_machine` can work here.
std::string why_no_private_machine(const Tracing& tracing);

/// As `run_script`, for examples that install software, add users or listen on fixed ports. The
/// script runs as root, with no RINGTAIL_HOME and none of the build's programs. It has its own
/// processes, host name and loopback network, an empty /run, and overlays on /etc, /usr and /var.
/// Only what it writes to the home outlasts it.
std::string run_on_private_machine(const Tracing& tracing, const std::string& script);

}  // namespace ringtail::test
