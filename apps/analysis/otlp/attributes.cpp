#include "apps/analysis/otlp/attributes.hpp"

#include <algorithm>
#include <list>

#include "apps/analysis/export/perfetto_packets.hpp"
#include "apps/analysis/otlp/schema.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/value_text.hpp"

namespace ringtail::analysis::otlp {
namespace {

/// Writes a field of any type into an AnyValue.
class ValueWriter : public reader::Visitor {
 public:
  explicit ValueWriter(Message& value) : root_(value) {}
  ValueWriter(const ValueWriter&) = delete;
  ValueWriter& operator=(const ValueWriter&) = delete;

  void integer(const reader::Type& type, std::uint64_t value) {
    // OTLP's integers are signed, and a double would round.
    if (type.is_signed || value <= INT64_MAX) {
      current().add_uint64(any_value::kInteger, value);
    } else {
      current().add_string(any_value::kString, std::to_string(value));
    }
  }
  void real(const reader::Type& /*type*/, double value) {
    current().add_double(any_value::kReal, value);
  }
  void text(std::string_view value) { analysis::add_text(current(), any_value::kString, value); }

  void open(const reader::Type& type) {
    if (type.kind != reader::Kind::variant) {
      containers_.push_back({open_.size(), 0});
    }
  }

  void item(const reader::Type& parent, const reader::Type& member, std::uint64_t index) {
    if (parent.kind == reader::Kind::variant) {
      return;
    }
    if (index == 0) {
      enter(field_for(parent));
    }
    leave_to(containers_.back().depth + 1);
    ++containers_.back().items;
    enter(any_value::kItem);
    if (parent.kind == reader::Kind::structure) {
      analysis::add_text(current(), key_value::kKey, member.name());
      enter(key_value::kValue);
    }
  }

  void close(const reader::Type& type) {
    if (type.kind == reader::Kind::variant) {
      return;
    }
    leave_to(containers_.back().depth);
    // protozero leaves out a nested message that stays empty.
    if (containers_.back().items == 0) {
      current().add_message(field_for(type), std::string());
    }
    containers_.pop_back();
  }

 private:
  struct Container {
    std::size_t depth = 0;
    std::uint64_t items = 0;
  };

  static unsigned field_for(const reader::Type& container) {
    return container.kind == reader::Kind::structure ? any_value::kList : any_value::kArray;
  }

  Message& current() { return open_.empty() ? root_ : open_.back(); }
  void enter(unsigned field) { open_.emplace_back(current(), field); }
  void leave_to(std::size_t depth) {
    while (open_.size() > depth) {
      open_.pop_back();
    }
  }

  Message& root_;
  std::list<Message> open_;
  std::vector<Container> containers_;
};

}  // namespace

void Attributes::clear() {
  bytes_.clear();
  keys_.clear();
  dropped_ = 0;
}

bool Attributes::has(std::string_view key) const { return std::ranges::count(keys_, key) != 0; }

template <class WriteValue>
void Attributes::add_with(std::string_view key, WriteValue write_value) {
  // As many as OpenTelemetry's own libraries keep.
  constexpr std::size_t kMostAttributes = 128;
  const std::size_t before = bytes_.size();
  std::string valid_key = with_invalid_bytes_replaced(key);
  if (keys_.size() == kMostAttributes || has(valid_key)) {
    ++dropped_;
    return;
  }
  {
    Message owner(bytes_);
    Message attribute(owner, field_);
    attribute.add_string(key_value::kKey, valid_key);
    Message value(attribute, key_value::kValue);
    write_value(value);
  }
  if (bytes_.size() > kMostBytes) {
    bytes_.resize(before);
    ++dropped_;
  } else {
    keys_.push_back(std::move(valid_key));
  }
}

void Attributes::add_text(std::string_view key, std::string_view text) {
  add_with(key, [&](Message& value) { analysis::add_text(value, any_value::kString, text); });
}

void Attributes::add_number(std::string_view key, std::int64_t number) {
  add_with(key, [&](Message& value) { value.add_int64(any_value::kInteger, number); });
}

void Attributes::add(std::string_view key, const reader::Value& value) {
  add_with(key, [&](Message& into) {
    ValueWriter writer(into);
    value.visit(writer);
  });
  if (const reader::Value chosen = value.chosen(); chosen.type->labels) {
    TextBuffer labels;
    append_labels(labels, chosen);
    add_text(std::string(key) + "_label", labels.view());
  }
}

}  // namespace ringtail::analysis::otlp
