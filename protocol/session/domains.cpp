#include "protocol/session/domains.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "protocol/rules/pattern.hpp"
#include "protocol/session/logger_uri.hpp"

namespace ringtail {
namespace {

struct NamedLevel {
  std::string_view name;
  std::int32_t value;
};

constexpr NamedLevel kJulLevels[] = {{"OFF", INT32_MAX}, {"SEVERE", 1000}, {"WARNING", 900},
                                     {"INFO", 800},      {"CONFIG", 700},  {"FINE", 500},
                                     {"FINER", 400},     {"FINEST", 300},  {"ALL", INT32_MIN}};
constexpr NamedLevel kLog4jLevels[] = {{"OFF", INT32_MAX}, {"FATAL", 50000},  {"ERROR", 40000},
                                       {"WARN", 30000},    {"INFO", 20000},   {"DEBUG", 10000},
                                       {"TRACE", 5000},    {"ALL", INT32_MIN}};
constexpr NamedLevel kLog4j2Levels[] = {{"OFF", 0},     {"FATAL", 100},    {"ERROR", 200},
                                        {"WARN", 300},  {"INFO", 400},     {"DEBUG", 500},
                                        {"TRACE", 600}, {"ALL", INT32_MAX}};
constexpr NamedLevel kPythonLevels[] = {{"CRITICAL", 50}, {"ERROR", 40}, {"WARNING", 30},
                                        {"INFO", 20},     {"DEBUG", 10}, {"NOTSET", 0}};

struct LoggingDomain {
  Domain domain;
  std::string_view event;
  const char* channel;
  std::string_view level_prefix;
  std::span<const NamedLevel> levels;
  bool severe_is_low = false;
};

constexpr auto kLoggingDomains = std::to_array<LoggingDomain>({
    {Domain::jul, "lttng_jul:event", "lttng_jul_channel", "JUL_", kJulLevels},
    {Domain::log4j, "lttng_log4j:event", "lttng_log4j_channel", "LOG4J_", kLog4jLevels},
    {Domain::log4j2, "lttng_log4j2:event", "lttng_log4j2_channel", "LOG4J2_", kLog4j2Levels, true},
    {Domain::python, "lttng_python:event", "lttng_python_channel", "PYTHON_", kPythonLevels},
});

/// Null unless `domain` is that of an agent.
const LoggingDomain* logging_domain(Domain domain) {
  const auto* found = std::ranges::find(kLoggingDomains, domain, &LoggingDomain::domain);
  return found != kLoggingDomains.end() ? found : nullptr;
}

std::optional<std::int32_t> whole_number(std::string_view text) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Result<std::int32_t> parse_logger_level(const LoggingDomain& domain, std::string_view text) {
  if (const auto number = whole_number(text)) {
    return *number;
  }
  std::string name(text);
  for (char& letter : name) {
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  if (name.starts_with(domain.level_prefix)) {
    name.erase(0, domain.level_prefix.size());
  }
  std::string known;
  for (const NamedLevel& level : domain.levels) {
    if (level.name == name) {
      return level.value;
    }
    known += std::string(level.name) + ", ";
  }
  return fail(ErrorCode::invalid_argument,
              "unknown log level " + quote(text) + "; the levels are " + known + "or a number");
}

FilterExpression logger_name_test(FilterOperator op, const std::string& pattern) {
  using Kind = FilterExpression::Kind;
  return {.kind = Kind::operation,
          .op = op,
          .operands = {{.kind = Kind::field, .text = "logger_name"},
                       {.kind = Kind::pattern, .text = pattern}}};
}

}  // namespace

const char* default_channel(Domain domain) {
  const LoggingDomain* logging = logging_domain(domain);
  return logging != nullptr ? logging->channel : kDefaultChannel;
}

Domain domain_of_channel(Domain domain, std::string_view channel) {
  const auto* found = std::ranges::find(kLoggingDomains, channel, &LoggingDomain::channel);
  return domain == Domain::user && found != kLoggingDomains.end() ? found->domain : domain;
}

Result<> set_level(Domain domain, std::string_view text, Rule& rule) {
  if (const LoggingDomain* logging = logging_domain(domain)) {
    RINGTAIL_LET(level, parse_logger_level(*logging, text));
    rule.logger_level = level;
  } else {
    RINGTAIL_LET(level, parse_log_level(text));
    rule.level = level;
  }
  return {};
}

std::string level_name(Domain domain, const Rule& rule) {
  const LoggingDomain* logging = logging_domain(domain);
  if (logging == nullptr) {
    return std::string(log_level_name(rule.level));
  }
  const auto found = std::ranges::find(logging->levels, rule.logger_level, &NamedLevel::value);
  return found != logging->levels.end() ? std::string(found->name)
                                        : std::to_string(rule.logger_level);
}

std::optional<LoggerType> logger_type_of(const EventSchema& untrusted) {
  std::string_view uri = untrusted.model_uri;
  const auto* logging = std::ranges::find(kLoggingDomains, untrusted.name, &LoggingDomain::event);
  if (logging == kLoggingDomains.end() || !uri.starts_with(app::kLoggerUriScheme)) {
    return std::nullopt;
  }
  if (uri == app::kAnyLoggerUri) {
    return LoggerType{logging->domain};
  }
  uri.remove_prefix(app::kLoggerUriScheme.size());
  const std::size_t colon = uri.find(':');
  return LoggerType{logging->domain, std::string(uri.substr(colon + 1)),
                    whole_number(uri.substr(0, colon))};
}

RuleVerdict match(const Rule& rule, const LoggerType& type) {
  const auto matches = [&](const std::string& pattern) {
    return glob_match(pattern, *type.logger);
  };
  if (type.logger && !matches(rule.pattern)) {
    return RuleVerdict::other_name;
  }
  if (type.logger && std::ranges::any_of(rule.exclusions, matches)) {
    return RuleVerdict::excluded;
  }
  if (!type.level || rule.level_match == LevelMatch::any || *type.level == rule.logger_level) {
    return RuleVerdict::selected;
  }
  const bool more_severe =
      (*type.level < rule.logger_level) == logging_domain(type.domain)->severe_is_low;
  return more_severe && rule.level_match == LevelMatch::at_least ? RuleVerdict::selected
                                                                 : RuleVerdict::other_level;
}

FilterExpression filter_for_any_logger(const Rule& rule, Domain domain,
                                       const std::optional<FilterExpression>& filter) {
  std::vector tests{logger_name_test(FilterOperator::equal, rule.pattern)};
  for (const std::string& exclusion : rule.exclusions) {
    tests.push_back(logger_name_test(FilterOperator::not_equal, exclusion));
  }
  if (rule.level_match != LevelMatch::any) {
    const std::string at_least = logging_domain(domain)->severe_is_low ? "<=" : ">=";
    tests.push_back(*parse_filter("int_loglevel " +
                                  (rule.level_match == LevelMatch::exactly ? "==" : at_least) +
                                  std::to_string(rule.logger_level)));
  }
  if (filter) {
    tests.push_back(*filter);
  }
  return tests.size() == 1 ? tests.front()
                           : FilterExpression{.kind = FilterExpression::Kind::operation,
                                              .op = FilterOperator::logical_and,
                                              .operands = std::move(tests)};
}

}  // namespace ringtail
