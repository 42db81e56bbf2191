#pragma once

#include <vector>

#include "apps/analysis/metrics/figures.hpp"
#include "apps/analysis/metrics/held_events.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis::metrics {

/// One pass of the model over a session's latest packets, and over what the last round has held
/// back. Nothing else lasts from round to round, so memory does not grow with the session's age.
struct Round {
  /// After this, a span's first event may still be on its way.
  Time settled_until = 0;
  /// Whether events are missing that no gap tells of.
  bool has_missed = false;
  /// By stream: whether its events were held back, and so have been counted.
  std::vector<bool> is_held;

  struct Leftovers {
    /// The beginnings of the spans that are open, and the ends and beginnings that are too recent.
    std::vector<HeldEvent> events;
    bool has_recent = false;
  };

  Leftovers run(Source& source, Figures& figures) const;
};

}  // namespace ringtail::analysis::metrics
