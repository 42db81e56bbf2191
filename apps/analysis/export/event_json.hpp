#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/model/identity.hpp"
#include "apps/analysis/source/per_class.hpp"
#include "apps/analysis/text/text_buffer.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

/// Integers are exact. An enumeration is {"value":1,"labels":["A"]}, and a variant what it holds.
void append_value_json(TextBuffer& out, const reader::Value& value);

/// Writes events as JSON Lines.
class EventJson {
 public:
  void append(TextBuffer& out, const reader::Event& event);

 private:
  struct Layout {
    std::vector<std::pair<std::string, const reader::Field*>> pieces;
    std::string tail;
    /// Set if the trace has processes that share an id.
    std::optional<IdentityFields> identity;
  };

  static Layout lay_out(const reader::Event& event);

  PerClass<Layout> layouts_;
};

}  // namespace ringtail::analysis
