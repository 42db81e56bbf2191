/* What a marker's format says of its strings. libringtail reads it this way for call sites in C. */
#ifndef RINGTAIL_DETAIL_CXX_FORMAT_H
#define RINGTAIL_DETAIL_CXX_FORMAT_H

#include <stddef.h>
#include <stdint.h>

extern "C++" {
namespace ringtail_detail {

struct FormatFacts {
  size_t arguments = 0;
  /// The rest is about one argument.
  bool is_text = false;
  bool text_follows = false;
  /// The precision is the argument before it, and otherwise `limit`.
  bool follows_limit = false;
  size_t limit = SIZE_MAX;
};

constexpr bool is_modifier(char letter) {
  for (const char known : "-+ #'I0123456789.*hlLqjzZt") {
    if (known == letter) {
      return letter != '\0';
    }
  }
  return false;
}

constexpr FormatFacts read_format(const char* format, size_t index) {
  FormatFacts facts;
  while (*format != '\0') {
    if (*format++ != '%') {
      continue;
    }
    bool in_precision = false;
    size_t limit = 0;
    for (; is_modifier(*format); ++format) {
      in_precision = in_precision || *format == '.';
      facts.arguments += *format == '*' ? 1 : 0;
      if (in_precision && *format >= '0' && *format <= '9') {
        limit = limit * 10 + static_cast<size_t>(*format - '0');
      }
    }
    if (*format == 's' && facts.arguments == index) {
      facts.is_text = true;
      facts.follows_limit = in_precision && format[-1] == '*';
      facts.limit = in_precision ? limit : SIZE_MAX;
    }
    facts.text_follows = facts.text_follows || (*format == 's' && facts.arguments > index);
    facts.arguments += *format != '%' ? 1 : 0;
    format += *format != '\0' ? 1 : 0;
  }
  return facts;
}

}  // namespace ringtail_detail
}

#endif
