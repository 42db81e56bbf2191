#pragma once

#include <duckdb.h>

#include <deque>

#include "apps/analysis/tables/table.hpp"

namespace ringtail::analysis {

inline constexpr const char* kTableFunction = "ringtail_table";

/// Lets SQL read each of `tables`, which may grow, as `kTableFunction` of its index.
bool register_table_function(duckdb_connection connection, std::deque<Table>& tables);

}  // namespace ringtail::analysis
