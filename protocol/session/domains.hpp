#pragma once

// What differs between the domains: default channels, log levels, and what a rule selects.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/rules/filter_parser.hpp"
#include "protocol/session/config.hpp"

namespace ringtail {

const char* default_channel(Domain domain);

/// The domain in which a request for `domain` finds `channel`. LTTng's scripts set up an agent's
/// default channel as one of the user domain.
Domain domain_of_channel(Domain domain, std::string_view channel);

/// Stores a level of `domain` in `rule`: a number, or a name in any case, with or without LTTng's
/// prefix, such as "PYTHON_".
Result<> set_level(Domain domain, std::string_view text, Rule& rule);

/// The name of the rule's level in `domain`, or its number if it has none.
std::string level_name(Domain domain, const Rule& rule);

/// An event type that a logging agent has declared; see protocol/session/logger_uri.hpp.
struct LoggerType {
  Domain domain = Domain::python;
  /// Nothing if the type stands for any logger.
  std::optional<std::string> logger;
  std::optional<std::int32_t> level;

  bool has_records() const { return !logger || level; }
};

/// Nothing for an event of the user domain.
std::optional<LoggerType> logger_type_of(const EventSchema& untrusted);

/// Judges by as much as the type says of its records.
RuleVerdict match(const Rule& rule, const LoggerType& type);

/// What `match` leaves open for the type of any logger, joined with the rule's own `filter`.
FilterExpression filter_for_any_logger(const Rule& rule, Domain domain,
                                       const std::optional<FilterExpression>& filter);

}  // namespace ringtail
