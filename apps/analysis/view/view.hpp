#pragma once

#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

enum class Colour : std::uint8_t { automatic, always, never };

struct ViewOptions {
  Colour colour = Colour::automatic;
  bool with_symbols = false;
  bool as_json = false;
};

bool wants_colour(Colour choice, bool is_terminal);

/// The warning that stands for a loss.
std::string gap_line(const reader::Gap& gap, bool has_colour);

/// Prints the events to standard output, and each loss to standard error at its place among them.
Result<> view(Source& source, const ViewOptions& options);

}  // namespace ringtail::analysis
