#include "shm/probes/matches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/ctf/spans.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"

namespace ringtail::probes {
namespace {

bool names_one_edge(const Rule& rule, const ProbeSpec& spec) {
  return rule.kind == EventKind::call && (rule.pattern == spec.name + std::string(kBeginSuffix) ||
                                          rule.pattern == spec.name + std::string(kEndSuffix));
}

bool rule_leaves_in(const Rule& rule, const ProbeSpec& spec, const std::string& name) {
  const auto matches = [&](const std::string& pattern) { return glob_match(pattern, name); };
  return (rule.pattern == spec.name || names_one_edge(rule, spec) || matches(rule.pattern)) &&
         std::ranges::none_of(rule.exclusions, matches);
}

Failure none_left_in(const ProbeSpec& spec) {
  return fail(ErrorCode::not_found, "the rule's pattern and exclusions leave out all that " +
                                        quote(spec.name) + " names");
}

/// Of several names for an address, the lowest is the one that callers use.
auto rank_of_name(const std::string& name) {
  return std::tuple(name.find_first_not_of('_'), name.size(), std::string_view(name));
}

Failure no_such_function(const ProbeSpec& spec, ProbedFile& file, bool is_indirect) {
  if (is_indirect) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} in {} only chooses an implementation when it is loaded; probe "
                            "those instead, such as {}",
                            quote(spec.name), quote(file.path()), quote("__" + spec.name + "_*")));
  }
  std::vector<std::string> names;
  for (const FunctionSymbol& function : file.functions()) {
    if (!is_cold_part(function.name)) {
      names.push_back(plain_function_name(function.name));
    }
  }
  const std::string hint = nearest_hint(spec.name, names);
  return fail(ErrorCode::not_found,
              quote(file.path()) + " has no function " + quote(spec.name) +
                  (!hint.empty() || file.has_all_symbols()
                       ? hint
                       : "; it is stripped, and its debug file is not installed"));
}

}  // namespace

Result<std::vector<MatchedProbe>> match_probes(const Rule& rule, const ProbeSpec& spec,
                                               const ProbedFiles& files) {
  std::vector<MatchedProbe> found;
  std::vector<std::string> others;
  bool has_left_out = false;
  for (const auto& file : files) {
    for (const UsdtNote& note : file->notes()) {
      if (!glob_match(spec.name, note.name)) {
        others.push_back(note.name);
      } else if (rule_leaves_in(rule, spec, note.name)) {
        found.push_back({file, &note});
      } else {
        has_left_out = true;
      }
    }
  }
  if (!found.empty()) {
    return found;
  }
  if (has_left_out) {
    return none_left_in(spec);
  }
  const std::string hint = nearest_hint(spec.name, others);
  if (!spec.path.empty()) {
    return fail(ErrorCode::not_found,
                quote(files.at(0)->path()) + " has no USDT probe " + quote(spec.name) + hint);
  }
  return fail(
      ErrorCode::not_found,
      "no traced program or library has a USDT probe " + quote(spec.name) +
          (hint.empty() ? "; for a file that is loaded later, give PATH:PROVIDER:PROBE" : hint));
}

Result<std::vector<MatchedFunction>> match_functions(const Rule& rule, const ProbeSpec& spec,
                                                     const ProbedFiles& files) {
  constexpr std::size_t kMostFunctions = 1000;
  std::vector<MatchedFunction> found;
  bool has_left_out = false;
  bool has_indirect = false;
  for (const auto& file : files) {
    if (file->is_go()) {
      return fail(ErrorCode::invalid_argument,
                  "cannot follow the calls in " + quote(file->path()) +
                      ": it is written in Go, whose stacks move while a function runs");
    }
    for (const FunctionSymbol& function : file->functions()) {
      const std::string name = plain_function_name(function.name);
      if (is_cold_part(function.name) ||
          !glob_match(spec.name, spec.name.starts_with("_Z") ? function.name : name)) {
        continue;
      }
      if (function.is_indirect || !rule_leaves_in(rule, spec, name)) {
        (function.is_indirect ? has_indirect : has_left_out) = true;
      } else if (found.empty() || found.back().place.file != file ||
                 found.back().place.address != function.code.start) {
        found.push_back({{file, function.code.start}, name});
      } else if (rank_of_name(name) < rank_of_name(found.back().name)) {
        found.back().name = name;
      }
    }
  }
  if (found.size() > kMostFunctions) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("{} matches {} functions, and a rule probes at most {}",
                            quote(spec.name), found.size(), kMostFunctions));
  }
  // An old version of such a function is often a plain one, which no new program calls.
  if (!found.empty() && !(has_indirect && find_wildcard(spec.name) == std::string::npos)) {
    return found;
  }
  return has_left_out ? none_left_in(spec) : no_such_function(spec, *files.at(0), has_indirect);
}

bool selects_edge(const Rule& rule, const ProbeSpec& spec, std::string_view suffix) {
  return !names_one_edge(rule, spec) || rule.pattern.ends_with(suffix);
}

}  // namespace ringtail::probes
