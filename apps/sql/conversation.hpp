#pragma once

#include "apps/analysis/query/dataset.hpp"
#include "apps/analysis/query/sql_text.hpp"
#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::sql {

/// Takes statements from the user, and gives each result with what it may lack.
class Conversation {
 public:
  Conversation(cli::Invocation& call, analysis::Dataset& dataset, analysis::ResultPrinter& printer)
      : call_(call), dataset_(dataset), printer_(printer) {}

  /// Stops at the first statement that fails.
  Result<> run_script(const std::string& text);
  /// On a terminal. Goes on after errors.
  void prompt();

 private:
  analysis::Engine engine() const;
  Result<> ask(const std::string& statement);
  void give(const std::vector<std::string>& warnings);
  std::vector<std::string> warnings_of(const analysis::Missing& missing) const;

  cli::Invocation& call_;
  analysis::Dataset& dataset_;
  analysis::ResultPrinter& printer_;
  bool is_at_prompt_ = false;
  /// Whether the last statement's error is in the result that it had begun.
  bool has_printed_error_ = false;
};

}  // namespace ringtail::sql
