#pragma once

#include <string>
#include <vector>

#include "apps/analysis/model/stacks.hpp"

namespace ringtail::analysis {

/// Where a block was allocated or a mutex locked. Figures are summed for stacks that agree in the
/// program's innermost three frames, since a recursive program has thousands of whole ones.
struct Origin {
  /// Those frames, as `Stacks::text` has them. Empty if there is no stack.
  std::string text;
  /// The program's own frames, innermost first, as far as all of the stacks agree.
  std::vector<Frame> frames;

  static Origin of(Stacks& stacks, StackId stack);

  /// `other` has the same text, unless this has none yet.
  void include(Origin other);
};

}  // namespace ringtail::analysis
