// Programs with no instrumentation.

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "tests/e2e/compat/compat_fixture.hpp"
#include "tests/support/lttng_peer.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;

constexpr char kBuildUninstrumented[] =
    "$CC -fno-builtin -finstrument-functions -no-pie $SOURCES/uninstrumented.c -o app";

class Preload : public CompatTest {
 protected:
  void SetUp() override {
    if (!std::string_view(RINGTAIL_SANITIZE_FLAG).empty()) {
      GTEST_SKIP() << "a sanitized library cannot be preloaded into an ordinary program";
    }
    CompatTest::SetUp();
  }
};

std::ptrdiff_t count_with(const Lines& lines, const std::string& text) {
  return std::ranges::count_if(lines,
                               [&](const auto& line) { return line.find(text) != line.npos; });
}

/// The value of a field in a printed event.
std::string value_in(const std::string& event, const std::string& field) {
  const std::size_t begin = event.find(" " + field + " = ") + field.size() + 4;
  return event.substr(begin, event.find_first_of(", ", begin) - begin);
}

/// The events that uninstrumented.c causes itself, with addresses that vary from run to run hidden.
Lines own_calls(const Lines& events) {
  Lines kept;
  std::set<std::string> mutexes;
  for (const std::string& event : events) {
    if (event.find("status = 16") != std::string::npos) {
      mutexes.insert(value_in(event, "mutex"));
    }
  }
  bool allocating = false;
  for (std::string event : events) {
    const bool last = event.find("size = 70006") != std::string::npos;
    allocating = !last && (allocating || event.find("size = 70001") != std::string::npos);
    if ((event.find("_libc:") != std::string::npos && !allocating) ||
        (event.find("_pthread:") != std::string::npos &&
         !mutexes.contains(value_in(event, "mutex")))) {
      continue;
    }
    for (std::size_t at = 0; (at = event.find("0x", at)) != std::string::npos; at += 2) {
      const std::size_t digits = event.find_first_of(", ", at) - at - 2;
      // The heap may begin right behind the program, so the length alone does not tell.
      const bool is_block = std::string_view(event).substr(0, at).ends_with("ptr = ");
      if (digits > (is_block ? 1 : 6)) {
        event.replace(at + 2, digits, "?");
      }
    }
    kept.push_back(event);
  }
  return kept;
}

TEST_F(Preload, LibrariesRecordWhatLttngsRecord) {
  LttngPeer lttng;
  ASSERT_NO_FATAL_FAILURE(build_for_lttng(lttng.path(""), kBuildUninstrumented));
  const std::string each =
      "for name in libc-wrapper pthread-wrapper cyg-profile cyg-profile-fast dl; do "
      "LD_PRELOAD=liblttng-ust-$name.so " +
      lttng.path("app") + " libz.so.1 || exit; done";
  // LTTng also records what its own threads allocate, whenever they happen to run.
  const Lines theirs = own_calls(described_events(
      lttng.record({"-u", "lttng_ust_libc:*,lttng_ust_pthread:*,lttng_ust_cyg*,lttng_ust_dl:*",
                    "--filter", "$ctx.vtid == $ctx.vpid"},
                   {"sh", "-c", each})));
  EXPECT_EQ(count_with(theirs, "_libc:"), 9);
  EXPECT_EQ(count_with(theirs, "_pthread:"), 4);
  EXPECT_EQ(count_with(theirs, "_cyg_profile"), 16);
  EXPECT_EQ(count_with(theirs, "_dl:dl"), 4);
  EXPECT_EQ(
      own_calls(described_events(record(
          "-e 'lttng_ust_libc:*' -e 'lttng_ust_pthread:*' -e 'lttng_ust_cyg*' -e 'lttng_ust_dl:*'",
          "sh -c '" + each + "'"))),
      theirs);
}

TEST_F(Preload, RecordFlagsAddTheirEventsWithTheCallersAddress) {
  ASSERT_NO_FATAL_FAILURE(build(kBuildUninstrumented));
  const Lines events =
      bare_events(record("--malloc --locks --functions -e 'other:*' -t ip", "./app libz.so.1"));
  // The program is not position-independent, so its addresses begin with 0x40.
  EXPECT_EQ(count_with(events, "lttng_ust_cyg_profile:func_entry: { ip = 0x40"), 4);
  EXPECT_EQ(count_with(events, "pthread_mutex_lock_acq: { ip = 0x40"), 1);
  EXPECT_EQ(count_with(events, "lttng_ust_libc:malloc: { ip = 0x40"), 1);
  EXPECT_EQ(count_with(events, "lttng_ust_libc:calloc: { ip = 0x40"), 1);
}

TEST_F(Preload, ThreadsAndForksNeitherDeadlockNorLoseEvents) {
  ASSERT_NO_FATAL_FAILURE(build("$CC -fno-builtin -I" RINGTAIL_SOURCE_DIR
                                "/shm/tracer/include $SOURCES/threads.c -o app "
                                "-L" RINGTAIL_BUILD_DIR "/" RINGTAIL_LIBRARY_DIR " -lringtail "
                                "-Wl,-rpath," RINGTAIL_BUILD_DIR "/" RINGTAIL_LIBRARY_DIR));
  for (const char* tunables : {"", "GLIBC_TUNABLES=glibc.pthread.rseq=0"}) {
    const Lines events =
        bare_events(record("--malloc --locks", "env " + std::string(tunables) + " ./app"));
    EXPECT_EQ(count_with(events, "threads:begun"), 100) << tunables;
    EXPECT_EQ(count_with(events, "size = 70007,"), 200) << tunables;
    EXPECT_EQ(count_with(events, "size = 70008,"), 5) << tunables;
    EXPECT_EQ(count_with(events, "pthread_mutex_lock_acq"), 200) << tunables;
  }
}

TEST_F(Preload, RealProgramsKeepTheirOutput) {
  ASSERT_NO_FATAL_FAILURE(build(R"(
    seq 200000 | rev > lines
    git init -q repository && cp lines repository && git -C repository add lines
    cat > script.py <<'END'
import json, threading
results = [None] * 4
def work(i): results[i] = len(json.dumps(["x" * 600 * i] * 100))
threads = [threading.Thread(target=work, args=(i,)) for i in range(4)]
[t.start() for t in threads], [t.join() for t in threads]
print(results)
END
)"));
  for (const std::string command :
       {"sort --parallel=4 -S 64M lines", "git -C repository grep --threads=4 -c 77",
        "/usr/bin/python3 script.py"}) {
    const Finished plain = shell(command);
    ASSERT_NE(plain.out, "") << command << plain.err;
    const std::string trace = record("--malloc --locks", command + " > traced.out");
    EXPECT_TRUE(shell("cat traced.out").out == plain.out) << command;
    const Lines events = bare_events(trace);
    EXPECT_GT(count_with(events, "lttng_ust_libc:malloc"), 0) << command;
    EXPECT_GT(count_with(events, "pthread_mutex_lock_acq"), 0) << command;
    EXPECT_EQ(discarded_events(trace), 0) << command;
  }
}

TEST_F(Preload, DlopenStillSearchesFromItsCaller) {
  ASSERT_NO_FATAL_FAILURE(build(std::string(kBuildUninstrumented) + R"( '-Wl,-rpath,$ORIGIN/private'
    mkdir private && echo 'int x;' | $CC -xc -shared - -o private/libprivate.so)"));
  for (const std::string name : {"libprivate.so", "'$ORIGIN/private/libprivate.so'"}) {
    const Lines events = bare_events(record(
        "-e lttng_ust_dl:dlopen",
        "env LD_PRELOAD=liblttng-ust-dl.so:liblttng-ust-fork.so:liblttng-ust-fd.so ./app " + name));
    ASSERT_EQ(events.size(), 1) << name;
    EXPECT_THAT(events.front(), HasSubstr("/private/libprivate.so\""));
  }
}

}  // namespace
}  // namespace ringtail::test
