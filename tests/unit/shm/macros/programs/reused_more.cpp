// What the mock of libringtail cannot show of fields from one buffer: it is checked by a probe.
#include <ringtail/probe.h>
#include <ringtail/ringtail.h>

#include <cstdio>
#include <string>
#include <vector>

namespace {

std::vector<std::string> seen;

void note(void* /*data*/, const ringtail_hit* hit) {
  seen.clear();
  for (size_t index = 0; index < ringtail_hit_field_count(hit); ++index) {
    const ringtail_value value = ringtail_hit_field(hit, index);
    seen.push_back(value.kind == RINGTAIL_VALUE_STRING ? std::string(value.as.string, value.count)
                   : value.kind == RINGTAIL_VALUE_ELEMENTS
                       ? std::to_string(value.count)
                       : std::to_string(value.as.unsigned_integer));
  }
}

const std::string& run_of(char letter, size_t length) {
  static std::string text;
  return text.assign(length, letter);
}

char* wild() { return reinterpret_cast<char*>(16); }
volatile bool throws = true;
int thrown() { return throws ? throw 0 : 0; }

int failures = 0;

void expect(const char* what, const std::vector<std::string>& values) {
  if (seen != values) {
    failures += std::printf("wrong: %s\n", what);
  }
}

long mapped_pages() {
  long pages = 0;
  FILE* file = std::fopen("/proc/self/statm", "r");
  failures += std::fscanf(file, "%ld", &pages) == 1 ? 0 : 1;
  std::fclose(file);
  return pages;
}

}  // namespace

int main() {
  ringtail_probe_attach("t:e", nullptr, note, nullptr);
  for (const size_t length : {0U, 1U, 487U, 488U, 495U, 496U, 5000U, 65519U, 65520U, 300000U}) {
    const std::vector<std::string> runs{std::string(length, 'a'), std::string(length, 'b'), "c"};
    [&](auto last) {
      RINGTAIL_EVENT(t, e, (a, run_of('a', length)), (b, run_of('b', length).c_str()),
                     (c, run_of(last, 1)));
    }('c');
    expect("an event in a lambda", runs);
    RINGTAIL_MARK(t, e, "%s %s %s", run_of('a', length).c_str(), run_of('b', length).c_str(),
                  run_of('c', 1).c_str());
    expect("a marker", runs);
  }
  RINGTAIL_MARK(t, e, "100%% %*d %.*s %.2s %p %s", 3, 7, 1, run_of('a', 5).c_str(),
                run_of('b', 5).c_str(), wild(), run_of('c', 1).c_str());
  expect("precisions and an address", {"7", "a", "bb", "16", "c"});
  RINGTAIL_EVENT(t, e, (a, RINGTAIL_BYTES(wild(), SIZE_MAX)), (b, run_of('b', 1)));
  expect("a length that no buffer holds", {std::to_string(SIZE_MAX), "b"});

  const long pages = mapped_pages();
  for (int turn = 0; turn < 300; ++turn) {
    try {
      RINGTAIL_EVENT(t, e, (a, run_of('a', 300000)), (b, thrown()));
    } catch (int) {
      seen = {std::to_string(mapped_pages() - pages > 10000)};
    }
  }
  expect("memory is given back after an exception", {"0"});
  return failures == 0 ? 0 : 1;
}
