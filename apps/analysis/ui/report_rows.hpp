#pragma once

// As many of an index's rows as a page can hold.

#include <set>

#include "apps/analysis/ui/search/matcher.hpp"

namespace ringtail::analysis::ui {

/// Some of the rows of some kinds.
struct KeptRows {
  bool is_whole() const { return ids.size() == total; }

  std::set<std::uint64_t> ids;
  std::uint64_t total = 0;
};

/// In each, the names have equal shares, and what rare names leave goes to the others.
struct ReportRows {
  ReportRows(const Index& index, std::size_t detail);

  /// The longest, and what is inside the slowest or was done for them.
  KeptRows spans;
  /// The longest.
  KeptRows states;
  KeptRows runs;
  /// Evenly spread.
  KeptRows events;
  KeptRows samples;
  /// Of `spans`, those with an end: the slowest of each name, then the second slowest, and so on.
  std::vector<RowPlace> slowest;
};

}  // namespace ringtail::analysis::ui
