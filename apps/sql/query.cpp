#include <filesystem>
#include <iostream>

#include "apps/analysis/lake/lake_dataset.hpp"
#include "apps/analysis/query/trace_dataset.hpp"
#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/lib/client/installation.hpp"
#include "apps/sql/commands.hpp"
#include "apps/sql/conversation.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::sql {
namespace {

/// Takes the statements from `operands` if those begin with some, and not with a trace.
std::optional<std::string> take_sql(Words& operands, bool may_be_trace) {
  std::error_code ignored;
  if (operands.empty() ||
      (may_be_trace && (std::filesystem::is_directory(operands[0], ignored) ||
                        (operands[0].find_first_of(" \t\n(\"") == std::string::npos &&
                         !operands[0].empty() && operands.size() == 1)))) {
    return std::nullopt;
  }
  std::string text = std::move(operands[0]);
  operands.erase(operands.begin());
  return text;
}

Result<> check_query_flags(const cli::Invocation& call) {
  const Flags& flags = call.flags;
  if (flags.has("--csv") && call.console.wants_json()) {
    return fail(ErrorCode::usage, "give only one of --csv and --json");
  }
  if (flags.has("--spark") && !flags.has("--lake")) {
    return fail(ErrorCode::usage, "--spark needs --lake; `lake add` makes one of traces");
  }
  RINGTAIL_TRY(flags.at_most_one_of({"--spark", "--memory"}));
  RINGTAIL_TRY(flags.at_most_one_of({"--spark", "--tables"}));
  for (const Flag& flag : flags.has("--lake") ? cli::source_flags() : FlagTable()) {
    if (flags.has(flag.long_name())) {
      return fail(ErrorCode::usage,
                  flag.long_name() + " is for a trace; in a lake, choose rows with WHERE");
    }
  }
  return {};
}

Result<std::unique_ptr<analysis::Dataset>> open_lake(const Flags& flags,
                                                     const analysis::Database::Options& options) {
  RINGTAIL_LET(lake, analysis::Lake::open(*flags.value("--lake")));
  std::unique_ptr<analysis::SparkSession> spark;
  if (const std::optional<std::string> master = flags.value("--spark")) {
    RINGTAIL_LET(driver, installed_library_file("ringtail/sql/spark_driver.py"));
    spark = std::make_unique<analysis::SparkSession>(*master, driver);
  }
  RINGTAIL_LET(database, analysis::Database::open(options));
  return std::make_unique<analysis::LakeDataset>(lake, std::move(database), std::move(spark));
}

Result<> converse(cli::Invocation& call, analysis::Dataset& dataset,
                  const std::optional<std::string>& script) {
  using analysis::ResultFormat;
  analysis::Progress unused;
  RINGTAIL_LET(output, analysis::BufferedWriter::open({}, unused));
  analysis::ResultPrinter printer(call.console.wants_json() ? ResultFormat::json
                                  : call.flags.has("--csv") ? ResultFormat::csv
                                                            : ResultFormat::table,
                                  output);
  Conversation conversation(call, dataset, printer);
  call.console.keep_lines_of_errors();
  if (script) {
    RINGTAIL_TRY(conversation.run_script(*script));
  } else {
    conversation.prompt();
  }
  return output.finish();
}

}  // namespace

Result<> run_query(cli::Invocation& call) {
  const Flags& flags = call.flags;
  RINGTAIL_TRY(check_query_flags(call));
  analysis::Database::Options options;
  RINGTAIL_TRY(flags.read("--memory", options.memory_bytes, parse_size));
  Words traces = flags.operands;
  std::optional<std::string> script =
      flags.has("--tables") ? analysis::kListTables : take_sql(traces, !flags.has("--lake"));
  if (flags.has("--lake") && !traces.empty()) {
    return fail(ErrorCode::usage, "give a lake or a trace, not both");
  }
  if (!script && ::isatty(STDIN_FILENO) != 1) {
    script.emplace(std::istreambuf_iterator<char>(std::cin), std::istreambuf_iterator<char>());
  }
  if (flags.has("--lake")) {
    RINGTAIL_LET(dataset, open_lake(flags, options));
    return converse(call, *dataset, script);
  }
  RINGTAIL_LET(source, cli::open_source(call, traces));
  RINGTAIL_LET(dataset, analysis::TraceDataset::open(*source, options));
  return converse(call, *dataset, script);
}

}  // namespace ringtail::sql
