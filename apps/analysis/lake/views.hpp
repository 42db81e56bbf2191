#pragma once

// The statements that make a lake's files look like a trace's tables, in each engine.

#include "apps/analysis/lake/lake.hpp"
#include "apps/analysis/query/sql_text.hpp"

namespace ringtail::analysis {

/// For DuckDB: a subquery of exactly these files, with all stored columns, `host` and `date`.
std::string listed_files_sql(const Lake& lake, const LakeTable& table,
                             const std::vector<LakeFile>& files);

std::vector<std::string> view_names(const Catalog& catalog);

enum class FileChoice : std::uint8_t {
  /// Those that are there when a view is read.
  any,
  /// Those that are there now.
  present,
};

/// Defines the views with these names.
std::vector<std::string> define_views(const Lake& lake, const Catalog& catalog,
                                      const std::vector<std::string>& names, Engine engine,
                                      FileChoice files);

}  // namespace ringtail::analysis
