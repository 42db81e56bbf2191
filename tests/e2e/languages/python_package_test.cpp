#include "tests/e2e/languages/languages_test.hpp"

namespace ringtail::test {
namespace {

class PythonPackage : public LanguageTest {
 protected:
  Finished record_python(const std::string& function, Arguments flags = {}) const {
    flags.insert(flags.end(), {"/usr/bin/python3", "-B", program_, function});
    Finished finished = record(flags, {"PYTHONPATH"});
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("Traceback")));
    return finished;
  }

  /// Runs it with no daemon, from the build's package.
  Lines printed_alone(const std::string& function) const {
    const Finished finished =
        run_program({"/usr/bin/python3", "-B", program_, function},
                    {"PYTHONPATH=" RINGTAIL_BUILD_DIR "/lib/ringtail/python"});
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.err, "");
    return split_lines(finished.out);
  }

  const std::string program_ = kLanguagePrograms + "traced.py";
};

TEST_F(PythonPackage, TheManualsExamplesRecord) {
  const auto follow = [&](const std::string& source) {
    std::filesystem::remove_all(trace_);
    ASSERT_TRUE(replace_file(path("shop.py"), source));
    run_script(*this,
               substituted(code_block("docs/languages.md", "python3 shop.py"), "record",
                           "record --no-context -o trace"),
               {"PYTHONPATH", "PYTHONDONTWRITEBYTECODE=1"});
  };
  follow(code_block("docs/languages.md", "import logging"));
  EXPECT_THAT(
      events(),
      ElementsAre("shop:checkout_begin: { cart = 41 }",
                  "shop:order: { item = \"tea\", price = 9.5 }", "shop:pay_begin: { amount = 20 }",
                  "shop:retry: { attempt = 2 }", "shop:pay_end: { duration_ns = _ }",
                  "shop:checkout_end: { duration_ns = _ }", "shop:open_orders: { counter = 3 }",
                  "python:log: { msg = \"sold out of tea\", logger_name = \"shop\", funcName = "
                  "\"<module>\", lineno = 12, shelf = 7 }"));
  follow(code_block("docs/languages.md", "import asyncio"));
  EXPECT_THAT(values_of(events(), "id"),
              testing::AllOf(testing::SizeIs(4), testing::Each(testing::StartsWith("0xB"))));
}

TEST_F(PythonPackage, GivesEachValueAType) {
  record_python("values");
  Lines values = events();
  for (std::string& line : values) {
    line = substituted(substituted(line, "py:value: { ", ""), " }", "");
  }
  EXPECT_THAT(
      values,
      ElementsAre("name = -5", "name = 18446744073709551615", "name = \"18446744073709551616\"",
                  HasSubstr("1"), "name = 0.5", "_name_length = 1, name = [ [0] = 0x61 ]",
                  "_name_length = 0, name = [ ]", "name = \"café\"", R"(name = "a\\0b \\udc80")",
                  "name = \"None\"", "name = \"[1]\"", "name = 1", HasSubstr("str() failed")));
}

TEST_F(PythonPackage, FormatsOnlyWhatRulesSelect) {
  EXPECT_EQ(record_python("lazy", {"--loglevel", "ERR", "--filter", "n > 1"}).out, "0\n");
  EXPECT_THAT(events(), ElementsAre("py:severe: { n = 2 }"));
  EXPECT_EQ(record_python("lazy").out, "4\n");
}

TEST_F(PythonPackage, FollowsARequestThroughAThreadAndAChild) {
  record_python("requests");
  EXPECT_THAT(events(), ElementsAre("py:job_begin: { id = 0x2A, city = \"Oslo\" }",
                                    "ringtail:work_for_begin: { id = 0x2A }",
                                    "py:open: { counter = 1 }", "py:load: { counter = 0.5 }",
                                    "ringtail:work_for_end: { duration_ns = _ }",
                                    HasSubstr("py:job_end: { id = 0x2A, late = ")));
}

TEST_F(PythonPackage, SpansOfInterleavedTasksEndTheirOwnBeginnings) {
  record_python("tasks");
  EXPECT_THAT(ended_spans("py:call", "n"), ElementsAre("1", "0", "2"));
  EXPECT_THAT(ended_spans("py:block", "n"), ElementsAre("1", "0", "2"));
}

TEST_F(PythonPackage, ATaskWorksForASpanOnlyWhileItRuns) {
  record_python("work_in_turns");
  Lines expected;
  for (const std::string id : {"1", "2", "1", "2"}) {
    expected.insert(expected.end(),
                    {"ringtail:work_for_begin: { id = 0x" + id + " }",
                     "py:step: { n = " + id + " }", "ringtail:work_for_end: { duration_ns = _ }"});
  }
  EXPECT_EQ(events(), expected);
}

TEST_F(PythonPackage, ThreadsShareADecoratorAndLoseNothing) {
  record_python("threads");
  EXPECT_EQ(ended_spans("py:shared", "n"), Lines(4, "1"));
  EXPECT_EQ(event_count(trace_), 4 * 502U);
}

TEST_F(PythonPackage, DecoratedGeneratorsAndMethodsBehaveAsBefore) {
  EXPECT_EQ(record_python("decorators").out, "7\n1 2 3\n");
  EXPECT_THAT(
      events(),
      ElementsAre("__main__:Shop.fail_begin: { }", "__main__:Shop.fail_end: { duration_ns = _ }",
                  "py:raised: { }", "py:made: { }",
                  "__main__:Shop.count_begin: { first = 5, step = 2 }", "py:sent: { n = 6 }",
                  "__main__:Shop.count_end: { duration_ns = _ }", "py:stream_begin: { }",
                  "py:sent: { n = 7 }", "py:closed: { }", "py:stream_end: { duration_ns = _ }"));
}

TEST_F(PythonPackage, KeepsTheExtraOfLogRecords) {
  EXPECT_EQ(record_python("logs").out, "took 3\nfailed\nwide\nmade\n");
  EXPECT_THAT(events(), ElementsAre(HasSubstr("rows = 7, table = \"a\" }"),
                                    HasSubstr(R"(extra = "{\'logger_name\': 1}")"),
                                    HasSubstr(R"(\'k28\': 28}")"),
                                    HasSubstr("%d (not formatted: TypeError)"), HasSubstr("made")));
  record_python("logs", {"--filter", "rows == 7"});
  EXPECT_THAT(values_of(events(), "msg"), ElementsAre("took 3"));
  record_python("logs", {"--loglevel", "ERR"});
  EXPECT_THAT(values_of(events(), "msg"), ElementsAre("failed", "wide"));
}

TEST_F(PythonPackage, KeysOfExtraDoNotUseUpTheDefinitions) {
  record_python("many_keys");
  EXPECT_EQ(event_count(trace_), 3000U);
  EXPECT_EQ(values_of(events(), "extra").size(), 3000 - 256U);
}

TEST_F(PythonPackage, WrongArgumentsRaiseWhetherOrNotTheyAreRecorded) {
  const Lines raised = printed_alone("misuse");
  EXPECT_THAT(raised, ElementsAre("TypeError", "TypeError", "ValueError", "TypeError", "TypeError",
                                  "OverflowError", "TypeError", "TypeError", "TypeError",
                                  "ValueError", "TypeError", "RuntimeError"));
  EXPECT_EQ(split_lines(record_python("misuse").out), raised);
}

TEST_F(PythonPackage, WarnsOnceOfEachRefusal) {
  EXPECT_THAT(printed_alone("limits"),
              ElementsAre("RefusedWarning traced.py event 'py:wide_begin' cannot be recorded: it "
                          "has more than 32 fields",
                          HasSubstr("'py:2048' cannot be recorded: a process may define at most")));
}

TEST_F(PythonPackage, KeepsNoReferenceToAValue) {
  EXPECT_EQ(record_python("references").out, "0 None\n");
}

TEST_F(PythonPackage, RecordAddsToTheCallersPathAndFindsTheLoggingAgent) {
  EXPECT_THAT(record({"printenv", "PYTHONPATH"}, {"PYTHONPATH=mine"}).out,
              testing::StartsWith("mine:/"));
  EXPECT_THAT(record({"printenv", "PYTHONPATH"}, {"PYTHONPATH="}).out, testing::StartsWith("/"));
  record({"-e", "db", "/usr/bin/python3", "-B", kAgentPrograms + "logs.py", "sample"});
  EXPECT_THAT(values_of(events(), "msg"), ElementsAre("café 3"));
}

TEST_F(PythonPackage, AnInstalledOneServesASessionWithoutRecord) {
  run_script(*this, "cmake --install " RINGTAIL_BUILD_DIR " --prefix first; mv first moved");
  start_daemon();
  start_session("trace", "py:severe");
  const Finished finished = run_program(
      {"/usr/bin/python3", program_, "lazy"},
      {"PYTHONPATH=" + path("moved/lib/python3/dist-packages"), "RINGTAIL_REGISTER_TIMEOUT=-1"});
  EXPECT_EQ(finished.out + finished.err, "0\n");
  ok({"stop"});
  EXPECT_THAT(values_of(events(), "n"), ElementsAre("0", "1", "2"));
}

}  // namespace
}  // namespace ringtail::test
