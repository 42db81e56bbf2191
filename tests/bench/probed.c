/* Passes a USDT probe, or calls a function, as often as its second argument says, and prints
 * nanoseconds for each time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>

#include "methods.h"

long probed_function(long number) { return number + 1; }

static long (*volatile call)(long) = probed_function;

int main(int argc, char** argv) {
  const char* kind = argc > 2 ? argv[1] : "";
  const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
  const int has_numbers = strcmp(kind, "numbers") == 0;
  const int has_text = strcmp(kind, "text") == 0;
  const double start = now_ns();
  for (long done = 0; done < count; ++done) {
    if (has_numbers) {
      STAP_PROBE2(bench, numbers, done, argc);
    } else if (has_text) {
      STAP_PROBE1(bench, text, "SELECT abalance FROM pgbench_accounts WHERE aid = 12345;");
    } else {
      call(done);
    }
  }
  printf("%f\n", (now_ns() - start) / (double)count);
  return 0;
}
