#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"
#include "apps/lib/client/calibration.hpp"

namespace ringtail::cli {
namespace {

Result<> run_calibrate(Invocation& call) {
  RINGTAIL_LET(cost, calibrate(call.daemon_path()));
  call.console.say(fmt::format("Enabled event, two integers  {:6.1f} ns", cost.enabled_ns));
  call.console.say(
      fmt::format("  of which the clock         {:6.1f} ns ({})", cost.clock_ns, cost.clock));
  call.console.say(fmt::format("Disabled event               {:6.1f} ns", cost.disabled_ns));
  call.console.say(fmt::format("All {} enabled events reached the rings.", cost.events));
  call.console.document() = {{"enabled_ns", cost.enabled_ns},
                             {"disabled_ns", cost.disabled_ns},
                             {"clock_ns", cost.clock_ns},
                             {"clock", cost.clock},
                             {"events", cost.events}};
  return {};
}

}  // namespace

Command calibrate_command() {
  return {{.name = "calibrate",
           .summary = "Measure what an event costs on this machine",
           .details = "Runs a small program under a temporary daemon, apart from your sessions.",
           .examples = {"calibrate"}},
          run_calibrate};
}

}  // namespace ringtail::cli
