#include <algorithm>

#include "tests/e2e/control/record_test.hpp"

namespace ringtail::test {
namespace {

class RecordPreloads : public Record {
 protected:
  void SetUp() override {
    if (kSanitized) {
      GTEST_SKIP() << "a sanitized library cannot be loaded into a program that is not";
    }
  }

  /// Builds allocating.c as `program_`. False if it does not run so on this machine.
  bool build(Arguments flags) const {
    const char* source = RINGTAIL_SOURCE_DIR "/tests/e2e/control/allocating.c";
    flags.insert(flags.begin(),
                 {RINGTAIL_C_COMPILER, "-pthread", "-Wl,-rpath,/nowhere", "-o", program_, source});
    return run(flags).status == 0 && run({program_}).status == 0;
  }

  /// Returns what `record` said.
  std::string record(Arguments words) const {
    std::filesystem::remove_all(trace_);
    words.insert(words.begin(), {"record", "-o", trace_});
    words.push_back(program_);
    const Finished finished = ringtail(words);
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(finished.out, "done\n");
    return finished.err;
  }

  std::ptrdiff_t events_with(const std::string& text) const {
    return std::ranges::count_if(bare_events(trace_), [&](const std::string& line) {
      return line.find(text) != std::string::npos;
    });
  }

  const std::string program_ = path("allocating");
};

class RecordSanitized : public RecordPreloads, public testing::WithParamInterface<Arguments> {};

TEST_P(RecordSanitized, RunsAsItDoesUnrecorded) {
  if (!build(GetParam())) {
    GTEST_SKIP() << "the compiler lacks this sanitizer, or it does not work here";
  }
  const std::string said =
      record({"--malloc", "--locks", "--functions", "env", "ASAN_OPTIONS=detect_leaks=1"});
  EXPECT_THAT(said, testing::Not(HasSubstr("Sanitizer:")));
  if (GetParam().size() == 1) {
    EXPECT_EQ(events_with("size = 12345,"), 2);
    EXPECT_EQ(events_with("size = 7777,"), 1);
  } else {
    EXPECT_THAT(record({"--malloc"}), HasSubstr("--malloc recorded no allocation"));
  }
}

INSTANTIATE_TEST_SUITE_P(Record, RecordSanitized,
                         testing::Values(Arguments{"-fsanitize=address"},
                                         Arguments{"-fsanitize=leak"},
                                         Arguments{"-fsanitize=thread"},
                                         Arguments{"-fsanitize=address", "-static-libasan"},
                                         Arguments{"-fsanitize=thread", "-static-libtsan"}),
                         [](const auto& test) {
                           const std::string& flag = test.param.front();
                           return flag.substr(flag.find('=') + 1) +
                                  (test.param.size() > 1 ? "_static" : "");
                         });

TEST_F(RecordPreloads, StayThroughAClearedEnvironment) {
  ASSERT_TRUE(build({}));
  record({"--malloc", "env", "-i", "sh", "-c", "$0 >/dev/null; LD_PRELOAD= exec $0"});
  EXPECT_EQ(events_with("size = 12345,"), 4);
}

TEST_F(RecordPreloads, NoSelectionMakesAFreedBlockALeak) {
  ASSERT_TRUE(build({}));
  for (Arguments flags :
       {Arguments{"--filter", "size == 12345"},
        Arguments{"-e", "lttng_ust_libc:malloc", "--filter", "size > 10000"},
        Arguments{"-e", "shop:*", "--filter", "price > 2"}, Arguments{"--filter", "price > 2"}}) {
    flags.push_back("--malloc");
    record(flags);
    EXPECT_EQ(events_with("size = 12345,"), 2) << flags.at(1);
    EXPECT_EQ(events_with("size = 7777,"), flags.at(flags.size() - 2) == "price > 2" ? 1 : 0);
    EXPECT_THAT(ok({"stats", trace_}), testing::Not(HasSubstr("size 12345"))) << flags.at(1);
  }
}

TEST_F(RecordPreloads, FunctionsSaysWhenTheProgramIsNotBuiltForIt) {
  ASSERT_TRUE(build({}));
  EXPECT_THAT(record({"--functions"}), HasSubstr("-finstrument-functions"));
  ASSERT_TRUE(build({"-finstrument-functions"}));
  EXPECT_THAT(record({"--functions"}), testing::Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace ringtail::test
