#pragma once

// What spans, or all threads, spend more or less time on than before.

#include <map>
#include <string>
#include <vector>

#include "apps/analysis/model/cause_profile.hpp"
#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

/// A cause by what holds from one build to the next, so with no line or address.
struct NamedCause {
  std::string_view state;
  std::string call;
  /// Where it waited or ran. Running time in a function is an estimate, and is in that without one
  /// too.
  std::string function;
  /// All of that, for people.
  std::string text;

  auto operator<=>(const NamedCause&) const = default;
};

/// Nanoseconds, for one span on average or for all threads together.
using NamedCauses = std::map<NamedCause, std::uint64_t>;

NamedCauses name_causes(const SpanSums& sums, Model& model);

struct CauseChange {
  NamedCause cause;
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  std::uint64_t size() const { return after > before ? after - before : before - after; }
};

/// The largest first, of those that exceed the fraction `noise` of all the time on the quicker
/// side. None if either side is empty.
std::vector<CauseChange> cause_changes(const NamedCauses& before, const NamedCauses& after,
                                       double noise);

}  // namespace ringtail::analysis
