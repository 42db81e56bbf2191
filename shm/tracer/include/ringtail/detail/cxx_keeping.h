/* Copies a field's data before a later field's expression can change it, in C++. */
#ifndef RINGTAIL_DETAIL_CXX_KEEPING_H
#define RINGTAIL_DETAIL_CXX_KEEPING_H

#include <ringtail/detail/cxx_fields.h>

/* So that a function which is constexpr may hold a call site. */
#if __cpp_constexpr >= 201907L
#define RINGTAIL_LITERAL_ constexpr
#else
#define RINGTAIL_LITERAL_
#endif

extern "C++" {
namespace ringtail_detail {

/// What is known of some fields before any is evaluated, as for ringtail_detail_must_keep.
template <uint64_t Pointers>
struct Outline {
  uint64_t writers;
};

/// Only its type is used.
template <class Field>
RINGTAIL_INLINE_ Field* ringtail_type_of(Field /*field*/) {
  return nullptr;
}

template <int Countdown, class Field>
RINGTAIL_INLINE_ Outline<uint64_t{Field::kPoints} << Countdown> ringtail_outline(Field* /*type*/,
                                                                                 bool writes) {
  return {uint64_t{writes} << Countdown};
}

RINGTAIL_INLINE_ Outline<0> ringtail_no_field() { return {0}; }

template <uint64_t... Pointers>
RINGTAIL_INLINE_ Outline<(Pointers | ...)> ringtail_join(Outline<Pointers>... fields) {
  return {(fields.writers | ...)};
}

template <bool Needed>
struct RingtailRoom {
  template <class... Unused>
  RINGTAIL_INLINE_ constexpr explicit RingtailRoom(Unused... /*outline*/) {}
};

template <>
struct RingtailRoom<true> {
  template <class... Unused>
  RINGTAIL_INLINE_ RINGTAIL_LITERAL_ explicit RingtailRoom(Unused... /*outline*/) {
    kept[0] = kept[1] = 0;
  }
  RingtailRoom(const RingtailRoom&) = delete;
  RingtailRoom& operator=(const RingtailRoom&) = delete;
  RINGTAIL_INLINE_ RINGTAIL_LITERAL_ ~RingtailRoom() {
    if (kept[1] != 0) {
      ringtail_release_kept(kept[1]);
    }
  }

  uint64_t kept[RINGTAIL_KEPT_WORDS] RINGTAIL_ALIGNED_;
};

/// Only a pointer before the last field, whose countdown is 1, may need room.
template <uint64_t Pointers>
RingtailRoom(Outline<Pointers>) -> RingtailRoom<(Pointers > 2)>;

template <int Countdown, uint64_t Pointers, class Room, class Field>
RINGTAIL_INLINE_ Field ringtail_kept([[maybe_unused]] Outline<Pointers> outline,
                                     [[maybe_unused]] Room& room, Field field) {
  if constexpr (Field::kPoints && Countdown > 1) {
    if (ringtail_detail_must_keep(outline.writers, Pointers, Countdown)) {
      return field.kept_in(room.kept);
    }
  }
  return field;
}

}  // namespace ringtail_detail
}

/* Declares variables whose names begin with `s`. No expression is evaluated. */
#define RINGTAIL_DECLARE_KEEPING_(s, ...)                                                   \
  int RINGTAIL_JOIN_(s, _never) = 0;                                                        \
  const auto RINGTAIL_JOIN_(s, _outline) = ::ringtail_detail::ringtail_join(RINGTAIL_EACH_( \
      RINGTAIL_OUTLINE_PASS_, s, , __VA_ARGS__)::ringtail_detail::ringtail_no_field());     \
  ::ringtail_detail::RingtailRoom RINGTAIL_JOIN_(s, _room){RINGTAIL_JOIN_(s, _outline)};
#define RINGTAIL_OUTLINE_PASS_(s, i, e, field)                                       \
  ::ringtail_detail::RingtailInOrder{                                                \
      ::ringtail_detail::ringtail_outline<i>(                                        \
          true ? nullptr                                                             \
               : ::ringtail_detail::ringtail_type_of(                                \
                     RINGTAIL_WITH_FIELD_(RINGTAIL_STAGE_, ~, field)),               \
          RINGTAIL_WITH_FIELD_(RINGTAIL_WRITES_, RINGTAIL_JOIN_(s, _never), field))} \
      .ringtail_staged,
#define RINGTAIL_WRITES_(never, kind, flags, labels, wrapped, value, extra) \
  RINGTAIL_MAY_WRITE_(never, static_cast<void> value, static_cast<void> extra)

#endif
