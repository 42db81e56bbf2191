#pragma once

// Samples, summed by the program's own function.

#include <string_view>
#include <vector>

#include "apps/analysis/model/causes.hpp"
#include "apps/analysis/model/tasks.hpp"

namespace ringtail::analysis {

struct HotFunction {
  /// Empty for samples without a stack.
  std::string_view name;
  std::uint64_t samples = 0;
  std::uint64_t time = 0;
  /// The system call, "page_fault", "kernel" or the runtime's function that has most of its time;
  /// empty if that was in its own code.
  std::string_view inside;
};

/// The most time first.
std::vector<HotFunction> hot_functions(const Causes& causes, Stacks& stacks, const Tasks& tasks);

}  // namespace ringtail::analysis
