#pragma once

#include <ringtail/dynamic.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "protocol/ctf/schema.hpp"

namespace ringtail::tracer {

/// What a program asks to have defined. It points into the caller's memory.
struct Description {
  /// For a span, that of its beginning.
  std::string name;
  int level = RINGTAIL_DEBUG_LINE;
  std::vector<ringtail_field> fields;
  /// Empty unless it is a span.
  std::string end_name;
  /// Towards RINGTAIL_MAX_DEFINITIONS.
  bool counts = true;
};

/// A call site, or the two of a span, that owns all that it refers to.
class Definition : public ringtail_definition {
 public:
  /// `schema` is that of `description`'s first event.
  Definition(const Description& description, EventSchema schema);
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;

  bool is_span() const { return !end_name_.empty(); }
  std::span<const ringtail_field> fields() const { return fields_; }
  std::span<const ringtail_event* const> events() const {
    return std::span(list_).first(is_span() ? 2 : 1);
  }

 private:
  EventSchema schema_;
  std::string end_name_;
  std::vector<std::vector<ringtail_label>> labels_;
  std::vector<ringtail_field> fields_;
  std::array<ringtail_event, 2> events_{};
  std::array<const ringtail_event*, 2> list_{&events_.front(), &events_.back()};
};

/// The definitions that a process has made at run time. None is ever removed.
class Definitions {
 public:
  /// Fails, saying why, if it cannot be recorded or the limit is reached.
  Result<const Definition*> find_or_add(const Description& description);

 private:
  std::unordered_map<std::string, std::unique_ptr<Definition>> by_schema_;
  std::size_t counted_ = 0;
};

}  // namespace ringtail::tracer
