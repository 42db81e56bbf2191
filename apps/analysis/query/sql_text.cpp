#include "apps/analysis/query/sql_text.hpp"

#include <algorithm>
#include <array>

namespace ringtail::analysis {
namespace {

std::string in_quotes(std::string_view text, char mark, bool escapes_by_backslash) {
  std::string quoted(1, mark);
  for (const char letter : text) {
    if (letter == mark || (escapes_by_backslash && letter == '\\')) {
      quoted += escapes_by_backslash ? '\\' : mark;
    }
    quoted += letter;
  }
  return quoted + mark;
}

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = 0; (at = text.find(word, at)) != text.npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_in_word(text[at - 1])) && (end == text.size() || !is_in_word(text[end]))) {
      return true;
    }
  }
  return false;
}

/// The size of the comment, the quoted text or else the one character that `text` begins with;
/// npos if it does not end.
std::size_t first_token_size(std::string_view text, bool escapes_by_backslash) {
  const auto through = [&](std::string_view closing, std::size_t from) {
    const std::size_t at = text.find(closing, from);
    return at == text.npos ? at : at + closing.size();
  };
  if (text.starts_with("--")) {
    return std::min(text.find('\n'), text.size());
  }
  if (text.starts_with("/*") || text.starts_with("$$")) {
    return through(text[0] == '$' ? "$$" : "*/", 2);
  }
  if (text[0] != '\'' && text[0] != '"' && text[0] != '`') {
    return 1;
  }
  for (std::size_t at = 1; at < text.size();
       at += escapes_by_backslash && text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) {
      return at + 1;
    }
  }
  return text.npos;
}

}  // namespace

std::string sql_name(std::string_view name, Engine engine) {
  return in_quotes(name, engine == Engine::spark ? '`' : '"', engine == Engine::clickhouse);
}

std::string sql_string(std::string_view text, Engine engine) {
  return in_quotes(text, '\'', engine != Engine::duckdb);
}

std::string sql_type(ColumnType type, Engine engine) {
  using ByEngine = std::array<const char*, 3>;
  static constexpr std::array kByStorage{
      ByEngine{"BIGINT", "BIGINT", "Nullable(Int64)"},
      ByEngine{"UBIGINT", "DECIMAL(20, 0)", "Nullable(UInt64)"},
      ByEngine{"DECIMAL(20, 0)", "DECIMAL(20, 0)", "Nullable(Decimal(20, 0))"},
      ByEngine{"FLOAT", "FLOAT", "Nullable(Float32)"},
      ByEngine{"DOUBLE", "DOUBLE", "Nullable(Float64)"},
      ByEngine{"VARCHAR", "STRING", "Nullable(String)"},
      ByEngine{"MAP(VARCHAR, VARCHAR)", "MAP<STRING, STRING>", "Map(String, Nullable(String))"}};
  static constexpr ByEngine kListOpening{"", "ARRAY<", "Array("};
  static constexpr ByEngine kListClosing{"[]", ">", ")"};
  const auto which = static_cast<std::size_t>(engine);
  std::string text = kByStorage.at(static_cast<std::size_t>(type.storage())).at(which);
  for (unsigned depth = 0; depth < type.depth; ++depth) {
    text.insert(0, kListOpening.at(which)).append(kListClosing.at(which));
  }
  return text;
}

std::string literal_glob(std::string_view path, Engine engine) {
  static constexpr std::array<std::string_view, 3> kSpecial{"*?[", "*?[]{}\\",
                                                            kClickHouseWildcards};
  std::string pattern;
  for (const char letter : path) {
    if (kSpecial.at(static_cast<std::size_t>(engine)).find(letter) == path.npos) {
      pattern += letter;
    } else if (engine == Engine::clickhouse) {
      pattern += '?';  // It has no escapes.
    } else {
      pattern +=
          engine == Engine::duckdb ? std::string{'[', letter, ']'} : std::string{'\\', letter};
    }
  }
  return pattern;
}

Statements split_statements(std::string_view text, Engine engine) {
  Statements statements;
  std::size_t begin = text.npos;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    const std::string_view rest = text.substr(at);
    const bool follows_e = at > 0 && (text[at - 1] == 'e' || text[at - 1] == 'E') &&
                           rest[0] == '\'' && (at == 1 || !is_in_word(text[at - 2]));
    size = first_token_size(rest, engine != Engine::duckdb || follows_e);
    if (size == text.npos) {
      begin = std::min(begin, at);
      break;
    }
    if (rest[0] == ';' && begin != text.npos) {
      statements.ended.emplace_back(text.substr(begin, at - begin));
      begin = text.npos;
    } else if (rest[0] != ';' && std::isspace(static_cast<unsigned char>(rest[0])) == 0 &&
               !rest.starts_with("--") && !rest.starts_with("/*")) {
      begin = std::min(begin, at);
    }
  }
  statements.rest = text.substr(std::min(begin, text.size()));
  return statements;
}

std::vector<std::string> tables_in(std::string_view statement,
                                   const std::vector<std::string>& tables, Engine engine) {
  const std::string text = lower_case(statement);
  const bool asks_about_tables = std::ranges::any_of(
      std::array{"show", "information_schema", "duckdb_views", "duckdb_columns", "query_table"},
      [&](const char* word) { return has_word(text, word); });
  std::vector<std::string> named;
  std::ranges::copy_if(tables, std::back_inserter(named), [&](const std::string& table) {
    const std::string name = lower_case(table);
    return asks_about_tables || has_word(text, name) ||
           text.find(sql_name(name, engine)) != text.npos || text.find(sql_name(name)) != text.npos;
  });
  return named;
}

}  // namespace ringtail::analysis
