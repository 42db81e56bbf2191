#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/cli/arguments/sql_program.hpp"
#include "apps/cli/commands/commands.hpp"

namespace ringtail::cli {

Command lake_command() {
  return {
      {.name = "lake",
       .summary = "Keep the traces of many hosts as Parquet, for SQL engines",
       .operands = "ACTION DIR [TRACE]...",
       .most_operands = kMostTraces,
       .flags = {{"--keep", "TIME",
                  "For add and expire: delete the days, in UTC, that ended longer ago than this, "
                  "and take no more of them"},
                 {"--finished", "",
                  "For add: leave out what is still being written. Each TRACE is then a "
                  "directory, which may be empty or gone"},
                 {"--clock-offset", "HOST=TIME",
                  "For add: add this to a host's times (default: what its relay measured). HOST "
                  "may have *. May be repeated",
                  Occurs::repeatedly},
                 {"--for", "duckdb|spark|clickhouse", "For schema: the engine (default: duckdb)"}},
       .details =
           "Actions:\n"
           "  add DIR [TRACE]...  Add what the lake lacks of the traces; makes the lake\n"
           "  schema DIR          Print the statements that define its tables in an engine\n"
           "  merge DIR           Merge all small files now; add merges them as they pile up\n"
           "  expire DIR          Delete the days that --keep does not keep\n"
           "TRACE is a session, or a directory with traces anywhere below it. The default is the "
           "current session, and else the last recording. Each chunk is added whole or not at "
           "all, and adding it again changes nothing. `query --lake DIR` reads a lake.",
       .examples = {"lake add ./lake ./traces", "lake schema ./lake --for clickhouse",
                    "lake expire ./lake --keep 30d"}},
      become_sql_program};
}

}  // namespace ringtail::cli
