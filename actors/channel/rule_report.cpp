#include "actors/channel/rule_report.hpp"

#include <map>
#include <set>

#include "protocol/rules/nearest.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::actors {
namespace {

struct Verdicts {
  std::set<std::string> selected;
  std::set<std::string> excluded;
  std::map<std::string, LogLevel> other_level;
  std::map<std::string, std::string> filter_faults;
};

Verdicts judge(const Rule& rule, Domain domain, const SeenEvents& seen) {
  std::optional<FilterExpression> filter;
  if (Result<FilterExpression> parsed = parse_filter(rule.filter)) {
    filter = std::move(*parsed);
  }
  Verdicts verdicts;
  for (const EventTypePtr& type : seen.types) {
    if (type->domain() != domain) {
      continue;
    }
    const std::string name = type->listed_name();
    RuleVerdict verdict = type->verdict_of(rule);
    // A logger may yet log at any level.
    if (type->logging && verdict == RuleVerdict::other_level) {
      verdict = RuleVerdict::selected;
    }
    if (verdict == RuleVerdict::excluded) {
      verdicts.excluded.insert(name);
    } else if (verdict == RuleVerdict::other_level) {
      verdicts.other_level.emplace(name, type->schema.level);
    } else if (verdict == RuleVerdict::selected) {
      if (const Result<std::string> code = type->filter_code(rule, filter)) {
        verdicts.selected.insert(name);
      } else {
        verdicts.filter_faults.emplace(name, code.error().message);
      }
    }
  }
  return verdicts;
}

std::string and_others(std::size_t count) {
  return count > 1 ? " and " + std::to_string(count - 1) + " more" : "";
}

std::string why_no_name_matches(const Rule& rule, Domain domain, const SeenEvents& seen) {
  std::set<std::string> names;
  for (const EventTypePtr& type : seen.types) {
    if (type->domain() == domain) {
      names.insert(type->listed_name());
    }
  }
  const bool logs = domain != Domain::user;
  if (names.empty()) {
    const std::string none =
        logs ? "no program with this domain's agent" : "no instrumented program";
    return seen.turned_programs_away
               ? "the trackers admit " + none
               : none + (seen.has_forgotten ? " has run since the daemon restarted" : " has run");
  }
  // Other programs may well have had such a name.
  const std::string among = seen.has_forgotten ? "since the daemon restarted, "
                            : seen.turned_programs_away
                                ? "in the programs that the trackers admit, "
                                : "";
  return among + (logs ? "no logger's name matches " : "no event's name matches ") +
         quote(rule.pattern) + nearest_hint(rule.pattern, {names.begin(), names.end()});
}

}  // namespace

RuleStatus explain(const Rule& rule, Domain domain, const SeenEvents& seen) {
  constexpr std::size_t kMostFilterNotes = 3;
  if (domain == Domain::kernel) {
    const auto known = seen.kernel_rules.find(wire::encode(rule));
    return known != seen.kernel_rules.end() ? known->second
                                            : RuleStatus{.notes = {"it has not been attached"}};
  }
  const Verdicts verdicts = judge(rule, domain, seen);
  RuleStatus status{.matched = {verdicts.selected.begin(), verdicts.selected.end()}};
  for (const auto& [name, fault] : verdicts.filter_faults) {
    if (status.notes.size() == kMostFilterNotes) {
      status.notes.push_back("the filter does not fit " + quote(name) +
                             and_others(verdicts.filter_faults.size() - kMostFilterNotes) +
                             " either");
      break;
    }
    // Call sites with one name and other fields are several types.
    status.notes.push_back("the filter does not fit " +
                           std::string(verdicts.selected.contains(name) ? "every form of " : "") +
                           quote(name) + ": " + fault);
  }
  if (!status.matched.empty()) {
    return status;
  }
  if (!verdicts.other_level.empty()) {
    const auto& [name, level] = *verdicts.other_level.begin();
    status.notes.push_back("the log level leaves out " + quote(name) + " (" +
                           std::string(log_level_name(level)) + ")" +
                           and_others(verdicts.other_level.size()));
  }
  if (!verdicts.excluded.empty()) {
    status.notes.push_back("the exclusions leave out " + quote(*verdicts.excluded.begin()) +
                           and_others(verdicts.excluded.size()));
  }
  if (status.notes.empty()) {
    status.notes.push_back(why_no_name_matches(rule, domain, seen));
  }
  return status;
}

}  // namespace ringtail::actors
