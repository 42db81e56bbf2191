#pragma once

// Flame graphs, as a picture or as the folded stacks that other tools draw.

#include <string>

#include "apps/analysis/model/stack_profile.hpp"
#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

struct FlameOptions {
  /// "-" is standard output.
  std::string path;
  ProfiledTime time = ProfiledTime::running;
  bool is_folded = false;
};

/// Returns the nanoseconds in the graph.
Result<std::uint64_t> write_flame(Source& source, const FlameOptions& options);

/// `title` is mere text.
void append_flame_svg(TextBuffer& out, const StackProfile& profile, ProfiledTime time,
                      const std::string& title);

}  // namespace ringtail::analysis
