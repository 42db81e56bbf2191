#pragma once

// Which stacks count as the same place in a program.

#include <map>
#include <string>
#include <vector>

#include "apps/analysis/model/causes.hpp"

namespace ringtail::analysis {

/// Where a thread was, in the program's own terms.
struct OwnFunction {
  /// The innermost function that is not the runtime's or, if all are, the innermost. May be empty.
  std::string_view name;
  /// The runtime's function that it had called, such as "memcpy"; may be empty.
  std::string_view callee;

  static OwnFunction of(const std::vector<Frame>& frames);
};

/// A site is the first stack that was met of all that count as the same, in any process.
class Sites {
 public:
  explicit Sites(Stacks& stacks) : stacks_(stacks) {}

  /// Waits are the same if the two innermost of the program's own frames are.
  Cause cause_of(const Interval& interval) {
    const auto kind = static_cast<Cause::Kind>(interval.state);
    return {interval.stack != kNoStack ? site_of(interval.stack, true) : kNoStack,
            interval.state == ThreadState::runnable ? kNoCall : interval.call, kind};
  }
  /// Samples are the same if their `OwnFunction` is.
  Cause cause_of(const Sample& sample) {
    return {site_of(sample.stack, false), sample.call, Cause::Kind::sampled};
  }

 private:
  struct Table {
    /// By stack; `kNoStack` until it is asked for.
    std::vector<StackId> sites;
    std::map<std::string, StackId> by_text;
  };

  StackId site_of(StackId stack, bool is_of_wait);

  Stacks& stacks_;
  Table of_waits_;
  Table of_samples_;
};

}  // namespace ringtail::analysis
