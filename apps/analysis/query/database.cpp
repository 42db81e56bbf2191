#include "apps/analysis/query/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "apps/analysis/query/sql_text.hpp"
#include "apps/analysis/query/table_function.hpp"
#include "apps/analysis/tables/shared_source.hpp"

namespace ringtail::analysis {
namespace {

std::atomic<duckdb_connection> interruptible = nullptr;

std::atomic<int> caught_signal = 0;

void interrupt_query(int signal) {
  caught_signal = signal;
  SharedSource::is_interrupted = true;
  if (const duckdb_connection connection = interruptible) {
    duckdb_interrupt(connection);
  }
}

Failure engine_failure(const char* message) {
  if (SharedSource::is_interrupted) {
    return fail(ErrorCode::system, "interrupted");
  }
  return fail(ErrorCode::invalid_argument, message != nullptr ? message : "the query failed");
}

/// Empty if none can be made. /tmp is often memory itself.
std::string new_spill_directory() {
  const char* chosen = std::getenv("TMPDIR");
  std::string path = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  path += "/ringtail-sql-XXXXXX";
  return ::mkdtemp(path.data()) != nullptr ? path : "";
}

}  // namespace

std::string taken_text(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, duckdb_free);
  return text != nullptr ? text : "";
}

Result<> outcome_of(QueryResult& result) {
  // An interrupted scan ends as if it had no more rows.
  const char* error = duckdb_result_error(&result.handle);
  return error != nullptr || SharedSource::is_interrupted ? engine_failure(error) : Result<>();
}

int take_interruption() {
  SharedSource::is_interrupted = false;
  return caught_signal.exchange(0);
}

Result<std::unique_ptr<Database>> Database::open(const Options& options) {
  auto database = std::make_unique<Database>();
  RINGTAIL_TRY(database->connect(options));
  return database;
}

Result<> Database::connect(const Options& options) {
  if (duckdb_open(nullptr, &database_) != DuckDBSuccess ||
      duckdb_connect(database_, &connection_) != DuckDBSuccess ||
      !register_table_function(connection_, tables_)) {
    return fail(ErrorCode::system, "cannot start DuckDB");
  }
  spill_directory_ = options.only_writes_files ? "" : new_spill_directory();
  if (options.memory_bytes != 0) {
    RINGTAIL_TRY(run(fmt::format("SET memory_limit = '{}B'", options.memory_bytes)));
  }
  // Installing begins by making the directory for extensions, and so fails before any download.
  RINGTAIL_TRY(run(fmt::format(
      "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;"
      "SET extension_directory = '/dev/null/extensions';"
      "SET temp_directory = {}; SET preserve_insertion_order = {};"
      "SET allowed_configs = ['memory_limit', 'max_temp_directory_size', 'threads', 'TimeZone',"
      "                       'preserve_insertion_order', 'default_order', 'default_null_order'];"
      "SET lock_configuration = true",
      sql_string(spill_directory_), !options.only_writes_files)));
  RINGTAIL_LET(threads, run("SELECT current_setting('threads')"));
  most_threads_ = duckdb_value_uint64(&threads.handle, 0, 0);
  interruptible = connection_;
  // Without SA_RESTART, so that a wait for input or for a lock ends too.
  struct sigaction action{};
  action.sa_handler = interrupt_query;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  return {};
}

Database::~Database() {
  interruptible = nullptr;
  duckdb_disconnect(&connection_);
  duckdb_close(&database_);
  std::error_code ignored;
  std::filesystem::remove_all(spill_directory_, ignored);
}

std::string Database::add(Table table) {
  tables_.push_back(std::move(table));
  return fmt::format("{}({})", kTableFunction, tables_.size() - 1);
}

Result<QueryResult> Database::execute(const std::string& sql, bool streams) {
  Owned<duckdb_extracted_statements, duckdb_destroy_extracted> parsed;
  const idx_t count = duckdb_extract_statements(connection_, sql.c_str(), &parsed.handle);
  for (idx_t index = 0; index < count; ++index) {
    Owned<duckdb_prepared_statement, duckdb_destroy_prepare> prepared;
    if (duckdb_prepare_extracted_statement(connection_, parsed.handle, index, &prepared.handle) !=
        DuckDBSuccess) {
      return engine_failure(duckdb_prepare_error(prepared.handle));
    }
    if (duckdb_prepared_statement_type(prepared.handle) == DUCKDB_STATEMENT_TYPE_LOAD) {
      return fail(ErrorCode::unsupported, "extensions cannot be installed or loaded here");
    }
    const bool is_last = index + 1 == count;
    QueryResult result;
    (streams && is_last ? duckdb_execute_prepared_streaming : duckdb_execute_prepared)(
        prepared.handle, &result.handle);
    RINGTAIL_TRY(outcome_of(result));
    if (is_last) {
      return result;
    }
  }
  return engine_failure(duckdb_extract_statements_error(parsed.handle));
}

Result<std::uint64_t> Database::write_parquet(const std::string& select,
                                              const std::vector<Column>& columns,
                                              const std::string& path) {
  // Version 2 stores times as differences, but reals in a way that Spark 4.1 cannot read.
  const bool has_reals = std::ranges::any_of(columns, [](const Column& column) {
    return column.type.storage() == Storage::float32 || column.type.storage() == Storage::float64;
  });
  // Each thread holds one group of rows in memory.
  constexpr std::size_t kCellsInGroup = 4'000'000;
  const std::size_t rows = std::clamp<std::size_t>(kCellsInGroup / columns.size(), 2048, 122'880);
  RINGTAIL_LET(result, run(fmt::format("COPY ({}) TO {} (FORMAT parquet, COMPRESSION zstd, "
                                       "PARQUET_VERSION {}, ROW_GROUP_SIZE {}, USE_TMP_FILE false)",
                                       select, sql_string(std::filesystem::absolute(path).string()),
                                       has_reals ? "v1" : "v2", rows)));
  return duckdb_value_uint64(&result.handle, 0, 0);
}

}  // namespace ringtail::analysis
