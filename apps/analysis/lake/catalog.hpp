#pragma once

// The tables of a lake and their columns. Both are only ever added to.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/tables/event_days.hpp"
#include "apps/analysis/tables/table.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::analysis {

/// A column of the Parquet files. Engines cannot read one whose type differs between files, so a
/// field that changes its type gets a second, and the table's view merges the two.
struct StoredColumn {
  Column column;
  /// As in `Column`, but never empty.
  std::string origin;
  std::string name_in_view;
};

struct LakeTable {
  std::string name;
  /// Nothing for a table of the model.
  std::optional<std::string> event;
  std::string folder;
  /// Without `host` and `date`, which are in the files' paths.
  std::vector<StoredColumn> columns;

  std::vector<Column> file_columns() const;
  /// Null if there is none.
  const StoredColumn* place_for(const Column& of_trace) const;
};

struct Catalog {
  std::vector<LakeTable> tables;
  /// Earlier days have expired.
  Day first_day = kEarliestDay;

  static Result<Catalog> parse(const std::string& text);
  std::string text() const;

  /// Makes a place for each column of `table`, which is an event's if `is_of_event`.
  void declare(const Table& table, bool is_of_event);
  /// As for `declare`. Null if there is none.
  const LakeTable* find(const std::string& name, bool is_of_event) const;
};

}  // namespace ringtail::analysis
