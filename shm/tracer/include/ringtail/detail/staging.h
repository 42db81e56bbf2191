/* Lays out a call site's values as abi.h describes, and hands them to libringtail. Sizes and
 * offsets are constants wherever these functions are inlined. */
#ifndef RINGTAIL_DETAIL_STAGING_H
#define RINGTAIL_DETAIL_STAGING_H

#include <ringtail/detail/language.h>

#define RINGTAIL_IS_ARMED_(site) \
  __builtin_expect(ringtail_detail_armed(&(site)) != RINGTAIL_NULL_, 0)

RINGTAIL_INLINE_ const void* ringtail_detail_armed(const struct ringtail_site* site) {
  return __atomic_load_n(&site->armed, __ATOMIC_RELAXED);
}

/* Whether an expression may write to memory; it is not evaluated. The compiler gives up at once on
 * what has a side effect, and otherwise finds 0 whichever way the condition goes. `never` is a
 * variable that holds 0, since Clang would compute an expression that has none. */
#define RINGTAIL_MAY_WRITE_(never, ...) (!__builtin_constant_p((never) ? (__VA_ARGS__, 0) : 0))

/* Whether a string or array is copied before the later fields are evaluated: one of them may write
 * to memory, and either a call has given this one or another string or array follows. */
#define RINGTAIL_MUST_KEEP_(writes, later_write, later_point) \
  ((later_write) && ((writes) || (later_point)))

/* The same from masks that have a bit for each field, at its countdown. */
RINGTAIL_INLINE_ int ringtail_detail_must_keep(uint64_t writers, uint64_t pointers, int countdown) {
  const uint64_t own = UINT64_C(1) << countdown;
  return RINGTAIL_MUST_KEEP_((writers & own) != 0, (writers & (own - 1)) != 0,
                             (pointers & (own - 1)) != 0);
}

RINGTAIL_INLINE_ void ringtail_detail_begin_keeping(uint64_t* kept) {
  kept[0] = 0;
  kept[1] = 0;
}

RINGTAIL_INLINE_ uint64_t ringtail_detail_keep(uint64_t* kept, uint64_t address, size_t count,
                                               size_t size) {
  return (uintptr_t)ringtail_keep(kept, (const void*)(uintptr_t)address, count, size);
}

RINGTAIL_INLINE_ void ringtail_detail_end_keeping(uint64_t* kept) {
  if (kept[1] != 0) {
    ringtail_release_kept(kept[1]);
  }
}

/* The length of the array of words in which `total` bytes are staged. */
#define RINGTAIL_WORDS_(total) ((total) <= 16 ? 2 : ((total) + 7) / 8)

RINGTAIL_INLINE_ uint64_t ringtail_detail_integer_bits(uint64_t value) { return value; }

RINGTAIL_INLINE_ uint64_t ringtail_detail_float_bits(float value) {
  uint32_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

RINGTAIL_INLINE_ uint64_t ringtail_detail_double_bits(double value) {
  uint64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

RINGTAIL_INLINE_ void ringtail_detail_begin(uint64_t* words, size_t total) {
  if (total <= 16) {
    words[0] = 0;
    words[1] = 0;
  }
}

/* Stages the low `size` bytes of `bits` at `offset`. */
RINGTAIL_INLINE_ void ringtail_detail_put(uint64_t* words, size_t total, size_t offset, size_t size,
                                          uint64_t bits) {
  const int little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
  void* const start = words;
#ifdef __OPTIMIZE__
  /* Shifts keep two words in registers. Reading narrow stores back as words would stall. */
  if (little_endian && total <= 16) {
    if (size < 8) {
      bits &= (UINT64_C(1) << size * 8) - 1;
    }
    words[offset / 8] |= bits << offset % 8 * 8;
    if (offset % 8 + size > 8) {
      words[1] |= bits >> (64 - offset % 8 * 8);
    }
    return;
  }
#endif
  (void)total;
  __builtin_memcpy(RINGTAIL_CAST_(char*, start) + offset,
                   ringtail_detail_bytes(&bits) + (little_endian ? 0 : 8 - size), size);
}

RINGTAIL_INLINE_ void ringtail_detail_emit(const struct ringtail_site* site, const uint64_t* words,
                                           size_t total) {
#ifdef RINGTAIL_IP_OF_CALLER
  if (total <= 16) {
    ringtail_emit_words_from(site, words[0], words[1], __builtin_return_address(0));
  } else {
    ringtail_emit_from(site, words, __builtin_return_address(0));
  }
#else
  if (total <= 16) {
    ringtail_emit_words(site, words[0], words[1]);
  } else {
    ringtail_emit(site, words);
  }
  /* Rules out a tail call, which would give the `ip` context of the caller's caller. */
  __asm__ __volatile__("");
#endif
}

RINGTAIL_INLINE_ void ringtail_detail_open_span(struct ringtail_span* span) { span->began = 0; }

RINGTAIL_INLINE_ struct ringtail_span* ringtail_detail_with_end(struct ringtail_span* span,
                                                                const struct ringtail_site* end) {
  span->end = end;
  return span;
}

RINGTAIL_INLINE_ void ringtail_detail_begin_span(struct ringtail_span* span,
                                                 const struct ringtail_site* site,
                                                 const uint64_t* words) {
  ringtail_begin_span(site, words, span);
  __asm__ __volatile__("");
}

/* After the beginning's call site: the end may be enabled though the beginning is not. */
RINGTAIL_INLINE_ struct ringtail_span* ringtail_detail_time_span(struct ringtail_span* span,
                                                                 const struct ringtail_site* end) {
  if (RINGTAIL_IS_ARMED_(*end) && span->began == 0) {
    ringtail_begin_span(RINGTAIL_NULL_, RINGTAIL_NULL_, ringtail_detail_with_end(span, end));
  }
  return span;
}

RINGTAIL_INLINE_ void ringtail_detail_end_span(const struct ringtail_span* span) {
  if (__builtin_expect(span->began != 0, 0)) {
    ringtail_end_span(span);
    __asm__ __volatile__("");
  }
}

#endif
