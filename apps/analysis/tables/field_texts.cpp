#include "apps/analysis/tables/field_texts.hpp"

#include <algorithm>
#include <set>

#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/value_text.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {

bool has_column(const reader::EventClass& type, const reader::Field& field) {
  const auto find = [&](std::string_view wanted) {
    return field.scope == reader::Scope::payload ? type.find_payload(wanted)
                                                 : type.find_context(wanted);
  };
  constexpr std::string_view kLength = "_length";
  const std::string_view name = field.name();
  if (name.size() > kLength.size() && name.starts_with('_') && name.ends_with(kLength)) {
    const reader::Field* list = find(name.substr(1, name.size() - kLength.size() - 1));
    if (list != nullptr && list->type->kind == reader::Kind::sequence) {
      return false;
    }
  }
  return find(name) == &field;
}

OwnFields::OwnFields(const reader::EventClass& type) {
  std::set<std::string> names;
  for (const reader::Field& field : type.fields) {
    if (is_own_field(field) && has_column(type, field)) {
      // Unlike the names of columns, keys may differ only in case.
      std::string name = printable_text(field.name());
      while (!names.insert(name).second) {
        name.insert(0, "field_");
      }
      emplace_back(std::move(name), &field);
    }
  }
}

std::string FieldTexts::Entry::key() const {
  std::string text;
  for (std::size_t count = 0; count < prefixes; ++count) {
    text += "end_";
  }
  return text.append(name);
}

void FieldTexts::clear() {
  entries_.clear();
  values_.clear();
}

void FieldTexts::add(const reader::Event& event, const OwnFields& fields, bool ends_span) {
  for (const auto& [name, field] : fields) {
    if (ends_span && name == kDurationField && fields.size() == 1) {
      continue;
    }
    Entry entry{name};
    while (ends_span && std::ranges::count(entries_, entry.key(), &Entry::key) > 0) {
      ++entry.prefixes;
    }
    if (entry.prefixes == 0 || name != kIdField) {
      append_cell_text(values_, event[*field]);
      entry.end = values_.size();
      entries_.push_back(entry);
    }
  }
}

void FieldTexts::put_in(Cells& cells, std::size_t row) const {
  std::size_t item = cells.put_list(row, entries_.size());
  std::size_t begin = 0;
  for (const Entry& entry : entries_) {
    cells.items(0).put_text(item, entry.key());
    cells.items(1).put_text(item++, values_.view().substr(begin, entry.end - begin));
    begin = entry.end;
  }
}

}  // namespace ringtail::analysis
