#include "tests/e2e/agents/agents_test.hpp"

namespace ringtail::test {
namespace {

#ifdef RINGTAIL_JAVA

using JavaAgent = AgentTest;

Arguments java_command(const Arguments& rest) {
  Arguments command{RINGTAIL_JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                    "-XX:-UsePerfData"};
  command.insert(command.end(), rest.begin(), rest.end());
  return command;
}

TEST_F(JavaAgent, JulHasRulesContextsAndAList) {
  ok({"enable-event", "-j", "shop.*", "--loglevel", "WARNING", "--filter", "msg != \"heavy\""});
  ok({"enable-event", "-j", "shop", "--loglevel-only", "JUL_FINE", "-f", "$app.user:id == 17"});
  ok({"add-context", "-j", "-t", "$app.user:name"});
  Process program = start_switched(java_command({"-Xcheck:jni", "JulProgram", "wait"}),
                                   {"CLASSPATH=" RINGTAIL_JAVA_CLASSES});
  // INFO never leaves Java.
  EXPECT_EQ(program.read_line(), "3 shop.quiet");
  EXPECT_TRUE(eventually(
      [&] { return ok({"list", "-j"}).ends_with(")\n  shop\n  shop.cart\n  shop.quiet\n"); }));
  const Finished finished = program.wait();
  EXPECT_EQ(finished.out + finished.err, "");
  const Lines events = logged();
  EXPECT_THAT(values_of(events, "msg"), ElementsAre("opening", "full \U0001F6D2"));
  EXPECT_EQ(containing(events, "\"ada\"").size(), 2U);
}

TEST_F(JavaAgent, RecordIncludesLogRecords) {
  Arguments line = java_command({"JulProgram"});
  line.insert(line.begin(), {product_program("ringtail"), "record", "-o", path("trace")});
  EXPECT_EQ(start_switched(line, {"CLASSPATH=" RINGTAIL_JAVA_CLASSES}).wait().status, 0);
  EXPECT_EQ(containing(bare_events(path("trace")), "lttng_jul:event").size(), 4U);
}

TEST_F(JavaAgent, JulRecordsWhatLttngRecords) {
  const std::string jar = "/usr/share/java/lttng-ust-agent-";
  if (!std::filesystem::exists(jar + "jul.jar")) {
    GTEST_SKIP() << "liblttng-ust-agent-java is not installed";
  }
  LttngPeer peer;
  std::filesystem::copy(RINGTAIL_JAVA_CLASSES, peer.path("classes"));
  const Lines theirs = logged_by_lttng(
      peer, "--jul",
      java_command(
          {"-cp", jar + "jul.jar:" + jar + "common.jar:" + peer.path("classes"), "JulProgram"}),
      4);
  ok({"enable-event", "--jul", "--all"});
  start_switched(java_command({"JulProgram"}), {"CLASSPATH=" RINGTAIL_JAVA_CLASSES}).wait();
  const Lines ours = logged();
  EXPECT_EQ(ours.size(), 4U);
  EXPECT_EQ(masked(ours, {"long_millis"}), masked(theirs, {"long_millis"}));
}

TEST_F(JavaAgent, Log4j2RecordsInEitherDomain) {
#ifdef RINGTAIL_LOG4J_JARS
  ok({"enable-event", "--log4j2", "bank", "--loglevel", "WARN"});
  ok({"enable-event", "-l", "b*", "--loglevel-only", "DEBUG"});
  const Finished finished =
      start_switched(java_command({"-Dlog4j.configurationFile=" + kAgentPrograms + "log4j2.xml",
                                   "Log4jProgram"}),
                     {"CLASSPATH=" RINGTAIL_JAVA_CLASSES ":" RINGTAIL_LOG4J_JARS})
          .wait();
  EXPECT_EQ(finished.out + finished.err, "");
  const auto event = [](const std::string& domain, const std::string& message, int line,
                        int level) {
    return "lttng_" + domain + ":event: { msg = \"" + message +
           R"(", logger_name = "bank", class_name = "Log4jProgram", method_name = "main", )"
           R"(filename = "Log4jProgram.java", line_number = )" +
           std::to_string(line) + ", timestamp = _, int_loglevel = " + std::to_string(level) +
           R"(, thread_name = "main" })";
  };
  EXPECT_THAT(
      masked(logged(), {"timestamp"}),
      ElementsAre(event("log4j", "counting", 10, 10000), event("log4j2", "2 coins short", 11, 300),
                  event("log4j2", "robbed", 12, 100)));
#else
  GTEST_SKIP() << "Log4j 2 was not found, so its agent is not built";
#endif
}

#else

TEST(JavaAgent, IsBuilt) { GTEST_SKIP() << "no JDK was found, so the Java agents are not built"; }

#endif

}  // namespace
}  // namespace ringtail::test
