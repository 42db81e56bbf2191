#include "protocol/rules/rule.hpp"

#include <algorithm>

#include "protocol/ctf/spans.hpp"
#include "protocol/rules/filter_parser.hpp"
#include "protocol/rules/pattern.hpp"

namespace ringtail {
namespace {

EventForm form_of(const EventSchema& event) {
  if (event.fields.empty() || event.fields[0].shape != Shape::scalar || event.fields[0].size != 8) {
    return EventForm::any;
  }
  const FieldSchema& first = event.fields[0];
  if (first.name == kIdField && first.display == Display::hex) {
    return EventForm::request_edge;
  }
  return first.name == kDurationField && event.fields.size() == 1 ? EventForm::scoped_end
                                                                  : EventForm::any;
}

}  // namespace

Result<> validate_pattern(std::string_view untrusted, std::string_view role) {
  if (untrusted.empty()) {
    return fail(ErrorCode::invalid_argument, "an " + std::string(role) + " cannot be empty");
  }
  if (untrusted.size() > kMaxPatternLength) {
    return fail(ErrorCode::limit_exceeded, "an " + std::string(role) + " is at most " +
                                               std::to_string(kMaxPatternLength) + " bytes long");
  }
  if (std::ranges::any_of(untrusted, [](unsigned char c) { return c < 0x20 || c == 0x7f; })) {
    return fail(ErrorCode::invalid_argument,
                std::string(role) + " " + quote(untrusted) + " has a control character");
  }
  return {};
}

Result<> validate(const Rule& untrusted) {
  RINGTAIL_TRY(validate_pattern(untrusted.pattern, "event pattern"));
  if (untrusted.exclusions.size() > kMaxExclusions) {
    return fail(ErrorCode::limit_exceeded,
                "a rule has at most " + std::to_string(kMaxExclusions) + " exclusions");
  }
  for (const std::string& exclusion : untrusted.exclusions) {
    RINGTAIL_TRY(validate_pattern(exclusion, "exclusion"));
  }
  if (!untrusted.exclusions.empty() && find_wildcard(untrusted.pattern) == std::string::npos) {
    return fail(ErrorCode::invalid_argument, "exclusions need a pattern with a '*', and " +
                                                 quote(untrusted.pattern) + " names one event");
  }
  if (untrusted.level > kLeastSevereLogLevel) {
    return fail(ErrorCode::invalid_argument,
                "log level " + std::to_string(untrusted.level) + " is not between 0 and 14");
  }
  if (!untrusted.filter.empty()) {
    RINGTAIL_TRY(parse_filter(untrusted.filter));
  }
  return {};
}

Rule rule_for_edges(Rule spans, std::string_view suffix) {
  spans.pattern += suffix;
  for (std::string& exclusion : spans.exclusions) {
    exclusion += suffix;
  }
  return spans;
}

RuleVerdict match(const Rule& rule, const EventSchema& event) {
  const auto matches = [&](const std::string& pattern) { return glob_match(pattern, event.name); };
  if (!matches(rule.pattern) || (rule.form != EventForm::any && rule.form != form_of(event))) {
    return RuleVerdict::other_name;
  }
  if (std::ranges::any_of(rule.exclusions, matches)) {
    return RuleVerdict::excluded;
  }
  if ((rule.level_match == LevelMatch::at_least && event.level > rule.level) ||
      (rule.level_match == LevelMatch::exactly && event.level != rule.level)) {
    return RuleVerdict::other_level;
  }
  return RuleVerdict::selected;
}

}  // namespace ringtail
