#pragma once

// DuckDB, in memory and unable to install or load an extension.

#include <duckdb.h>

#include <deque>
#include <memory>
#include <string>

#include "apps/analysis/tables/table.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::analysis {

/// Owns one of DuckDB's objects.
template <class T, void (*kDestroy)(T*)>
struct Owned {
  T handle{};

  Owned() = default;
  explicit Owned(T made) : handle(made) {}
  Owned(Owned&& other) noexcept : handle(std::exchange(other.handle, T{})) {}
  ~Owned() { kDestroy(&handle); }
};

using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;
using QueryResult = Owned<duckdb_result, duckdb_destroy_result>;

/// Takes a string that DuckDB has allocated, and which may be null.
std::string taken_text(char* text);
/// The engine's message, if the query has failed or was interrupted.
Result<> outcome_of(QueryResult& result);

/// The signal that has interrupted a query, or 0. Until this is called, every query fails.
int take_interruption();

class Database {
 public:
  struct Options {
    /// 0 leaves it to the engine, which takes up to 80% of the machine's.
    std::uint64_t memory_bytes = 0;
    /// Rows may then come in any order, and what does not fit in memory is an error.
    bool only_writes_files = false;
  };

  /// A process has one at a time. From now on SIGINT and SIGTERM interrupt what it runs.
  static Result<std::unique_ptr<Database>> open(const Options& options);
  ~Database();

  /// Returns what may follow FROM. The table lasts until `forget_tables`.
  std::string add(Table table);
  void forget_tables() { tables_.clear(); }

  /// As many as the engine chose at the start, by the CPUs that this process may use.
  std::size_t most_threads() const { return most_threads_; }

  /// The result is that of the last statement.
  Result<QueryResult> run(const std::string& sql) { return execute(sql, false); }
  /// The same, with rows made as `duckdb_stream_fetch_chunk` asks for them.
  Result<QueryResult> stream(const std::string& sql) { return execute(sql, true); }

  /// Writes what `select` gives, in `columns`, with zstd. Returns the number of rows.
  Result<std::uint64_t> write_parquet(const std::string& select, const std::vector<Column>& columns,
                                      const std::string& path);

 private:
  Result<> connect(const Options& options);
  Result<QueryResult> execute(const std::string& sql, bool streams);

  std::string spill_directory_;
  std::size_t most_threads_ = 1;
  std::deque<Table> tables_;
  duckdb_database database_ = nullptr;
  duckdb_connection connection_ = nullptr;
};

}  // namespace ringtail::analysis
