#include "apps/cli/record/preloads.hpp"

#include <algorithm>
#include <cstdlib>

#include "apps/lib/client/installation.hpp"
#include "protocol/ctf/reader/trace_reader.hpp"
#include "protocol/rules/filter_parser.hpp"
#include "protocol/rules/pattern.hpp"

namespace ringtail::cli {
namespace {

struct Preload {
  const char* flag;
  const char* library;
  const char* pattern;
  const char* help;
  /// Those of its events, each between spaces.
  std::string_view fields;
  /// Why it may record nothing; null if that is no surprise.
  const char* if_idle = nullptr;
  /// For its events that LTTng does not have.
  const char* own_pattern = nullptr;
};

constexpr const char* kStateDumpFlag = "--state-dump";

constexpr Preload kPreloads[] = {
    {"--malloc", "liblttng-ust-libc-wrapper.so.1", "lttng_ust_libc:*",
     "Also record malloc, free and their family, with the stack of each allocation",
     " size ptr nmemb in_ptr out_ptr alignment result ",
     "no allocation: the program made none, or is static or set-id, or has its own malloc or a "
     "sanitizer linked in"},
    {"--locks", "liblttng-ust-pthread-wrapper.so.1", "lttng_ust_pthread:*",
     "Also record operations on pthread mutexes, with the stack of each lock", " mutex status ",
     "no operation: the program made none, or is static or set-id, or has ThreadSanitizer linked "
     "in",
     "ringtail_pthread:*"},
    {"--functions", "liblttng-ust-cyg-profile.so.1", "lttng_ust_cyg_profile:*",
     "Also record calls in code built with -finstrument-functions", " addr call_site ",
     "no call: it needs a program that is built with -finstrument-functions, and is neither static "
     "nor set-id"},
    {kStateDumpFlag, "liblttng-ust-dl.so.1", nullptr,
     "Also record what is loaded, for `view --symbols`. Implied by --malloc, --locks, --functions, "
     "--stacks, -t callstack-user and -t ip"},
};

bool is_wanted(const Preload& preload, const Flags& flags) {
  if (preload.flag != std::string_view(kStateDumpFlag)) {
    return flags.has(preload.flag);
  }
  return std::ranges::count(flags.list("--context"), "ip") != 0 ||
         std::ranges::count(flags.list("--context"), kStackContext) != 0 || flags.has("--stacks") ||
         std::ranges::any_of(kPreloads, [&](const Preload& any) { return flags.has(any.flag); });
}

std::string with_first_in(const char* variable, const std::string& first) {
  const char* rest = std::getenv(variable);
  return variable + ("=" + first) +
         (rest != nullptr && *rest != '\0' ? std::string(":") + rest : "");
}

/// A filter that names any other field is written for other events.
bool is_filter_for(const Preload& preload, const std::string& text) {
  const Result<FilterExpression> filter = parse_filter(text);
  return filter && std::ranges::all_of(names_in(*filter), [&](const FilterExpression* name) {
           return name->kind == FilterExpression::Kind::context ||
                  preload.fields.find(" " + name->text + " ") != std::string::npos;
         });
}

/// Without these, every block that `rules` record would look like a leak.
std::vector<Rule> release_rules(const std::vector<Rule>& rules, bool has_malloc_flag) {
  const auto allocations = std::ranges::find_if(rules, [&](const Rule& rule) {
    return rule.pattern.starts_with("lttng_ust_libc:") || (has_malloc_flag && rule.pattern == "*");
  });
  if (allocations == rules.end() ||
      (allocations->filter.empty() && glob_match(allocations->pattern, "lttng_ust_libc:*"))) {
    return {};
  }
  Rule release = *allocations;
  release.pattern = "lttng_ust_libc:free";
  release.filter.clear();
  Rule move = release;
  move.pattern = "lttng_ust_libc:realloc";
  move.filter = "in_ptr != 0";
  return {release, move};
}

bool holds_event(reader::TraceSet& traces, const char* pattern) {
  std::vector<bool> wanted;
  for (const reader::EventClass* type : traces.event_classes()) {
    wanted.push_back(glob_match(pattern, type->name));
  }
  if (std::ranges::count(wanted, true) == 0) {
    return false;
  }
  reader::TraceReader events(traces);
  for (const reader::Event* event = events.next(); event != nullptr; event = events.next()) {
    if (event->type->index < wanted.size() && wanted[event->type->index]) {
      return true;
    }
  }
  return false;
}

}  // namespace

FlagTable preload_flags() {
  FlagTable options;
  for (const Preload& preload : kPreloads) {
    options.push_back({preload.flag, "", preload.help});
  }
  return options;
}

std::vector<Rule> preload_rules(const Flags& flags, const std::vector<Rule>& rules) {
  std::vector<Rule> added;
  for (const Preload& preload : kPreloads) {
    if (!flags.has(preload.flag) || preload.pattern == nullptr || rules.empty()) {
      continue;
    }
    Rule rule = rules.front();
    rule.pattern = preload.pattern;
    if (!is_filter_for(preload, rule.filter)) {
      rule.filter.clear();
    }
    if (flags.has("--event") || rule.filter != rules.front().filter) {
      added.push_back(rule);
      if (preload.own_pattern != nullptr) {
        added.emplace_back(rule).pattern = preload.own_pattern;
      }
    }
  }
  std::vector<Rule> all = added;
  all.insert(all.end(), rules.begin(), rules.end());
  std::ranges::move(release_rules(all, flags.has("--malloc")), std::back_inserter(added));
  const bool narrowed =
      std::ranges::any_of(Words{"--event", "--filter", "--loglevel", "--loglevel-only"},
                          [&](const std::string& flag) { return flags.has(flag); });
  if (narrowed && is_wanted({kStateDumpFlag}, flags)) {
    added.insert(added.end(),
                 {{.pattern = "lttng_ust_statedump:*"}, {.pattern = "lttng_ust_lib:*"}});
  }
  return added;
}

Result<Words> preload_environment(const Flags& flags) {
  std::string libraries;
  std::string searched;
  for (const Preload& preload : kPreloads) {
    if (!is_wanted(preload, flags)) {
      continue;
    }
    RINGTAIL_LET(path,
                 installed_library_file(std::string("ringtail/compat/lib/") + preload.library));
    // LD_PRELOAD is split at spaces and colons, LD_LIBRARY_PATH at colons and semicolons.
    const bool spaced = path.find(' ') != std::string::npos;
    if (path.find_first_of(spaced ? ":;" : ":") != std::string::npos) {
      return fail(ErrorCode::invalid_argument,
                  "the loader cannot preload " + quote(path) +
                      ", since it takes part of that path for a separator");
    }
    if (spaced) {
      searched = path.substr(0, path.rfind('/'));
    }
    libraries.append(libraries.empty() ? "" : ":").append(spaced ? preload.library : path);
  }
  Words changes;
  if (!libraries.empty()) {
    changes.push_back(with_first_in("LD_PRELOAD", libraries));
    // AddressSanitizer refuses to start behind a preloaded library. Ours pass each call on to it.
    changes.push_back(with_first_in("ASAN_OPTIONS", "verify_asan_link_order=0"));
  }
  if (!searched.empty()) {
    changes.push_back(with_first_in("LD_LIBRARY_PATH", searched));
  } else if (!libraries.empty()) {
    changes.push_back("RINGTAIL_PRELOAD=" + libraries);
  }
  return changes;
}

Words idle_preloads(const Flags& flags, const std::string& trace) {
  Words warnings;
  for (const Preload& preload : kPreloads) {
    if (!flags.has(preload.flag) || preload.if_idle == nullptr) {
      continue;
    }
    if (const auto traces = reader::TraceSet::open({trace});
        !traces || !holds_event(**traces, preload.pattern)) {
      warnings.push_back(std::string(preload.flag) + " recorded " + preload.if_idle +
                         (flags.has("--filter") ? "; or the filter let none through" : ""));
    }
  }
  return warnings;
}

}  // namespace ringtail::cli
