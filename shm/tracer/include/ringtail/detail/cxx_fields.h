/* Works out a field's description from its expression, in C++. Strings and ranges are known by
 * their members, so no header of theirs is needed. */
#ifndef RINGTAIL_DETAIL_CXX_FIELDS_H
#define RINGTAIL_DETAIL_CXX_FIELDS_H

#include <ringtail/detail/preprocessor.h>
#include <ringtail/detail/staging.h>

#if __cplusplus < 201703L
#error "<ringtail/ringtail.h> needs C++17 or later"
#endif

extern "C++" {
#include <type_traits>

// NOLINTBEGIN(bugprone-sizeof-expression): a field may be a pointer
namespace ringtail_detail {

/// An evaluated field. All that is constant about it is in its type.
template <int Shape, int Type, size_t Size, int Flags, size_t Length>
struct Staged {
  static constexpr bool kCounted =
      Shape == RINGTAIL_SHAPE_SIZED_STRING || Shape == RINGTAIL_SHAPE_SEQUENCE;
  static constexpr size_t kWidth = Shape == RINGTAIL_SHAPE_SCALAR ? Size : sizeof(void*);
  static constexpr size_t kBytes = kWidth + (kCounted ? sizeof(size_t) : 0);

  static constexpr bool kPoints = Shape != RINGTAIL_SHAPE_SCALAR;

  static constexpr ringtail_field describe(const char* name, const ringtail_label* labels) {
    return {name, labels, Length, Shape, Type, Size, Flags};
  }

  template <class Count>
  RINGTAIL_INLINE_ Staged ringtail_counted(Count elements) const {
    return {bits, static_cast<size_t>(elements)};
  }

  RINGTAIL_INLINE_ Staged kept_in(uint64_t* kept) const {
    constexpr bool kText = Shape == RINGTAIL_SHAPE_STRING || Shape == RINGTAIL_SHAPE_SIZED_STRING;
    return {ringtail_detail_keep(kept, bits,
                                 kCounted ? count
                                 : kText  ? SIZE_MAX
                                          : Length,
                                 kText ? 0 : Size),
            count};
  }

  uint64_t bits;
  size_t count;
};

template <class T, bool = std::is_enum_v<T>>
struct Underlying {
  using Type = T;
};
template <class T>
struct Underlying<T, true> {
  using Type = std::underlying_type_t<T>;
};

/// Checks and describes a field whose scalar or elements have the type `Element`.
template <class Element, int Shape, int Flags, size_t Length = 0>
struct Describe {
  using T = typename Underlying<std::remove_cv_t<Element>>::Type;
  static constexpr bool kScalar = Shape == RINGTAIL_SHAPE_SCALAR;
  static constexpr bool kBool = std::is_same_v<T, bool>;
  static constexpr bool kWhole = std::is_integral_v<T> && !kBool;
  static constexpr bool kFloat = std::is_floating_point_v<T>;
  static constexpr bool kPointer = std::is_pointer_v<T> || std::is_null_pointer_v<T>;
  static constexpr size_t kSize = kFloat && kScalar && sizeof(T) != 4 ? 8 : sizeof(T);
  static constexpr bool kSupported =
      kSize <= 8 && (kBool || kWhole || kPointer || (kFloat && kSize >= 4));

  static_assert(kSupported, RINGTAIL_BAD_TYPE_);
  static_assert((Flags & RINGTAIL_FLAG_HEX) == 0 ||
                    ((kWhole || kPointer) && Shape != RINGTAIL_SHAPE_SIZED_STRING),
                RINGTAIL_BAD_HEX_);
  static_assert((Flags & RINGTAIL_LABELLED_) == 0 || (kWhole && kScalar), RINGTAIL_BAD_ENUM_);
  static_assert(Shape != RINGTAIL_SHAPE_ARRAY || (Length > 0 && Length <= 1 << 28),
                RINGTAIL_BAD_LENGTH_);

  static constexpr int kType = kFloat                ? RINGTAIL_TYPE_FLOAT
                               : kBool               ? RINGTAIL_TYPE_BOOL
                               : std::is_signed_v<T> ? RINGTAIL_TYPE_SIGNED
                                                     : RINGTAIL_TYPE_UNSIGNED;
  using Field = Staged<Shape, kType, kSupported ? kSize : 1,
                       (Flags & 0xff) | (kPointer ? RINGTAIL_FLAG_HEX : 0), Length>;
};

template <class Element, int Shape, int Flags, size_t Length = 0>
using FieldOf = typename Describe<Element, Shape, Flags, Length>::Field;

/// Whether a run of `T` is text. RINGTAIL_HEX asks for the numbers instead.
template <class T, int Flags>
inline constexpr bool kIsText = (Flags & RINGTAIL_FLAG_HEX) == 0 &&
                                (std::is_same_v<const T, const char> ||
                                 std::is_same_v<const T, const std::decay_t<decltype(*u8"")>>);

template <class T>
RINGTAIL_INLINE_ uint64_t bits_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return ringtail_detail_double_bits(static_cast<double>(value));
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<uintptr_t>(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
  } else {
    return 0;
  }
}

template <int Flags, size_t Length, class T>
RINGTAIL_INLINE_ FieldOf<T, RINGTAIL_SHAPE_ARRAY, Flags, Length> ringtail_stage_array(T* elements) {
  return {reinterpret_cast<uintptr_t>(elements), 0};
}

template <int Flags, class T>
RINGTAIL_INLINE_ FieldOf<T, RINGTAIL_SHAPE_SEQUENCE, Flags> ringtail_stage_sequence(T* elements) {
  return {reinterpret_cast<uintptr_t>(elements), 0};
}

template <int Flags, int Shape = RINGTAIL_SHAPE_SIZED_STRING>
RINGTAIL_INLINE_ FieldOf<unsigned char, Shape, Flags> ringtail_stage_text(const void* text) {
  return {reinterpret_cast<uintptr_t>(text), 0};
}

template <int Flags, size_t Length, class T>
RINGTAIL_INLINE_ auto stage_fixed(T* elements) {
  if constexpr (kIsText<T, Flags>) {
    return ringtail_stage_text<Flags>(elements).ringtail_counted(Length);
  } else {
    return ringtail_stage_array<Flags, Length>(elements);
  }
}

template <class T, class = void>
inline constexpr bool kIsRange = false;
template <class T>
inline constexpr bool kIsRange<T, std::void_t<decltype(*std::declval<const T&>().data()),
                                              decltype(std::declval<const T&>().size())>> = true;

template <class T, class = void>
inline constexpr bool kHasTraits = false;
template <class T>
inline constexpr bool kHasTraits<T, std::void_t<typename T::traits_type>> = true;

template <class T, class = void>
inline constexpr bool kHasCString = false;
template <class T>
inline constexpr bool kHasCString<T, std::void_t<decltype(std::declval<const T&>().c_str())>> =
    true;

/// The constant length of a span, or of a class that holds nothing but an array; otherwise 0.
template <class T, class = void>
inline constexpr size_t kExtent = 0;
template <class T>
inline constexpr size_t kExtent<T, std::enable_if_t<T::extent != ~size_t{0}>> = T::extent;
template <class T>
inline constexpr size_t kInlineLength = 0;
template <template <class, size_t> class Array, class T, size_t Length>
inline constexpr size_t kInlineLength<Array<T, Length>> =
    std::is_aggregate_v<Array<T, Length>> && sizeof(Array<T, Length>) == Length * sizeof(T) ? Length
                                                                                            : 0;

/// Inside a template, GCC gives a bit-field in parentheses a type that no standard trait knows.
template <class T>
constexpr bool is_bit_field_type() {
  if constexpr (std::is_scalar_v<T> || !std::is_convertible_v<T, int> || sizeof(T) > 8) {
    return false;
  } else {
    return __builtin_classify_type(T{}) == 1;
  }
}

// The second parameter of `ringtail_stage` makes arrays and classes prefer their overloads to this
// one, which takes a copy so that bit-fields and packed members need no reference.
template <int Flags, class T>
RINGTAIL_INLINE_ auto ringtail_stage(T value, long /*fallback*/) {
  if constexpr (is_bit_field_type<T>()) {
    using Unsigned = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    using Whole =
        std::conditional_t<(static_cast<T>(-1) < 1), std::make_signed_t<Unsigned>, Unsigned>;
    return FieldOf<Whole, RINGTAIL_SHAPE_SCALAR, Flags>{static_cast<uint64_t>(value), 0};
  } else if constexpr (std::is_pointer_v<T> && kIsText<std::remove_pointer_t<T>, Flags>) {
    return ringtail_stage_text<Flags, RINGTAIL_SHAPE_STRING>(value);
  } else if constexpr (std::is_floating_point_v<T> && sizeof(T) == 4) {
    return FieldOf<T, RINGTAIL_SHAPE_SCALAR, Flags>{ringtail_detail_float_bits(value), 0};
  } else {
    return FieldOf<T, RINGTAIL_SHAPE_SCALAR, Flags>{ringtail_detail::bits_of(value), 0};
  }
}

template <int Flags, class T, size_t Length>
RINGTAIL_INLINE_ auto ringtail_stage(const T (&array)[Length], int /*preferred*/) {
  return ringtail_detail::stage_fixed<Flags, Length>(&array[0]);
}

template <int Flags, class T, std::enable_if_t<std::is_class_v<T>, int> = 0>
RINGTAIL_INLINE_ auto ringtail_stage(const T& object, int /*preferred*/) {
  if constexpr (kIsRange<T>) {
    using Element = std::remove_reference_t<decltype(*object.data())>;
    constexpr size_t kLength = kExtent<T> + kInlineLength<T>;
    if constexpr (kIsText<Element, Flags> && (kHasCString<T> || kHasTraits<T>)) {
      // An empty view may hold a null pointer, which would read as "(null)".
      const void* text = object.data();
      return ringtail_stage_text<Flags>(kHasCString<T> || text != nullptr ? text : "")
          .ringtail_counted(object.size());
    } else if constexpr (kInlineLength<T> != 0) {
      return ringtail_detail::stage_fixed<Flags, kLength>(object.data());
    } else if constexpr (kLength != 0) {
      return ringtail_detail::ringtail_stage_array<Flags, kLength>(object.data());
    } else {
      return ringtail_detail::ringtail_stage_sequence<Flags>(object.data())
          .ringtail_counted(object.size());
    }
  } else if constexpr (kHasCString<T>) {
    return ringtail_detail::ringtail_stage<Flags>(object.c_str(), 0);
  } else {
    return FieldOf<T, RINGTAIL_SHAPE_SCALAR, Flags>{};
  }
}

/// GCC takes a constructor's arguments for unsequenced even in braces, and would warn of two fields
/// that change one variable. It does not look inside an aggregate.
template <class Field>
struct RingtailInOrder {
  Field ringtail_staged;
};
template <class Field>
RingtailInOrder(Field) -> RingtailInOrder<Field>;

}  // namespace ringtail_detail
// NOLINTEND(bugprone-sizeof-expression)
}

/* Evaluates a field. In `f(pointer).ringtail_counted(count)`, the pointer is evaluated first. */
#define RINGTAIL_STAGE_(c, kind, flags, labels, wrapped, value, extra) \
  ::ringtail_detail::kind##_STAGE_(flags, value, extra)
#define RINGTAIL_KIND_PLAIN_STAGE_(flags, value, extra) ringtail_stage<flags>(value, 0)
#define RINGTAIL_KIND_ARRAY_STAGE_(flags, value, extra) ringtail_stage_array<flags, extra>(value)
#define RINGTAIL_KIND_SEQUENCE_STAGE_(flags, value, extra) \
  ringtail_stage_sequence<flags>(value).ringtail_counted(extra)
#define RINGTAIL_KIND_TEXT_STAGE_(flags, value, extra) \
  ringtail_stage_text<flags>(value).ringtail_counted(extra)

#endif
