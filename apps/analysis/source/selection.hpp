#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/analysis/source/per_class.hpp"
#include "protocol/ctf/reader/event.hpp"
#include "protocol/rules/filter_parser.hpp"

namespace ringtail::analysis {

/// Chooses events by name and by a filter, with the meaning that both have when recording.
class Selection {
 public:
  /// No patterns means every name, and an empty filter every event.
  static Result<Selection> create(std::vector<std::string> patterns, const std::string& filter);

  bool admits(const reader::Event& event) { return admits_all_ || test(event); }

  /// Whether any event of the class could be admitted.
  bool may_admit(const reader::EventClass& type) { return rule_for(type).is_admitted; }

  /// Says which patterns match none of `classes`, and why the filter suits none if it does not.
  std::vector<std::string> misses(const std::vector<const reader::EventClass*>& classes);

 private:
  /// Where a name in the filter is in the events of a class.
  struct Operand {
    const FilterExpression* name = nullptr;
    const reader::Field* field = nullptr;
    /// The members of structures that lead from the field to the value.
    std::vector<std::string> members;
  };
  struct ClassRule {
    bool is_admitted = false;
    std::vector<Operand> operands;
    /// Why the filter does not suit the class.
    const FilterExpression* missing = nullptr;
    std::string type_fault;
  };

  ClassRule& rule_for(const reader::EventClass& type) {
    return rules_.get(type, [this](const reader::EventClass& met) { return make_rule(met); });
  }
  ClassRule make_rule(const reader::EventClass& type) const;
  bool matches_a_pattern(const std::string& name) const;
  bool test(const reader::Event& event);

  bool admits_all_ = true;
  std::vector<std::string> patterns_;
  std::unique_ptr<FilterExpression> filter_;
  PerClass<ClassRule> rules_;
};

}  // namespace ringtail::analysis
