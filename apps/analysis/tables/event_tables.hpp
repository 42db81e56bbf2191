#pragma once

// The tables that have a row for each event.

#include <map>

#include "apps/analysis/tables/shared_source.hpp"
#include "apps/analysis/tables/table.hpp"

namespace ringtail::analysis {

using EventClasses = std::vector<const reader::EventClass*>;

enum class EventColumns : std::uint8_t {
  /// A column for each field and context. For the classes of one name.
  typed,
  /// The same and `event`, for classes of any names.
  typed_with_name,
  /// `event`, and the fields as text in `fields`.
  untyped_with_name,
};

/// The columns with which each of these tables begins.
std::vector<Column> common_event_columns();

std::map<std::string, EventClasses> classes_by_name(const reader::TraceSet& traces);

/// The selected events of `classes` in `parts`, in no order. It decodes only the wanted columns.
Table event_table(SharedSource& shared, std::string name, const EventClasses& classes,
                  std::shared_ptr<const Slices> parts, EventColumns columns);

}  // namespace ringtail::analysis
