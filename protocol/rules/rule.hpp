#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/ctf/log_level.hpp"
#include "protocol/ctf/schema.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxPatternLength = 512;
inline constexpr std::size_t kMaxExclusions = 1024;

enum class LevelMatch : std::uint8_t { any, at_least, exactly };
RINGTAIL_WIRE_ENUM(LevelMatch, exactly)

/// What a rule of the kernel domain attaches to. Every other domain has only tracepoints.
enum class EventKind : std::uint8_t {
  tracepoint,
  syscall,
  probe,
  function,
  function_entry,
  userspace_probe,
  /// USDT probes with their arguments.
  usdt,
  /// The entry and return of functions in a program.
  call,
};
RINGTAIL_WIRE_ENUM(EventKind, call)

/// Which events of a name a rule is for. A trigger for slow spans tells the kinds of span apart.
enum class EventForm : std::uint8_t {
  any,
  /// The end of a RINGTAIL_SPAN.
  scoped_end,
  /// That of a RINGTAIL_BEGIN or a RINGTAIL_END.
  request_edge,
};
RINGTAIL_WIRE_ENUM(EventForm, request_edge)

/// Selects events. Two rules are the same rule when all of these are equal.
struct Rule {
  /// `*` matches any run of characters and `\*` a star.
  std::string pattern = "*";
  std::vector<std::string> exclusions;
  LevelMatch level_match = LevelMatch::any;
  LogLevel level = 0;
  /// Empty for no filter.
  std::string filter;
  /// Stands for `level` in a logging domain, whose patterns match the names of loggers.
  std::int32_t logger_level = 0;
  EventKind kind = EventKind::tracepoint;
  /// Where a probe or function goes, whose event `pattern` then names: SYMBOL, SYMBOL+OFFSET or
  /// 0xADDRESS in the kernel, and elf:PATH:FUNCTION or sdt:PATH:PROVIDER:NAME in a binary.
  /// For `usdt` and `call` it is a ProbeSpec, among whose probes or functions `pattern` chooses.
  std::string location;
  /// For a kernel rule that selects samples: how many in a second of running, or 0 for the default.
  std::uint32_t sample_hz = 0;
  EventForm form = EventForm::any;
  /// Where such a spec is sought besides in what the traced processes have mapped: the files of a
  /// command that has yet to start.
  std::vector<std::string> files;
  RINGTAIL_WIRE(pattern, exclusions, level_match, level, filter, logger_level, kind, location,
                sample_hz, form, files)
  bool operator==(const Rule&) const = default;
};

/// Checks the patterns, the level and the filter's syntax.
Result<> validate(const Rule& untrusted);

/// Whether a rule selects an event, or the first reason why not.
enum class RuleVerdict : std::uint8_t { selected, other_name, excluded, other_level };

/// The rule for the events of the spans that `spans` names, which end with `suffix`.
Rule rule_for_edges(Rule spans, std::string_view suffix);

/// Looks at everything but the filter.
RuleVerdict match(const Rule& rule, const EventSchema& event);

/// Checks that `untrusted` is a pattern of event names; `role` is what to call it in the error.
Result<> validate_pattern(std::string_view untrusted, std::string_view role);

}  // namespace ringtail
