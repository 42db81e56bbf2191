#include "apps/sql/conversation.hpp"

#include <editline/readline.h>

#include <clocale>
#include <csignal>

#include "apps/analysis/query/database.hpp"
#include "apps/lib/client/error_names.hpp"

namespace ringtail::sql {
namespace {

void write_texts(analysis::JsonWriter& json, std::string_view key,
                 const std::vector<std::string>& texts) {
  json.key(key).open('[');
  for (const std::string& text : texts) {
    json.value(text);
  }
  json.close(']');
}

/// Nothing at the end of the input, or after a signal.
std::optional<std::string> read_typed_line(const char* prompt) {
  const std::unique_ptr<char, void (*)(void*)> line(::readline(prompt), std::free);
  if (line && *line != '\0') {
    ::add_history(line.get());
  }
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

}  // namespace

analysis::Engine Conversation::engine() const {
  return call_.flags.has("--spark") ? analysis::Engine::spark : analysis::Engine::duckdb;
}

Result<> Conversation::run_script(const std::string& text) {
  analysis::Statements statements = analysis::split_statements(text, engine());
  if (!statements.rest.empty()) {
    statements.ended.push_back(statements.rest);
  }
  if (statements.ended.empty()) {
    return fail(ErrorCode::usage, "there is no SQL statement");
  }
  for (const std::string& statement : statements.ended) {
    if (Result<> answered = ask(statement); !answered) {
      if (!has_printed_error_) {
        return answered;
      }
      call_.console.print_error(answered.error());
      call_.exit_status = 1;
      break;
    }
  }
  return {};
}

void Conversation::prompt() {
  is_at_prompt_ = true;
  std::setlocale(LC_CTYPE, "");
  // Results may be on their way to a file.
  rl_outstream = stderr;
  call_.console.remark(
      "End each statement with a semicolon. Try SHOW TABLES; or DESCRIBE spans; Ctrl-D quits.");
  for (std::string typed; true;) {
    const std::optional<std::string> line = read_typed_line(typed.empty() ? "sql> " : "...> ");
    if (!line) {
      std::fputc('\n', stderr);
      typed.clear();
      if (analysis::take_interruption() != SIGINT) {
        return;
      }
      continue;
    }
    if (typed.empty() &&
        std::ranges::count(Words{"exit", "exit;", "quit", "quit;", ".exit", ".quit"}, *line) > 0) {
      return;
    }
    const analysis::Statements statements =
        analysis::split_statements(typed + *line + "\n", engine());
    typed = statements.rest;
    for (const std::string& statement : statements.ended) {
      if (const Result<> answered = ask(statement); !answered) {
        call_.console.print_error(answered.error());
        break;
      }
    }
    if (analysis::take_interruption() == SIGTERM) {
      return;
    }
  }
}

Result<> Conversation::ask(const std::string& statement) {
  Result<> outcome = dataset_.answer(statement, printer_);
  const analysis::Missing missing = dataset_.missing();
  call_.exit_status = missing.is_damaged ? 1 : 0;
  has_printed_error_ = printer_.has_begun() && !outcome;
  const std::vector<std::string> warnings = warnings_of(missing);
  if (!printer_.has_begun()) {
    // Such as COPY, whose rows went elsewhere.
    if (outcome) {
      give(warnings);
    }
    return outcome;
  }
  if (!outcome) {
    printer_.abandon();
  }
  printer_.end([&](analysis::JsonWriter& json) {
    json.member("complete", missing.incomplete_because.empty());
    write_texts(json, "incomplete_because", missing.incomplete_because);
    json.key("lost").open('{').member("events", missing.lost.events);
    json.member("packets", missing.lost.packets);
    json.member("earlier_events", missing.lost.earlier_events).close('}');
    std::vector<std::string> all = call_.console.warnings();
    std::ranges::copy_if(warnings, std::back_inserter(all), [&](const auto& warning) {
      return std::ranges::count(all, warning) == 0;
    });
    write_texts(json, "warnings", all);
    if (!outcome) {
      json.key("error").open('{').member("code", error_name(outcome.error().code));
      json.member("message", outcome.error().message).close('}');
    }
  });
  give(warnings);
  return outcome;
}

void Conversation::give(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    // The console gives each warning once.
    is_at_prompt_ ? call_.console.remark("warning: " + warning) : call_.console.warn(warning);
  }
}

std::vector<std::string> Conversation::warnings_of(const analysis::Missing& missing) const {
  std::vector<std::string> warnings;
  if (const std::string lost = missing.lost.description(); !lost.empty()) {
    warnings.push_back("the tracer lost " + lost +
                       ", which this result may lack; the table gaps says where");
  }
  // A trace's own source has said so already.
  if (call_.flags.has("--lake") && !missing.incomplete_because.empty()) {
    warnings.emplace_back("some of the lake's traces are incomplete; the table gaps says which");
  }
  return warnings;
}

}  // namespace ringtail::sql
