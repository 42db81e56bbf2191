/* What is spelt differently from one language, compiler or processor to another. */
#ifndef RINGTAIL_DETAIL_LANGUAGE_H
#define RINGTAIL_DETAIL_LANGUAGE_H

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */

#include <ringtail/abi.h>

#if !defined(__GNUC__) || (defined(__cplusplus) && __cplusplus < 201103L)
#error "Ringtail needs GCC or Clang, and C11 or C++17"
#endif

#define RINGTAIL_HIDDEN_ __attribute__((__visibility__("hidden")))
#define RINGTAIL_ALWAYS_INLINE_ \
  __attribute__((__always_inline__, __artificial__, __no_instrument_function__))

#ifdef __cplusplus
#define RINGTAIL_INLINE_ RINGTAIL_ALWAYS_INLINE_ inline
#define RINGTAIL_CONSTANT_ constexpr
#define RINGTAIL_NULL_ nullptr
#define RINGTAIL_ASSERT_ static_assert
#define RINGTAIL_CAST_(type, value) static_cast<type>(value)
#define RINGTAIL_FIELD_NAME_(index, text) text,
#define RINGTAIL_AS_ID_(...) uint64_t((__VA_ARGS__))
#else
/* Not static, which a function that is `inline` alone may not call. */
#define RINGTAIL_INLINE_ RINGTAIL_ALWAYS_INLINE_ __attribute__((__gnu_inline__)) extern __inline__
#define RINGTAIL_CONSTANT_ const
#define RINGTAIL_NULL_ NULL
#define RINGTAIL_ASSERT_ __extension__ _Static_assert
#define RINGTAIL_CAST_(type, value) ((type)(value))
#define RINGTAIL_FIELD_NAME_(index, text) [index].ringtail_name = text,
#define RINGTAIL_AS_ID_(...) ((uint64_t)(__VA_ARGS__))
#endif

/* How to hand the assembler a symbol in position-independent code. */
#if defined(__aarch64__) || defined(__riscv)
#define RINGTAIL_SYMBOL_CONSTRAINT_ "S"
#define RINGTAIL_SYMBOL_OPERAND_ "%0"
#elif (defined(__i386__) || defined(__x86_64__)) && !defined(__clang__)
#define RINGTAIL_SYMBOL_CONSTRAINT_ "X"
#define RINGTAIL_SYMBOL_OPERAND_ "%p0"
#elif defined(__i386__) && __clang_major__ >= 19
#define RINGTAIL_SYMBOL_CONSTRAINT_ "Ws"
#define RINGTAIL_SYMBOL_OPERAND_ "%p0"
#else
#define RINGTAIL_SYMBOL_CONSTRAINT_ "i"
#define RINGTAIL_SYMBOL_OPERAND_ "%c0"
#endif

RINGTAIL_INLINE_ const unsigned char* ringtail_detail_bytes(const void* pointer) {
  return RINGTAIL_CAST_(const unsigned char*, pointer);
}

RINGTAIL_INLINE_ __attribute__((__format__(__printf__, 1, 2))) void ringtail_detail_check_format(
    const char* format, ...) {
  (void)format;
}

/* The space keeps an empty format from a warning, and admits only a literal. It comes last, since
 * GCC says nothing of a format that begins in a system header. */
#define RINGTAIL_CHECK_FORMAT_(format, ...)                    \
  do {                                                         \
    if (0) {                                                   \
      ringtail_detail_check_format(format " ", ##__VA_ARGS__); \
    }                                                          \
  } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
