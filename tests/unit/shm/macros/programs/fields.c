// Every kind of field that C and C++ share. It is compiled as both.

#include <errno.h>
#include <inttypes.h>
#include <ringtail/ringtail.h>
#include <stdbool.h>
#include <string.h>

#define max(a, b) ((a) > (b) ? (a) : (b))
#define provider_macro 1
#define event_macro 2

enum color { red, green = 5 };
RINGTAIL_LABELS(colors, RINGTAIL_LABEL("red", red), RINGTAIL_LABEL("green", green));

struct __attribute__((packed)) packed {
  char tag;
  uint64_t wide;
  const char* text;
  int16_t pair[2];
};

struct bits {
  unsigned low : 3;
  int sign : 5;
  bool flag : 1;
  int max;
};

struct name {
  char text[8];
};

struct opaque;

__attribute__((noinline)) static struct name make_name(const char* text) {
  struct name result;
  strcpy(result.text, text);
  return result;
}

static void scalars(void) {
  const struct packed packed = {'p', UINT64_MAX - 1, "inside", {-1, 2}};
  struct bits bits = {7, -16, true, 3};
  volatile int changing = 4;
  const enum color color = green;
  const bool yes = true;

  RINGTAIL_EVENT(t, none);
  //> t:none (13): { }
  RINGTAIL_EVENT_AT(RINGTAIL_EMERG, t, level, (n, 1));
  //> t:level (0): { n = 1 }
  RINGTAIL_EVENT(t, signs, (a, (int8_t)-128), (b, (int16_t)-32768), (c, INT32_MIN), (d, INT64_MIN));
  //> t:signs (13): { a = -128, b = -32768, c = -2147483648, d = -9223372036854775808 }
  RINGTAIL_EVENT(t, tops, (d, UINT64_MAX), (c, UINT32_MAX), (b, (uint16_t)65535),
                 (a, (uint8_t)255));
  //> t:tops (13): { d = 18446744073709551615, c = 4294967295, b = 65535, a = 255 }
  RINGTAIL_EVENT(t, floats, (f, 1.5F), (d, -2.25));
  //> t:floats (13): { f = 1.5, d = -2.25 }
  RINGTAIL_EVENT(t, wide, (l, 1e100L), (d, 0.5), (f, -0.25F), (yes, yes));
  //> t:wide (13): { l = 1e+100, d = 0.5, f = -0.25, yes = 1 }
  RINGTAIL_EVENT(t, pointers, (v, (void*)0xabc), (o, (struct opaque*)16), (f, (void (*)(void))32),
                 (u, (const unsigned char*)48));
  //> t:pointers (13): { v = 0xABC, o = 0x10, f = 0x20, u = 0x30 }
  RINGTAIL_EVENT(t, bits, (low, bits.low), (sign, bits.sign), (flag, bits.flag), (max, bits.max));
  //> t:bits (13): { low = 7, sign = -16, flag = 1, max = 3 }
  RINGTAIL_EVENT(t, packed, (wide, packed.wide), (text, packed.text), (pair, packed.pair));
  //> t:packed (13): { wide = 18446744073709551614, text = "inside", pair = [ [0] = -1, [1] = 2 ] }
  RINGTAIL_EVENT(t, others, (changing, changing), (color, color),
                 (hex, RINGTAIL_HEX(bits.low + 8U)));
  //> t:others (13): { changing = 4, color = 5, hex = 0xF }
  errno = 9;
  RINGTAIL_EVENT(provider_macro, event_macro, (errno, errno), (linux, 1), (unix, event_macro));
  //> provider_macro:event_macro (13): { errno = 9, linux = 1, unix = 2 }
  RINGTAIL_EVENT(t, most, (f0, 0), (f1, 1), (f2, 2), (f3, 3), (f4, 4), (f5, 5), (f6, 6), (f7, 7),
                 (f8, 8), (f9, 9), (f10, 10), (f11, 11), (f12, 12), (f13, 13), (f14, 14), (f15, 15),
                 (f16, 16), (f17, 17), (f18, 18), (f19, 19), (f20, 20), (f21, 21), (f22, 22),
                 (f23, 23), (f24, 24), (f25, 25), (f26, 26), (f27, 27), (f28, 28), (f29, 29),
                 (f30, 30), (f31, 31));
  //> t:most (13): { f0 = 0, f1 = 1, f2 = 2, f3 = 3, f4 = 4, f5 = 5, f6 = 6, f7 = 7, f8 = 8,
  //+ f9 = 9, f10 = 10, f11 = 11, f12 = 12, f13 = 13, f14 = 14, f15 = 15, f16 = 16, f17 = 17,
  //+ f18 = 18, f19 = 19, f20 = 20, f21 = 21, f22 = 22, f23 = 23, f24 = 24, f25 = 25, f26 =
  //+ 26, f27 = 27, f28 = 28, f29 = 29, f30 = 30, f31 = 31 }
}

static void labels(void) {
  RINGTAIL_LABELS(signs, RINGTAIL_RANGE("below", -9, -1), RINGTAIL_RANGE("above", 1, 9));
  const enum color color = green;
  RINGTAIL_EVENT(t, color, (c, RINGTAIL_ENUM(colors, color)));
  //> t:color (13): { c = ( "green" : container = 5 ) }
  RINGTAIL_EVENT(t, sign, (a, RINGTAIL_ENUM(signs, -3)), (b, RINGTAIL_ENUM(signs, 0)));
  //> t:sign (13): { a = ( "below" : container = -3 ), b = ( <unknown> : container = 0 ) }
}

static void strings(void) {
  struct {
    char full[3];
    char after[4];
  } texts = {{'a', 'b', 'c'}, "xy"};
  char* const pointer = texts.after;
  const char* const null = NULL;
  RINGTAIL_EVENT(t, strings, (literal, "one"), (pointer, pointer), (null, null));
  //> t:strings (13): { literal = "one", pointer = "xy", null = "(null)" }
  RINGTAIL_EVENT(t, unterminated, (full, texts.full));
  //> t:unterminated (13): { full = "abc" }
  RINGTAIL_EVENT(t, text, (cut, RINGTAIL_TEXT(pointer, 1)), (whole, RINGTAIL_TEXT(pointer, 4)));
  //> t:text (13): { cut = "x", whole = "xy" }
  RINGTAIL_EVENT(t, temporaries, (a, make_name("first").text), (b, make_name("second").text));
  //> t:temporaries (13): { a = "first", b = "second" }
  RINGTAIL_EVENT(t, hex_text, (array, RINGTAIL_HEX(texts.full)), (address, RINGTAIL_HEX(null)));
  //> t:hex_text (13): { array = [ [0] = 0x61, [1] = 0x62, [2] = 0x63 ], address = 0x0 }
}

static void arrays(void) {
  int numbers[] = {-1, 2, 3};
  const float floats[] = {0.5F, 2};
  const unsigned char bytes[] = {0, 255};
  void* pointers[] = {(void*)1};
  const int two = 2;
  RINGTAIL_EVENT(t, arrays, (n, numbers), (f, floats));
  //> t:arrays (13): { n = [ [0] = -1, [1] = 2, [2] = 3 ], f = [ [0] = 0.5, [1] = 2 ] }
  RINGTAIL_EVENT(t, arrays, (b, bytes), (h, RINGTAIL_HEX(bytes)), (p, pointers));
  //> t:arrays (13): { b = [ [0] = 0, [1] = 255 ], h = [ [0] = 0x0, [1] = 0xFF ],
  //+ p = [ [0] = 0x1 ] }
  RINGTAIL_EVENT(t, part, (a, RINGTAIL_ARRAY(numbers + 1, 2)),
                 (h, RINGTAIL_HEX(RINGTAIL_ARRAY(bytes + 1, 1))));
  //> t:part (13): { a = [ [0] = 2, [1] = 3 ], h = [ [0] = 0xFF ] }
  RINGTAIL_EVENT(t, sequence, (s, RINGTAIL_SEQUENCE(numbers, two)));
  //> t:sequence (13): { _s_length = 2, s = [ [0] = -1, [1] = 2 ] }
  RINGTAIL_EVENT(t, empty, (s, RINGTAIL_SEQUENCE(floats, 0)), (after, 1));
  //> t:empty (13): { _s_length = 0, s = [ ], after = 1 }
  RINGTAIL_EVENT(t, bytes, (b, RINGTAIL_BYTES(numbers, two)));
  //> t:bytes (13): { _b_length = 2, b = [ [0] = 0xFF, [1] = 0xFF ] }
}

static int evaluation(void) {
  const int numbers[] = {10, 11, 12, 13, 14, 15};
  int n = 0;
  RINGTAIL_EVENT(t, order, (a, n), (b, ++n), (c, n++),
                 (d, RINGTAIL_SEQUENCE(numbers + n++, n++ - 2)));
  //> t:order (13): { a = 0, b = 1, c = 1, _d_length = 1, d = [ [0] = 12 ] }
  RINGTAIL_EVENT(t, outer, (n, __extension__({
                              int a = 1, b = 2;
                              RINGTAIL_EVENT(t, inner, (n, n++));
                              a + b;
                            })));
  //> t:inner (13): { n = 4 }
  //> t:outer (13): { n = 3 }
  return n;
}

static int spans(int early) {
  RINGTAIL_SPAN(t, outer, (early, early));
  RINGTAIL_SPAN_AT(RINGTAIL_INFO, t, inner);
  if (early) {
    return 1;
  }
  RINGTAIL_EVENT(t, late);
  return 0;
}

static void all_spans(void) {
  spans(1);
  //> t:outer_begin (13): { early = 1 }
  //> t:inner_begin (6): { }
  //> t:inner_end (6): { duration_ns = 1500 }
  //> t:outer_end (13): { duration_ns = 1500 }
  spans(0);
  //> t:outer_begin (13): { early = 0 }
  //> t:inner_begin (6): { }
  //> t:late (13): { }
  //> t:inner_end (6): { duration_ns = 1500 }
  //> t:outer_end (13): { duration_ns = 1500 }
}

static void requests(void) {
  const unsigned char small = 200;
  RINGTAIL_BEGIN(provider_macro, event_macro, 16, (small, small));
  //> provider_macro:event_macro_begin (13): { id = 0x10, small = 200 }
  {
    RINGTAIL_WORK_FOR(16);
    //> ringtail:work_for_begin (13): { id = 0x10 }
    RINGTAIL_COUNTER(provider_macro, event_macro, small);
    //> provider_macro:event_macro (13): { counter = 200 }
    RINGTAIL_COUNTER(t, load, 0.5);
    //> t:load (13): { counter = 0.5 }
  }
  //> ringtail:work_for_end (13): { duration_ns = 1500 }
  RINGTAIL_END(provider_macro, event_macro, (const char*)16);
  //> provider_macro:event_macro_end (13): { id = 0x10 }
  RINGTAIL_BEGIN_AT(RINGTAIL_INFO, t, job, -1);
  //> t:job_begin (6): { id = 0xFFFFFFFFFFFFFFFF }
  RINGTAIL_END_AT(RINGTAIL_INFO, t, job, -1L, (why, "done"));
  //> t:job_end (6): { id = 0xFFFFFFFFFFFFFFFF, why = "done" }
}

static void markers(void) {
  const struct bits bits = {7, -16, true, 3};
  RINGTAIL_MARK(t, plain, "");
  //> t:plain (13): { }
  RINGTAIL_MARK_AT(RINGTAIL_ERR, provider_macro, event_macro, "id %d", -5);
  //> provider_macro:event_macro (3): { id = -5 }
  RINGTAIL_MARK(t, two, "big %" PRIu64 " why %s", UINT64_MAX, make_name("late").text);
  //> t:two (13): { big = 18446744073709551615, why = "late" }
  RINGTAIL_MARK(t, mixed, "f %f sign %d at %p size %zu", 1.5F, bits.sign, (void*)0xff, sizeof(int));
  //> t:mixed (13): { f = 1.5, sign = -16, at = 0xFF, size = 4 }
  RINGTAIL_MARK(t, most_marked,
                "f0 %d f1 %d f2 %d f3 %d f4 %d f5 %d f6 %d f7 %d f8 %d f9 %d f10 %d f11 %d f12 %d "
                "f13 %d f14 %d f15 %d f16 %d f17 %d f18 %d f19 %d f20 %d f21 %d f22 %d f23 %d f24 "
                "%d f25 %d f26 %d f27 %d f28 %d f29 %d f30 %d f31 %d",
                0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                23, 24, 25, 26, 27, 28, 29, 30, 31);
  //> t:most_marked (13): { f0 = 0, f1 = 1, f2 = 2, f3 = 3, f4 = 4, f5 = 5, f6 = 6, f7 = 7, f8
  //+ = 8, f9 = 9, f10 = 10, f11 = 11, f12 = 12, f13 = 13, f14 = 14, f15 = 15, f16 = 16, f17 =
  //+ 17, f18 = 18, f19 = 19, f20 = 20, f21 = 21, f22 = 22, f23 = 23, f24 = 24, f25 = 25, f26
  //+ = 26, f27 = 27, f28 = 28, f29 = 29, f30 = 30, f31 = 31 }
}

// The status is the number of side effects: 5 when enabled, and none otherwise.
int main(void) {
  int effects;
  scalars();
  labels();
  strings();
  arrays();
  effects = evaluation();
  all_spans();
  requests();
  markers();
  return effects;
}
