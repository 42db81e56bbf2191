/* Runs the function that its argument names. */
#include <errno.h>
#include <pthread.h>
#include <ringtail/dynamic.h>
#include <ringtail/ringtail.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

enum { LEVEL = RINGTAIL_DEBUG_LINE, THREADS = 4, NAMES = 25 };

static const struct ringtail_field number_field = RINGTAIL_SIGNED_FIELD("n");

static const struct ringtail_definition* define_numbered(const char* name, int level) {
  return ringtail_define_event(name, level, &number_field, 1, NULL);
}

static int record_number(const struct ringtail_definition* definition, int64_t number) {
  const struct ringtail_value value = RINGTAIL_SIGNED_VALUE(number);
  return ringtail_record(definition, &value, 1);
}

/* The same event from a definition, whose description is then overwritten, and from a call site. */
static void types(void) {
  char name[] = "all:types";
  char label[] = "ok";
  const struct ringtail_label labels[] = {{label, 200, 200}, {NULL, 0, 0}};
  struct ringtail_field fields[] = {
      RINGTAIL_SIGNED_FIELD("i"),
      RINGTAIL_UNSIGNED_FIELD("u"),
      RINGTAIL_HEX_FIELD("x"),
      RINGTAIL_FLOAT_FIELD("d"),
      RINGTAIL_BOOL_FIELD("b"),
      RINGTAIL_STRING_FIELD("s"),
      RINGTAIL_STRING_FIELD("none"),
      RINGTAIL_BYTES_FIELD("raw"),
      {"f", .type = RINGTAIL_TYPE_FLOAT, .size = 4},
      {"status", labels, .size = 2},
      {"pair", .length = 2, .shape = RINGTAIL_SHAPE_ARRAY, .size = 2},
  };
  const struct ringtail_definition* all =
      ringtail_define_event(name, LEVEL, fields, COUNT(fields), NULL);
  CHECK(all == ringtail_define_event(name, LEVEL, fields, COUNT(fields), NULL));
  name[0] = label[0] = '?';
  memset(fields, 0, sizeof fields);
  /* So that the description is read again. */
  CHECK(define_numbered("all:other", LEVEL) != all);

  const short pair[] = {-3, 5};
  const struct ringtail_value values[] = {
      RINGTAIL_SIGNED_VALUE(INT64_MIN), RINGTAIL_UNSIGNED_VALUE(UINT64_MAX),
      RINGTAIL_UNSIGNED_VALUE(255),     RINGTAIL_FLOAT_VALUE(9.5),
      RINGTAIL_UNSIGNED_VALUE(256),     RINGTAIL_STRING_VALUE("tea"),
      RINGTAIL_STRING_VALUE(NULL),      RINGTAIL_ELEMENTS_VALUE("GE", 2),
      RINGTAIL_FLOAT_VALUE(0.25),       RINGTAIL_SIGNED_VALUE(200),
      RINGTAIL_ELEMENTS_VALUE(pair, 2),
  };
  CHECK(ringtail_record(all, values, COUNT(values)) == 0);
  RINGTAIL_LABELS(statuses, RINGTAIL_LABEL("ok", 200));
  RINGTAIL_EVENT(all, types, (i, INT64_MIN), (u, UINT64_MAX), (x, RINGTAIL_HEX(UINT64_C(255))),
                 (d, 9.5), (b, (_Bool)1), (s, "tea"), (none, (const char*)NULL),
                 (raw, RINGTAIL_BYTES("GE", 2)), (f, 0.25F),
                 (status, RINGTAIL_ENUM(statuses, (short)200)), (pair, pair));
}

static void* leave(void* span) {
  ringtail_leave(span);
  return NULL;
}

static void forms(void) {
  const struct ringtail_value values[] = {RINGTAIL_UNSIGNED_VALUE(42), RINGTAIL_SIGNED_VALUE(7)};
  const struct ringtail_definition* step =
      ringtail_define_span("job:step", LEVEL, &number_field, 1, NULL);
  struct ringtail_span first;
  struct ringtail_span second;
  struct ringtail_span work;
  ringtail_record(ringtail_define_begin("job:whole", LEVEL, &number_field, 1, NULL), values, 2);
  ringtail_enter(ringtail_define_work_for(NULL), values, 1, &work);
  ringtail_enter(step, &values[0], 1, &first);
  ringtail_enter(step, &values[1], 1, &second);
  pthread_t other;
  CHECK(pthread_create(&other, NULL, leave, &first) == 0 && pthread_join(other, NULL) == 0);
  ringtail_leave(&second);
  ringtail_leave(&work);
  ringtail_record(ringtail_define_end("job:whole", LEVEL, NULL, 0, NULL), values, 1);
  record_number(ringtail_define_counter("job:open", LEVEL, RINGTAIL_TYPE_SIGNED, NULL), -1);
}

static void levels(void) {
  for (int n = 0; n < 3; ++n) {
    record_number(define_numbered("job:severe", RINGTAIL_ERR), n);
    record_number(define_numbered("job:mild", RINGTAIL_INFO), n);
  }
  printf("%d\n", RINGTAIL_IS_ENABLED(define_numbered("job:mild", RINGTAIL_INFO)));
}

static void* define_many(void* barrier) {
  for (int n = 0; n < NAMES; ++n) {
    char name[32];
    snprintf(name, sizeof name, "race:%d", n);
    pthread_barrier_wait(barrier);
    record_number(define_numbered(name, LEVEL), n);
  }
  return NULL;
}

static void race(void) {
  pthread_barrier_t barrier;
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (int i = 0; i < THREADS; ++i) {
    CHECK(pthread_create(&threads[i], NULL, define_many, &barrier) == 0);
  }
  for (int i = 0; i < THREADS; ++i) {
    pthread_join(threads[i], NULL);
  }
  if (fork() == 0) {
    record_number(define_numbered("race:0", LEVEL), 0);
    record_number(define_numbered("race:child", LEVEL), 0);
    _exit(0);
  }
  wait(NULL);
}

static void show_refusal(const char* name, int level, const struct ringtail_field* fields,
                         size_t count) {
  struct ringtail_refusal refusal;
  CHECK(ringtail_define_begin(name, level, fields, count, &refusal) == NULL);
  CHECK(refusal.code == EINVAL);
  puts(refusal.message);
}

static void misuse(void) {
  static char long_name[251];
  struct ringtail_field fields[RINGTAIL_MAX_FIELDS] = {RINGTAIL_SIGNED_FIELD("id"),
                                                       {"odd", .size = 3}};
  show_refusal(NULL, LEVEL, NULL, 0);
  show_refusal(memset(long_name, 'n', 250), LEVEL, NULL, 0);
  show_refusal("bad:level", 256, NULL, 0);
  show_refusal("bad:twice", LEVEL, fields, 1);
  show_refusal("bad:size", LEVEL, fields + 1, 1);
  show_refusal("bad:crowd", LEVEL, fields, RINGTAIL_MAX_FIELDS);

  const struct ringtail_definition* event = define_numbered("good:event", LEVEL);
  const struct ringtail_definition* span =
      ringtail_define_span("good:span", LEVEL, &number_field, 1, NULL);
  const struct ringtail_value text = RINGTAIL_STRING_VALUE("7");
  const struct ringtail_value number = RINGTAIL_SIGNED_VALUE(7);
  struct ringtail_span state;
  CHECK(ringtail_record(event, &text, 1) == -EINVAL);
  CHECK(ringtail_record(event, NULL, 0) == -EINVAL);
  CHECK(record_number(span, 1) == -EINVAL);
  CHECK(ringtail_enter(event, &number, 1, &state) == -EINVAL);
  CHECK(ringtail_enter(span, &text, 1, &state) == -EINVAL);
  ringtail_leave(&state);
  CHECK(record_number(NULL, 1) == 0 && ringtail_enter(NULL, NULL, 0, &state) == 0);
  ringtail_leave(&state);
  record_number(event, 1);
}

/* It waits for a line before it records. */
static void limit(void) {
  struct ringtail_refusal refusal;
  char name[32];
  int made = 0;
  for (;; ++made) {
    snprintf(name, sizeof name, "many:%d", made);
    if (ringtail_define_event(name, LEVEL, &number_field, 1, &refusal) == NULL) {
      break;
    }
  }
  CHECK(refusal.code == ENOSPC && ringtail_define_work_for(NULL) != NULL);
  printf("%d %s\n", made, refusal.message);
  fflush(stdout);
  getchar();
  record_number(define_numbered("many:2047", LEVEL), 1);
  record_number(define_numbered("many:2049", LEVEL), 2);
}

int main(int count, char** arguments) {
  static const struct {
    const char* name;
    void (*run)(void);
  } functions[] = {{"types", types}, {"forms", forms},   {"levels", levels},
                   {"race", race},   {"misuse", misuse}, {"limit", limit}};
  for (size_t i = 0; count == 2 && i < COUNT(functions); ++i) {
    if (strcmp(arguments[1], functions[i].name) == 0) {
      functions[i].run();
      return 0;
    }
  }
  return 2;
}
