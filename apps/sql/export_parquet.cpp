#include <fcntl.h>

#include <filesystem>

#include "apps/analysis/query/trace_dataset.hpp"
#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/cli/arguments/sql_program.hpp"
#include "apps/cli/commands/export_otlp.hpp"
#include "apps/sql/commands.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::sql {

Result<> run_parquet_export(cli::Invocation& call) {
  const auto file =
      call.flags.value("--output") == "-" ? std::nullopt : call.flags.value("--output");
  std::error_code ignored;
  RINGTAIL_LET(is_otlp, cli::wants_otlp(call.flags, file));
  if (is_otlp || !cli::exports_parquet(call.flags)) {
    return fail(ErrorCode::usage, "this program exports only Parquet; use `ringtail export`");
  }
  if (!file && (call.console.wants_json() || ::isatty(STDOUT_FILENO) == 1)) {
    return fail(ErrorCode::usage, "Parquet is binary; name a file with --output");
  }
  if (file && std::filesystem::is_directory(*file, ignored)) {
    return fail(
        ErrorCode::usage,
        quote(*file) + " is a directory; name a file, or use `lake add` for one for each table");
  }
  return cli::with_source(call, [&](analysis::Source& source) -> Result<> {
    RINGTAIL_TRY(analysis::BufferedWriter::open(file, source.progress));
    RINGTAIL_LET(output, file ? open_file(*file, O_WRONLY) : UniqueFd(::dup(STDOUT_FILENO)));
    RINGTAIL_LET(dataset, analysis::TraceDataset::open(source, {.only_writes_files = true}));
    // By descriptor, so that DuckDB takes no name for a URL, and deletes none after an error.
    const std::string path = "/proc/self/fd/" + std::to_string(output.get());
    Result<std::uint64_t> count = dataset->export_parquet(path);
    if (!count) {
      std::string& message = count.error().message;
      if (const std::size_t at = message.find(path); at != message.npos) {
        message.replace(at, path.size(), file.value_or("standard output"));
      }
      return fail(count.error());
    }
    source.warn_of_loss();
    if (file) {
      cli::announce_file(call, source, *file, *count);
    }
    return {};
  });
}

}  // namespace ringtail::sql
