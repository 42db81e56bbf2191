#pragma once

// The column `fields`, in which each field of an event or a span has its value as text.

#include <string>
#include <vector>

#include "apps/analysis/tables/cells.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

/// False for the length of a sequence, which its list has, and for a field that a later one hides.
bool has_column(const reader::EventClass& type, const reader::Field& field);

/// A class's own fields, under printable names.
struct OwnFields : std::vector<std::pair<std::string, const reader::Field*>> {
  explicit OwnFields(const reader::EventClass& type);
};

class FieldTexts {
 public:
  void clear();
  /// `fields` must outlive this. The second event of a span adds no `duration_ns` and no second
  /// `id`, and puts "end_" before any other name that is taken.
  void add(const reader::Event& event, const OwnFields& fields, bool ends_span = false);
  void put_in(Cells& cells, std::size_t row) const;

 private:
  struct Entry {
    std::string_view name;
    std::size_t prefixes = 0;
    /// Of its value in `values_`.
    std::size_t end = 0;

    std::string key() const;
  };

  std::vector<Entry> entries_;
  TextBuffer values_;
};

}  // namespace ringtail::analysis
