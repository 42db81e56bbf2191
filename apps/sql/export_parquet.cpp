#include <fcntl.h>

#include <filesystem>
#include <future>

#include "apps/analysis/query/trace_dataset.hpp"
#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/cli/arguments/sql_program.hpp"
#include "apps/cli/commands/export_otlp.hpp"
#include "apps/sql/commands.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::sql {
namespace {

/// By descriptor, so that DuckDB takes no name for a URL, and deletes none after an error.
Result<std::uint64_t> export_to(analysis::TraceDataset& dataset, UniqueFd output,
                                const std::string& name) {
  const std::string path = "/proc/self/fd/" + std::to_string(output.get());
  Result<std::uint64_t> count = dataset.export_parquet(path);
  if (const std::size_t at = count ? path.npos : count.error().message.find(path);
      at != path.npos) {
    count.error().message.replace(at, path.size(), name);
  }
  return count;
}

Result<std::uint64_t> export_to_file(analysis::TraceDataset& dataset, const std::string& file) {
  RINGTAIL_LET(output, open_file(file, O_WRONLY));
  return export_to(dataset, std::move(output), file);
}

Result<> copy_to_output(UniqueFd input) {
  std::vector<char> bytes(std::size_t{64} << 10);
  for (ssize_t size = 0; (size = ::read(input.get(), bytes.data(), bytes.size())) != 0;) {
    if (size < 0 ? errno != EINTR
                 : std::fwrite(bytes.data(), size, 1, stdout) != 1 || std::fflush(stdout) != 0) {
      return fail_errno("cannot write standard output");
    }
  }
  return {};
}

/// Through a pipe, since DuckDB would open a file anew and empty it.
Result<std::uint64_t> export_to_output(analysis::TraceDataset& dataset) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return fail_errno("cannot make a pipe");
  }
  std::future<Result<>> copied = std::async(std::launch::async, copy_to_output, UniqueFd(ends[0]));
  Result<std::uint64_t> count = export_to(dataset, UniqueFd(ends[1]), "standard output");
  RINGTAIL_TRY(copied.get());
  return count;
}

}  // namespace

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
    RINGTAIL_LET(dataset, analysis::TraceDataset::open(source, {.only_writes_files = true}));
    RINGTAIL_LET(count, file ? export_to_file(*dataset, *file) : export_to_output(*dataset));
    source.warn_of_loss();
    if (file) {
      cli::announce_file(call, source, *file, count);
    }
    return {};
  });
}

}  // namespace ringtail::sql
