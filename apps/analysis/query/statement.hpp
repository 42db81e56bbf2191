#pragma once

#include "apps/analysis/query/database.hpp"
#include "apps/analysis/query/result_printer.hpp"

namespace ringtail::analysis {

/// Runs one statement of the user's. If it has rows, it begins a result and adds them.
Result<> run_statement(Database& database, const std::string& sql, ResultPrinter& printer);

/// The engine's message about `sql`, with what would most likely mend it.
Error with_advice(Error error, const std::string& sql, const std::vector<std::string>& tables);

}  // namespace ringtail::analysis
