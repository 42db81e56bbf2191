#pragma once

#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>

#include "apps/analysis/text/escape.hpp"

namespace ringtail::analysis {

/// JSON has no such numbers, so those that are not finite are "NaN", "Infinity" and "-Infinity".
template <std::floating_point T>
void append_json_real(TextBuffer& out, T value) {
  if (std::isfinite(value)) {
    out.number(value);
  } else {
    out << (std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  }
}

/// Writes JSON as it goes, and supplies the commas.
class JsonWriter {
 public:
  explicit JsonWriter(TextBuffer& out) : out_(out) {}

  /// `bracket` is '{' or '[', and for `close` its partner.
  JsonWriter& open(char bracket) {
    separate() << bracket;
    needs_comma_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    out_ << bracket;
    needs_comma_ = true;
    return *this;
  }
  JsonWriter& key(std::string_view name) {
    append_json_string(separate(), name);
    out_ << ':';
    needs_comma_ = false;
    return *this;
  }

  template <class T>
  JsonWriter& value(const T& item) {
    if constexpr (std::same_as<T, bool>) {
      separate() << (item ? "true" : "false");
    } else if constexpr (std::same_as<T, std::nullptr_t>) {
      separate() << "null";
    } else if constexpr (std::floating_point<T>) {
      append_json_real(separate(), item);
    } else if constexpr (std::integral<T>) {
      separate().number(item);
    } else {
      append_json_string(separate(), item);
    }
    return *this;
  }

  template <class T>
  JsonWriter& member(std::string_view name, const T& item) {
    return key(name).value(item);
  }

  /// For a value that the caller writes itself.
  TextBuffer& separate() { return std::exchange(needs_comma_, true) ? out_ << ',' : out_; }

 private:
  TextBuffer& out_;
  bool needs_comma_ = false;
};

}  // namespace ringtail::analysis
