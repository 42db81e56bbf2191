#include <ringtail/ringtail.h>

#include "awkward.h"

__attribute__((visibility("default"))) void record_mark(const char* name, const char* truth) {
  RINGTAIL_EVENT(awkward, mark, (name, name), (truth, truth));
}

__attribute__((visibility("default"))) void record_noise(int n) {
  RINGTAIL_EVENT(awkward, noise, (n, n));
}
