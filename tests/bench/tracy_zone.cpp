// tracy_zone CPU: for each line of workload.c's, prints what a Tracy zone with one value costs.

#include <cstdio>
#include <cstdlib>
#include <tracy/Tracy.hpp>

extern "C" {
#include "methods.h"
}

static void zones(int count) {
  for (int i = 0; i < count; ++i) {
    ZoneScoped;
    ZoneValue(i);
  }
}

int main(int /*count*/, char** words) {
  stay_on_cpu(std::atoi(words[1]));
  for (int count = 0; std::scanf("%*s %*s %d %*d", &count) == 1;) {
    time_in_bulk(zones, count, 0);
    std::fflush(stdout);
  }
}
