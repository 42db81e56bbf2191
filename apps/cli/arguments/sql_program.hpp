#pragma once

// DuckDB is linked only into ringtail-sql, which takes the same command lines as ringtail.

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

/// Replaces this process with ringtail-sql. Returns only if that fails.
Result<> become_sql_program(Invocation& call);

/// For the flags of `export`.
bool exports_parquet(const Flags& flags);

}  // namespace ringtail::cli
