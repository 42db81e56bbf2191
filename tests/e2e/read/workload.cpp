// usage: read_workload COUNT. Two threads each run COUNT jobs of three events.

#include <ringtail/ringtail.h>

#include <cstdlib>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  const auto run_jobs = [count] {
    const void* place = &count;
    for (long n = 0; n < count; ++n) {
      RINGTAIL_SPAN(work, job, (n, n));
      const std::string text(1 + n % 40, '?');
      RINGTAIL_EVENT(work, item, (text, text), (third, static_cast<double>(n) / 3),
                     (is_odd, n % 2 == 1), (place, place));
    }
  };
  const std::jthread other(run_jobs);
  run_jobs();
}
