/* What the macros of <ringtail/dynamic.h> call. */
#ifndef RINGTAIL_DETAIL_DYNAMIC_H
#define RINGTAIL_DETAIL_DYNAMIC_H

#include <ringtail/detail/staging.h>

RINGTAIL_INLINE_ int ringtail_detail_is_enabled(const struct ringtail_definition* definition) {
  return definition != RINGTAIL_NULL_ &&
         (RINGTAIL_IS_ARMED_(definition->site) || RINGTAIL_IS_ARMED_(definition->end));
}

RINGTAIL_INLINE_ struct ringtail_value ringtail_detail_signed_value(int64_t number) {
  struct ringtail_value value = {RINGTAIL_VALUE_SIGNED, {number}, 0, 0};
  return value;
}

RINGTAIL_INLINE_ struct ringtail_value ringtail_detail_unsigned_value(uint64_t number) {
  struct ringtail_value value = {RINGTAIL_VALUE_UNSIGNED, {0}, 0, 0};
  value.as.unsigned_integer = number;
  return value;
}

RINGTAIL_INLINE_ struct ringtail_value ringtail_detail_float_value(double number) {
  struct ringtail_value value = {RINGTAIL_VALUE_FLOAT, {0}, 0, 0};
  value.as.floating = number;
  return value;
}

RINGTAIL_INLINE_ struct ringtail_value ringtail_detail_string_value(const char* text) {
  struct ringtail_value value = {RINGTAIL_VALUE_STRING, {0}, 0, 1};
  value.as.string = text;
  value.count = text != RINGTAIL_NULL_ ? __builtin_strlen(text) : 0;
  return value;
}

RINGTAIL_INLINE_ struct ringtail_value ringtail_detail_elements_value(const void* elements,
                                                                      size_t count, size_t size) {
  struct ringtail_value value = {RINGTAIL_VALUE_ELEMENTS, {0}, count, size};
  value.as.elements = elements;
  return value;
}

#endif
