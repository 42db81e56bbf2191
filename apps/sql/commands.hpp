#pragma once

// What the commands that need DuckDB do. apps/cli/commands describes them.

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::sql {

Result<> run_query(cli::Invocation& call);
Result<> run_lake(cli::Invocation& call);
Result<> run_parquet_export(cli::Invocation& call);

}  // namespace ringtail::sql
