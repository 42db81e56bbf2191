#include "apps/analysis/names/store_names.hpp"

#include <fmt/format.h>

#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {
namespace {

Result<> run_store_names(Invocation& call) {
  return with_source(call, [&](analysis::Source& source) -> Result<> {
    RINGTAIL_LET(stored, analysis::store_names(source));
    call.console.say(fmt::format("Stored the names of {} of {} addresses.",
                                 stored.addresses - stored.missing, stored.addresses));
    call.console.document() = {{"addresses", stored.addresses}, {"missing", stored.missing}};
    return {};
  });
}

}  // namespace

Command store_names_command() {
  return {
      {.name = "store-names",
       .summary = "Store function names with a trace, so that it needs no binaries",
       .operands = "[TRACE]...",
       .most_operands = kMostTraces,
       .details =
           "Run it where the traced programs and their debugging information are. `record` does "
           "so itself for a trace with call stacks, unless that would take long. Names that are "
           "stored already are kept.\n\n"
           "TRACE is a session, or a directory with traces anywhere below it. The default is the "
           "current session, and else the last recording.",
       .examples = {"store-names", "store-names ./trace"}},
      run_store_names};
}

}  // namespace ringtail::cli
