#include <sys/sdt.h>

__attribute__((visibility("default"))) int greet(int number) {
  STAP_PROBE1(plugin, greet, number);  // NOLINT
  return number + 100;
}
