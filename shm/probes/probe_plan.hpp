#pragma once

// From the --usdt and --call rules of one channel to the instructions to probe.

#include <map>
#include <set>

#include "protocol/rules/rule.hpp"
#include "shm/probes/file_finder.hpp"
#include "shm/probes/site.hpp"

namespace ringtail::probes {

struct ProbedEvent {
  /// It has the fields of every rule that names it. Sites that state other types are other events.
  EventSchema schema;
  /// Those that select it.
  std::set<std::size_t> rules;
  /// Not empty if it begins or ends a span of this name.
  std::string span;
  bool begins = false;
};

struct RuleFindings {
  /// The files in which it has matched.
  ProbedFiles files;
  std::vector<std::string> notes;
  /// Why nothing is probed for it.
  std::optional<Error> fault;
};

struct ProbePlan {
  std::vector<ProbedEvent> events;
  std::vector<Site> sites;
  std::map<std::size_t, RuleFindings> rules;
  /// Of what is recorded less fully than was asked for.
  std::vector<std::string> warnings;
};

struct ProbeRequest {
  /// It is valid.
  Rule rule;
  /// Where it has matched before. The processes that had those files may have ended.
  ProbedFiles earlier_files;
};

/// The keys of `requests` are the numbers of their rules. With `is_one_program`, the finder's
/// files are taken to be those that import functions from each other.
ProbePlan plan_probes(const std::map<std::size_t, ProbeRequest>& requests, FileFinder& finder,
                      bool is_one_program);

}  // namespace ringtail::probes
