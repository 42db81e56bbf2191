#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"
#include "tests/unit/shm/kernel/test_translator.hpp"

namespace ringtail::test {
namespace {

void fuzz_perf_record(std::string_view input) {
  static TestTranslator plain;
  static TestTranslator filtering(R"(path == "a*" || ports[1] > mac[2] || $ctx.procname == "x")");
  // A copy of the exact size, so that a sanitizer sees a read beyond it.
  const std::vector<char> record(input.begin(), input.end());
  for (TestTranslator* under : {&plain, &filtering}) {
    ring::RingControl& control = under->buffer->view().control(0);
    control.commit = 0;
    under->translate({record.data(), record.size()});
    const ring::Commit commit{control.commit};
    if (commit.count() > 1 || commit.position() > 2 * record.size() + 64) {
      throw std::logic_error("a record gave more than it holds");
    }
  }
}

std::vector<std::string> perf_record_seeds() {
  const kernel::Stamp stamp{5, 5, 1000};
  return {TestTranslator::sample(1, 1000),
          packed(perf_event_header{PERF_RECORD_SAMPLE}, std::uint64_t{3}, stamp, std::uint64_t{1},
                 std::uint64_t{77}, 28, 7, 5, std::int64_t{-1}, 0, 0, 0, std::uint64_t{2}),
          packed(perf_event_header{PERF_RECORD_FORK}, 6, 5, 6, 5, std::uint64_t{0}, stamp),
          packed(perf_event_header{PERF_RECORD_EXIT}, 6, 5, 6, 5, std::uint64_t{0}, stamp),
          packed(perf_event_header{PERF_RECORD_COMM}, 5, 5, "renamed", stamp),
          packed(perf_event_header{PERF_RECORD_MMAP}, 5, 5, std::array<std::uint64_t, 3>{},
                 "[vdso]\0", stamp),
          packed(perf_event_header{PERF_RECORD_SWITCH}, stamp),
          packed(perf_event_header{PERF_RECORD_LOST}, std::uint64_t{1}, std::uint64_t{7})};
}

RINGTAIL_FUZZ(PerfRecord, fuzz_perf_record, perf_record_seeds(), 50'000)

}  // namespace
}  // namespace ringtail::test
