#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "apps/analysis/cut/needs.hpp"

namespace ringtail::analysis {

/// Decides of each event whether it goes into a cut.
class KeptEvents {
 public:
  KeptEvents(Model& model, const CutNeeds& needs) : model_(model), needs_(needs) {}

  /// Quick, and true of all that are kept.
  bool may_keep(const reader::Event& event) {
    return facts_of(event).may_be_needed || model_.source.selection.admits(event);
  }
  /// Takes those in order of time.
  bool keeps(const reader::Event& event);

 private:
  struct ClassFacts {
    EventRoles roles;
    /// Of a state dump, or of the libraries that are loaded later.
    bool is_state = false;
    /// Whether the choice leaves all of its events, as far as they tell of threads' states.
    bool is_whole = false;
    bool may_be_needed = false;
  };

  const ClassFacts& facts_of(const reader::Event& event) {
    return classes_.get(*event.type, [this](const auto& type) { return describe(type); });
  }
  ClassFacts describe(const reader::EventClass& type);
  bool is_needed_state(const reader::Event& event, const ClassFacts& facts);
  bool is_needed_mapping(const reader::Event& event, const Process& process);
  bool is_needed_by_scheduler(const reader::Event& event, const SchedulerRole& role);
  bool is_first_stand_in(const reader::Event& event, const SchedulerRole& role);
  bool is_needed_piece(const reader::Event& event, const SpanRole& role);
  void note_named_threads(const reader::Event& event, const SchedulerRole& role);

  Model& model_;
  const CutNeeds& needs_;
  PerClass<ClassFacts> classes_;
  /// The threads that events before the range of detail name. They must not seem to live on.
  std::set<std::uint64_t> named_threads_;
  /// Those of which the cut already shows that only some of their threads are traced.
  std::set<std::string_view> partial_hosts_;
  /// By process and time, the beginnings of pieces whose ends are still to come.
  std::multiset<std::pair<const Process*, Time>> open_pieces_;
  /// By host, process and address, the fields of the last mapping. Each chunk repeats them.
  std::map<std::tuple<std::string_view, std::uint64_t, std::uint64_t>, std::string> mappings_;
};

}  // namespace ringtail::analysis
