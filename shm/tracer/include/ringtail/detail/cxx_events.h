/* Call sites in C++.
 *
 * A site declares a local class, its tag, and keeps its variables in templates keyed by that tag.
 * Unlike the static variables of an inline function these can be hidden, so that each module has
 * its own and knows their addresses at link time. What the macros name has "ringtail" in its name,
 * since the program's own macros are in force where they are used. */
#ifndef RINGTAIL_DETAIL_CXX_EVENTS_H
#define RINGTAIL_DETAIL_CXX_EVENTS_H

#include <ringtail/detail/cxx_format.h>
#include <ringtail/detail/cxx_keeping.h>
#include <ringtail/detail/module.h>

extern "C++" {
namespace ringtail_detail {

/// What a tag's `ringtail_spelling()` returns.
template <size_t Count>
struct RingtailSpelling {
  const char* name;
  uint8_t level;
  const char* format;
  const char* field_names[Count + 1];
  const ringtail_label* labels[Count + 1];
};

template <size_t Count>
struct FieldTable {
  ringtail_field fields[Count + (Count == 0)] RINGTAIL_ALIGNED_;
};

template <class... Fields, size_t Count>
constexpr FieldTable<sizeof...(Fields)> describe_fields(
    [[maybe_unused]] const RingtailSpelling<Count>& spelling) {
  FieldTable<sizeof...(Fields)> table{};
  [[maybe_unused]] size_t i = 0;
  ((table.fields[i] = Fields::describe(spelling.field_names[i], spelling.labels[i]), ++i), ...);
  return table;
}

template <class Tag>
struct RINGTAIL_HIDDEN_ RingtailSite {
  static inline ringtail_site ringtail_word{};
};

template <class Tag, size_t Count, class... Fields>
struct RINGTAIL_HIDDEN_ Event {
  static constexpr auto table = describe_fields<Fields...>(Tag::ringtail_spelling());
  // `used` keeps GCC from moving it into a function's COMDAT group, which the linker may discard.
  __attribute__((__used__)) static constexpr ringtail_event event = {
      sizeof(ringtail_event),
      Tag::ringtail_spelling().level,
      Count,
      &RingtailSite<Tag>::ringtail_word,
      Tag::ringtail_spelling().name,
      Tag::ringtail_spelling().format == nullptr ? table.fields : nullptr,
      Tag::ringtail_spelling().format,
      nullptr};
};

template <class Span, class... Fields>
RINGTAIL_INLINE_ void emit_fields([[maybe_unused]] Span span, const ringtail_site* site,
                                  Fields... fields) {
  constexpr size_t kTotal = (Fields::kBytes + ... + 0);
  uint64_t words[RINGTAIL_WORDS_(kTotal)];
  [[maybe_unused]] size_t offset = 0;
  ringtail_detail_begin(words, kTotal);
  ((ringtail_detail_put(words, kTotal, offset, Fields::kWidth, fields.bits),
    Fields::kCounted
        ? ringtail_detail_put(words, kTotal, offset + sizeof(void*), sizeof(size_t), fields.count)
        : void(),
    offset += Fields::kBytes),
   ...);
  if constexpr (std::is_null_pointer_v<Span>) {
    ringtail_detail_emit(site, words, kTotal);
  } else {
    ringtail_detail_begin_span(span, site, words);
  }
}

/// A constructor, since arguments in braces are evaluated in order. Their temporaries outlive it.
template <class Tag>
struct RingtailEmit {
  /// `span` is the one that the event begins, or nullptr.
  template <class Span, class... Fields>
  RINGTAIL_INLINE_ explicit RingtailEmit(Span span, Fields... fields) {
    RINGTAIL_LIST_EVENT_((Event<Tag, sizeof...(Fields), Fields...>::event));
    ringtail_detail::emit_fields(span, &RingtailSite<Tag>::ringtail_word, fields...);
  }
};

/// One argument of a marker.
struct Argument {
  template <class T>
  RINGTAIL_INLINE_ Argument(T value) : bits(ringtail_detail::bits_of(value)) {
    static_assert(std::is_floating_point_v<T> ||
                      (std::is_scalar_v<T> && !std::is_member_pointer_v<T> && sizeof(T) <= 8),
                  RINGTAIL_BAD_ARGUMENT_);
  }
  RINGTAIL_INLINE_ Argument(const char*&& text) : bits(bits_of(text)), is_variable(false) {}
  RINGTAIL_INLINE_ Argument(char*&& text) : bits(bits_of(text)), is_variable(false) {}

  uint64_t bits;
  /// False for a string that a call may have given.
  bool is_variable = true;
};

struct RingtailLast {};

template <class Tag>
struct MarkerWords {
  static constexpr FormatFacts kFirst = read_format(Tag::ringtail_spelling().format, 0);
  RINGTAIL_INLINE_ MarkerWords() {}  // NOLINT(modernize-use-equals-default): leaves them unset
  uint64_t words[RINGTAIL_WORDS_(kFirst.arguments * 8)] RINGTAIL_ALIGNED_;
};

template <class Tag>
using RingtailMarkerRoom =
    RingtailRoom<(MarkerWords<Tag>::kFirst.is_text && MarkerWords<Tag>::kFirst.arguments > 1) ||
                 MarkerWords<Tag>::kFirst.text_follows>;

/// Takes a marker's arguments one by one, through the comma that stands between them. Each step
/// runs before the next argument is evaluated, and the preprocessor need not tell them apart.
template <class Tag, size_t Index>
struct Marker {
  static constexpr FormatFacts kFacts = read_format(Tag::ringtail_spelling().format, Index);

  RINGTAIL_INLINE_ Marker<Tag, Index + 1> operator,(Argument argument) const {
    if constexpr (kFacts.is_text && Index + 1 < kFacts.arguments) {
      if (RINGTAIL_MUST_KEEP_(!argument.is_variable, writes, kFacts.text_follows)) {
        const size_t limit =
            kFacts.follows_limit ? words[Index - kFacts.follows_limit] : kFacts.limit;
        argument.bits = ringtail_detail_keep(room->kept, argument.bits, limit, 0);
      }
    }
    if constexpr (Index < kFacts.arguments) {
      words[Index] = argument.bits;
    }
    return {words, room, writes};
  }

  RINGTAIL_INLINE_ void operator,(RingtailLast /*last*/) const {
    RINGTAIL_CHECK_SITE_(Tag::ringtail_spelling().level, Index);
    RINGTAIL_LIST_EVENT_((Event<Tag, Index>::event));
    ringtail_detail_emit(&RingtailSite<Tag>::ringtail_word, words, kFacts.arguments * 8);
  }

  uint64_t* words;
  RingtailMarkerRoom<Tag>* room;
  /// Some argument may write to memory.
  bool writes;
};

/// The first two are temporaries, which last until the marker is recorded.
template <class Tag>
RINGTAIL_INLINE_ Marker<Tag, 0> ringtail_marker(MarkerWords<Tag>&& staged,
                                                RingtailMarkerRoom<Tag>&& room, bool writes) {
  ringtail_detail_begin(staged.words, MarkerWords<Tag>::kFirst.arguments * 8);
  return {staged.words, &room, writes};
}

/// Has no side effect but those of its arguments.
template <class... T>
RINGTAIL_INLINE_ __attribute__((__const__)) int ringtail_ignore(T... /*values*/) noexcept {
  return 0;
}

struct RingtailDuration {
  static constexpr ringtail_field describe(const char* name, const ringtail_label* labels) {
    return {name, labels, 0, RINGTAIL_SHAPE_SCALAR, RINGTAIL_TYPE_UNSIGNED, sizeof(uint64_t), 0};
  }
};

template <class Tag>
RINGTAIL_INLINE_ const ringtail_site* ringtail_list_span_end() {
  RINGTAIL_LIST_EVENT_((Event<Tag, 1, RingtailDuration>::event));
  return &RingtailSite<Tag>::ringtail_word;
}

struct RingtailSpan : ringtail_span {
  RINGTAIL_INLINE_ RingtailSpan() { ringtail_detail_open_span(this); }
  RingtailSpan(const RingtailSpan&) = delete;
  RingtailSpan& operator=(const RingtailSpan&) = delete;
  RINGTAIL_INLINE_ ~RingtailSpan() { ringtail_detail_end_span(this); }
};

}  // namespace ringtail_detail
}

/* A tag is named by its event and line: __COUNTER__ would differ between the files that include
 * one inline function. */
#define RINGTAIL_TAG_(tag, suffix) RINGTAIL_JOIN_(tag##suffix, __LINE__)
#define RINGTAIL_DEFINE_TAG_(Tag, count, ...)                                         \
  struct Tag {                                                                        \
    static constexpr ::ringtail_detail::RingtailSpelling<count> ringtail_spelling() { \
      return {__VA_ARGS__};                                                           \
    }                                                                                 \
  }

#define RINGTAIL_LABELS_PASS_(c, i, e, field) RINGTAIL_WITH_FIELD_(RINGTAIL_LABELS_OF_, ~, field),
#define RINGTAIL_LABELS_OF_(c, kind, flags, labels, ...) labels

/* An event with at most one field has nothing to keep, and is spared the time to compile that. */
#define RINGTAIL_EMIT_(count) \
  RINGTAIL_SECOND_(RINGTAIL_JOIN_(RINGTAIL_EMIT_WITH_, count), RINGTAIL_EMIT_KEEPING_, ~)
#define RINGTAIL_EMIT_WITH_0 ~, RINGTAIL_EMIT_AT_ONCE_
#define RINGTAIL_EMIT_WITH_1 ~, RINGTAIL_EMIT_AT_ONCE_
#define RINGTAIL_EMIT_AT_ONCE_(Tag, span, ...) \
  ::ringtail_detail::RingtailEmit<Tag>{span,   \
                                       RINGTAIL_EACH_(RINGTAIL_STAGE_PASS_, ~, , __VA_ARGS__)};
#define RINGTAIL_EMIT_KEEPING_(Tag, span, ...) \
  RINGTAIL_DECLARE_KEEPING_(Tag, __VA_ARGS__)  \
  ::ringtail_detail::RingtailEmit<Tag>{span,   \
                                       RINGTAIL_EACH_(RINGTAIL_KEEP_PASS_, Tag, , __VA_ARGS__)};
#define RINGTAIL_STAGE_PASS_(c, i, e, field) RINGTAIL_WITH_FIELD_(RINGTAIL_STAGE_, ~, field)
#define RINGTAIL_KEEP_PASS_(s, i, e, field)                                                      \
  ::ringtail_detail::RingtailInOrder{                                                            \
      ::ringtail_detail::ringtail_kept<i>(RINGTAIL_JOIN_(s, _outline), RINGTAIL_JOIN_(s, _room), \
                                          RINGTAIL_WITH_FIELD_(RINGTAIL_STAGE_, ~, field))}      \
      .ringtail_staged,

#define RINGTAIL_SITE_(Tag, span, level, name, names, ...)                           \
  do {                                                                               \
    RINGTAIL_CHECK_SITE_(level, RINGTAIL_COUNT_(__VA_ARGS__));                       \
    RINGTAIL_DEFINE_TAG_(Tag, RINGTAIL_COUNT_(__VA_ARGS__), name, level, nullptr,    \
                         {RINGTAIL_OPEN_ names},                                     \
                         {RINGTAIL_EACH_(RINGTAIL_LABELS_PASS_, ~, , __VA_ARGS__)}); \
    if (RINGTAIL_IS_ARMED_(::ringtail_detail::RingtailSite<Tag>::ringtail_word)) {   \
      RINGTAIL_EMIT_(RINGTAIL_COUNT_(__VA_ARGS__))(Tag, span, __VA_ARGS__)           \
    }                                                                                \
  } while (false)

#define RINGTAIL_EVENT_(level, name, tag, names, event, ...) \
  RINGTAIL_SITE_(RINGTAIL_TAG_(tag, _), nullptr, level, name, names, __VA_ARGS__)

#define RINGTAIL_SPAN_(level, name, tag, names, event, ...)                                      \
  RINGTAIL_SPAN_SITES_(RINGTAIL_JOIN_(ringtail_span_, __COUNTER__), RINGTAIL_TAG_(tag, _begin_), \
                       RINGTAIL_TAG_(tag, _end_), level, name, names, __VA_ARGS__)
/* One declaration, so that it may stand wherever one may. */
#define RINGTAIL_SPAN_SITES_(span, Tag, EndTag, level, name, names, ...)                       \
  ::ringtail_detail::RingtailSpan span,                                                        \
      *const RINGTAIL_JOIN_(span, _begun) __attribute__((__unused__)) = __extension__({        \
        RINGTAIL_DEFINE_TAG_(EndTag, 1, name "_end", level, nullptr, {"duration_ns"}, {});     \
        RINGTAIL_SITE_(Tag,                                                                    \
                       ringtail_detail_with_end(                                               \
                           &span, &::ringtail_detail::RingtailSite<EndTag>::ringtail_word),    \
                       level, name "_begin", names, __VA_ARGS__);                              \
        ringtail_detail_time_span(&span, ::ringtail_detail::ringtail_list_span_end<EndTag>()); \
        &span;                                                                                 \
      })

#define RINGTAIL_MARK_(level, name, tag, ...)                                         \
  RINGTAIL_MARK_SITE_(RINGTAIL_TAG_(tag, _), level, name, (__VA_ARGS__), __VA_ARGS__, \
                      ::ringtail_detail::RingtailLast{})
#define RINGTAIL_MARK_SITE_(Tag, level, name, call, format, ...)                            \
  do {                                                                                      \
    RINGTAIL_DEFINE_TAG_(Tag, 0, name, level, format, {}, {});                              \
    RINGTAIL_CHECK_FORMAT_ call;                                                            \
    if (RINGTAIL_IS_ARMED_(::ringtail_detail::RingtailSite<Tag>::ringtail_word)) {          \
      int RINGTAIL_JOIN_(Tag, _never) = 0;                                                  \
      ::ringtail_detail::ringtail_marker<Tag>(                                              \
          {}, ::ringtail_detail::RingtailMarkerRoom<Tag>(),                                 \
          RINGTAIL_MAY_WRITE_(RINGTAIL_JOIN_(Tag, _never),                                  \
                              static_cast<void>(::ringtail_detail::ringtail_ignore call))), \
          __VA_ARGS__;                                                                      \
    }                                                                                       \
  } while (false)

#endif
