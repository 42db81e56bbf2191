#pragma once

// Writing and cutting SQL. Whatever comes from a trace or a path enters a statement through here.

#include <string>
#include <vector>

#include "apps/analysis/tables/column.hpp"

namespace ringtail::analysis {

enum class Engine : std::uint8_t { duckdb, spark, clickhouse };

inline constexpr std::string_view kClickHouseWildcards = "*?{}";

std::string sql_name(std::string_view name, Engine engine = Engine::duckdb);
std::string sql_string(std::string_view text, Engine engine = Engine::duckdb);
std::string sql_type(ColumnType type, Engine engine = Engine::duckdb);
/// A pattern of files that matches only `path`.
std::string literal_glob(std::string_view path, Engine engine = Engine::duckdb);

struct Statements {
  /// Without their semicolons. None is only spaces and comments.
  std::vector<std::string> ended;
  /// What follows the last semicolon; empty if that is only spaces and whole comments.
  std::string rest;
};
Statements split_statements(std::string_view text, Engine engine = Engine::duckdb);

/// Those of `tables` that `statement` may read: the ones that it has the name of, and all if it
/// asks about tables.
std::vector<std::string> tables_in(std::string_view statement,
                                   const std::vector<std::string>& tables,
                                   Engine engine = Engine::duckdb);

}  // namespace ringtail::analysis
