/* Call sites in C. Every name that a site declares begins with `s`, which is unique in the file,
 * so that a site inside another's expression shadows nothing. */
#ifndef RINGTAIL_DETAIL_C_EVENTS_H
#define RINGTAIL_DETAIL_C_EVENTS_H

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */

#include <ringtail/detail/c_fields.h>
#include <ringtail/detail/c_site.h>
#include <ringtail/detail/module.h>

#define RINGTAIL_UNIQUE_ RINGTAIL_JOIN_(ringtail_, __COUNTER__)

#define RINGTAIL_DEFINE_EVENT_(s, level, name, count, fields, format)                          \
  static const struct ringtail_event s##_event = {                                             \
      sizeof(struct ringtail_event), (level), (count), &s##_site, name, fields, format, NULL}; \
  RINGTAIL_LIST_EVENT_(s##_event)

/* The passes over the fields. In the second, each offset follows on from the enumerator before. */
#define RINGTAIL_TYPES_PASS_(s, i, e, field) RINGTAIL_WITH_FIELD_(RINGTAIL_DEDUCE_, s##_##i, field)
#define RINGTAIL_OFFSETS_PASS_(s, i, e, field) \
  s##_##i##_offset,                            \
      s##_##i##_last =                         \
          s##_##i##_offset + s##_##i##_width + s##_##i##_counted * sizeof(size_t) - 1,
#define RINGTAIL_DESCRIBE_PASS_(s, i, e, field)                                             \
  [s##_count - i].ringtail_labels = RINGTAIL_WITH_FIELD_(RINGTAIL_LABELS_OF_, ~, field),    \
               RINGTAIL_HAS_SHAPE_(s##_##i, ARRAY) ? s##_##i##_length : 0, s##_##i##_shape, \
               s##_##i##_type, s##_##i##_size, s##_##i##_flags,
#define RINGTAIL_POINTERS_PASS_(s, i, e, field) (uint64_t)!s##_##i##_scalar << i |
#define RINGTAIL_WRITERS_PASS_(s, i, e, field) \
  (uint64_t)RINGTAIL_WITH_FIELD_(RINGTAIL_WRITES_, s, field) << i |
#define RINGTAIL_WRITES_(s, kind, flags, labels, wrapped, value, extra) \
  RINGTAIL_MAY_WRITE_(s##_never, (void)value, (void)extra)
#define RINGTAIL_LABELS_OF_(c, kind, flags, labels, ...) labels
#define RINGTAIL_STAGE_PASS_(s, i, e, field) \
  RINGTAIL_WRAP_(RINGTAIL_STAGE_, s, i, s##_##i, RINGTAIL_NORMAL_FIELD_ field)
#define RINGTAIL_STAGE_(s, i, p, kind, flags, labels, wrapped, value, extra)                   \
  s##_bits = RINGTAIL_BITS_(p, value),                                                         \
  RINGTAIL_IF_(p##_counted,                                                                    \
               ringtail_detail_put(s##_words, s##_total, p##_offset + sizeof(void*),           \
                                   sizeof(size_t), s##_elements = p##_length + (size_t)extra), \
               (void)0),                                                                       \
  RINGTAIL_IF_(p##_scalar || i == 1, (void)0, RINGTAIL_KEEP_(s, i, p)),                        \
  ringtail_detail_put(s##_words, s##_total, p##_offset, p##_width, s##_bits),
#define RINGTAIL_KEEP_(s, i, p)                                                                    \
  (void)(ringtail_detail_must_keep(s##_writers, s##_pointers, i) &&                                \
         (s##_bits = ringtail_detail_keep(                                                         \
              s##_kept, s##_bits,                                                                  \
              RINGTAIL_IF_(p##_counted, s##_elements,                                              \
                           RINGTAIL_HAS_SHAPE_(p, ARRAY) ? (size_t)p##_length : SIZE_MAX),         \
              RINGTAIL_HAS_SHAPE_(p, ARRAY) || RINGTAIL_HAS_SHAPE_(p, SEQUENCE) ? (size_t)p##_size \
                                                                                : 0)))

/* Declares what a site needs to copy data early. The masks are as for ringtail_detail_must_keep.
 * Only a pointer before the last field, whose countdown is 1, may need it. */
#define RINGTAIL_DECLARE_KEEPING_(s, pointers, writers)                                            \
  enum { s##_keeps = (pointers 0) > 2 };                                                           \
  __attribute__((__unused__)) int s##_never = 0;                                                   \
  __attribute__((__unused__)) const uint64_t s##_pointers = pointers 0,                            \
                                             s##_writers = RINGTAIL_IF_(s##_keeps, writers 0, 0U); \
  __attribute__((__unused__)) uint64_t s##_kept[s##_keeps ? RINGTAIL_KEPT_WORDS : 1]
#define RINGTAIL_IF_KEEPING_(s, function) RINGTAIL_IF_(s##_keeps, function(s##_kept), (void)0)

/* As struct ringtail_field, with names that no macro of the program has. */
struct ringtail_detail_field {
  const char* ringtail_name RINGTAIL_ALIGNED_;
  const struct ringtail_label* ringtail_labels;
  uint32_t length;
  uint8_t shape, type, size, flags;
};

/* Staging and emitting are one full expression, so that temporaries outlive the copy. */
#define RINGTAIL_SITE_(s, emit, span, level, name, names, ...)                                     \
  do {                                                                                             \
    enum { s##_count = RINGTAIL_COUNT_(__VA_ARGS__) };                                             \
    RINGTAIL_CHECK_SITE_(level, s##_count);                                                        \
    RINGTAIL_DEFINE_SITE_(s##_site)                                                                \
    if (RINGTAIL_IS_ARMED_(s##_site)) {                                                            \
      RINGTAIL_EACH_(RINGTAIL_TYPES_PASS_, s, , __VA_ARGS__)                                       \
      enum { RINGTAIL_EACH_(RINGTAIL_OFFSETS_PASS_, s, , __VA_ARGS__) s##_total };                 \
      __extension__ static const struct ringtail_detail_field s##_fields[s##_count + !s##_count] = \
          {RINGTAIL_OPEN_ names RINGTAIL_EACH_(RINGTAIL_DESCRIBE_PASS_, s, , __VA_ARGS__)};        \
      uint64_t s##_words[RINGTAIL_WORDS_(s##_total)];                                              \
      __attribute__((__unused__)) uint64_t s##_bits;                                               \
      __attribute__((__unused__)) size_t s##_elements;                                             \
      RINGTAIL_DECLARE_KEEPING_(s, RINGTAIL_EACH_(RINGTAIL_POINTERS_PASS_, s, , __VA_ARGS__),      \
                                RINGTAIL_EACH_(RINGTAIL_WRITERS_PASS_, s, , __VA_ARGS__));         \
      RINGTAIL_DEFINE_EVENT_(s, level, name, s##_count, (const struct ringtail_field*)s##_fields,  \
                             NULL);                                                                \
      ringtail_detail_begin(s##_words, s##_total);                                                 \
      RINGTAIL_IF_KEEPING_(s, ringtail_detail_begin_keeping);                                      \
      RINGTAIL_EACH_(RINGTAIL_STAGE_PASS_, s, , __VA_ARGS__)                                       \
      emit(span, &s##_site, s##_words, s##_total);                                                 \
      RINGTAIL_IF_KEEPING_(s, ringtail_detail_end_keeping);                                        \
    }                                                                                              \
  } while (0)

#define RINGTAIL_EVENT_(level, name, tag, names, event, ...) \
  RINGTAIL_EVENT_NAMED_(RINGTAIL_UNIQUE_, RINGTAIL_EMIT_, ~, level, name, names, __VA_ARGS__)
#define RINGTAIL_EVENT_NAMED_(...) RINGTAIL_SITE_(__VA_ARGS__)
#define RINGTAIL_EMIT_(unused, site, words, total) ringtail_detail_emit(site, words, total)

#define RINGTAIL_SPAN_(level, name, tag, names, event, ...) \
  RINGTAIL_SPAN_NAMED_(RINGTAIL_UNIQUE_, level, name, names, __VA_ARGS__)
#define RINGTAIL_SPAN_NAMED_(...) RINGTAIL_SPAN_SITES_(__VA_ARGS__)
#define RINGTAIL_EMIT_BEGINNING_(span, site, words, total) \
  ringtail_detail_begin_span(span, site, words)
/* One declaration, so that it may stand wherever one may. */
#define RINGTAIL_SPAN_SITES_(s, level, name, names, ...)                                     \
  struct ringtail_span s##_span __attribute__((__cleanup__(ringtail_detail_end_span))),      \
      *const s##_begun __attribute__((__unused__)) = __extension__({                         \
        RINGTAIL_DEFINE_SITE_(s##_site)                                                      \
        static const struct ringtail_field s##_duration = {                                  \
            "duration_ns", NULL, 0, RINGTAIL_SHAPE_SCALAR, RINGTAIL_TYPE_UNSIGNED, 8, 0};    \
        RINGTAIL_DEFINE_EVENT_(s, level, name "_end", 1, &s##_duration, NULL);               \
        ringtail_detail_open_span(&s##_span);                                                \
        RINGTAIL_SITE_(s##_begin, RINGTAIL_EMIT_BEGINNING_,                                  \
                       ringtail_detail_with_end(&s##_span, &s##_site), level, name "_begin", \
                       names, __VA_ARGS__);                                                  \
        ringtail_detail_time_span(&s##_span, &s##_site);                                     \
      })

#define RINGTAIL_ARGUMENT_TYPES_PASS_(s, i, e, argument)                                           \
  typedef RINGTAIL_VALUE_TYPE_((argument)) s##_##i##_value;                                        \
  RINGTAIL_CLASSIFY_(s##_##i##_value);                                                             \
  RINGTAIL_ASSERT_(RINGTAIL_IS_FLOAT_(s##_##i##_value) || RINGTAIL_IS_POINTER_(s##_##i##_value) || \
                       (RINGTAIL_IS_INTEGER_(s##_##i##_value) && sizeof(s##_##i##_value) <= 8),    \
                   RINGTAIL_BAD_ARGUMENT_);                                                        \
  RINGTAIL_CAST_TYPE_(s##_##i, (double)0);
#define RINGTAIL_IS_TEXT_(type)                                                          \
  (RINGTAIL_SAME_(type, char*) || RINGTAIL_SAME_(type, const char*) ||                   \
   RINGTAIL_SAME_(type, unsigned char*) || RINGTAIL_SAME_(type, const unsigned char*) || \
   RINGTAIL_SAME_(type, signed char*) || RINGTAIL_SAME_(type, const signed char*))
#define RINGTAIL_ARGUMENT_POINTERS_PASS_(s, i, e, argument) \
  (uint64_t)RINGTAIL_IS_TEXT_(s##_##i##_value) << i |
#define RINGTAIL_ARGUMENT_WRITERS_PASS_(s, i, e, argument) \
  (uint64_t)RINGTAIL_MAY_WRITE_(s##_never, (void)(argument)) << i |
#define RINGTAIL_ARGUMENT_STAGE_PASS_(s, i, e, argument)                                           \
  s##_words[s##_count - i] = RINGTAIL_BITS_(s##_##i, (argument)),                                  \
                        RINGTAIL_IF_(RINGTAIL_IS_TEXT_(s##_##i##_value) && i != 1,                 \
                                     ringtail_detail_must_keep(s##_writers, s##_pointers, i)       \
                                         ? ringtail_detail_keep_argument(s##_kept, &s##_event,     \
                                                                         s##_words, s##_count - i) \
                                         : (void)0,                                                \
                                     (void)0),

RINGTAIL_INLINE_ void ringtail_detail_keep_argument(uint64_t* kept,
                                                    const struct ringtail_event* event,
                                                    uint64_t* words, size_t index) {
  ringtail_keep_argument(kept, event->format, words, index);
}

#define RINGTAIL_MARK_(level, name, tag, ...) \
  RINGTAIL_MARK_NAMED_(RINGTAIL_UNIQUE_, level, name, (__VA_ARGS__), __VA_ARGS__, ~)
#define RINGTAIL_MARK_NAMED_(...) RINGTAIL_MARK_SITE_(__VA_ARGS__)
#define RINGTAIL_MARK_SITE_(s, level, name, call, format, ...)                    \
  do {                                                                            \
    enum { s##_count = RINGTAIL_COUNT_(__VA_ARGS__), s##_total = s##_count * 8 }; \
    RINGTAIL_CHECK_SITE_(level, s##_count);                                       \
    RINGTAIL_DEFINE_SITE_(s##_site)                                               \
    RINGTAIL_CHECK_FORMAT_ call;                                                  \
    if (RINGTAIL_IS_ARMED_(s##_site)) {                                           \
      RINGTAIL_EACH_(RINGTAIL_ARGUMENT_TYPES_PASS_, s, , __VA_ARGS__)             \
      uint64_t s##_words[RINGTAIL_WORDS_(s##_total)];                             \
      RINGTAIL_DECLARE_KEEPING_(                                                  \
          s, RINGTAIL_EACH_(RINGTAIL_ARGUMENT_POINTERS_PASS_, s, , __VA_ARGS__),  \
          RINGTAIL_EACH_(RINGTAIL_ARGUMENT_WRITERS_PASS_, s, , __VA_ARGS__));     \
      RINGTAIL_DEFINE_EVENT_(s, level, name, s##_count, NULL, format);            \
      ringtail_detail_begin(s##_words, s##_total);                                \
      RINGTAIL_IF_KEEPING_(s, ringtail_detail_begin_keeping);                     \
      RINGTAIL_EACH_(RINGTAIL_ARGUMENT_STAGE_PASS_, s, , __VA_ARGS__)             \
      ringtail_detail_emit(&s##_site, s##_words, s##_total);                      \
      RINGTAIL_IF_KEEPING_(s, ringtail_detail_end_keeping);                       \
    }                                                                             \
  } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
