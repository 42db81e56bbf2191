// Binaries that were built for the system's LTTng, and are recorded as they are.

#include <gmock/gmock.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <fstream>

#include "tests/e2e/compat/compat_fixture.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr char kRuntime[] = RINGTAIL_BUILD_DIR "/" RINGTAIL_LIBRARY_DIR "/ringtail/compat/runtime";

std::string tick(int n) {
  return "awkward:tick: { a = " + std::to_string(-n) + ", n = " + std::to_string(n) +
         ", across = " + std::to_string(-2 - n) + ", b = -3 }";
}

std::string texts(const std::string& text) {
  const std::string quoted = '"' + text + '"';
  return "awkward:texts: { before = " + quoted +
         ", result = 0, _padded_length = " + std::to_string(text.size() + 2) +
         ", padded = " + quoted + ", after = " + quoted + " }";
}

class Binaries : public CompatTest {
 protected:
  /// In `script`, $LTTNG links LTTng's libraries, and $APP is awkward_app.c with its provider.
  void build_binary(const std::string& script) const {
    build_for_lttng(path(""), "CC=\"$CC " RINGTAIL_SANITIZE_FLAG R"("
      LTTNG='-llttng-ust -llttng-ust-common -llttng-ust-tracepoint'
      APP="$SOURCES/awkward_app.c $SOURCES/awkward_probes.c $LTTNG"
      )" + script);
  }

  /// Builds `name`, which prints its arguments and LD_LIBRARY_PATH if it has a library called
  /// `soname` with `function`. Only the folder own/ has one.
  void build_with_own_library(const std::string& name, const std::string& soname,
                              const std::string& function, const std::string& flags = "") const {
    std::ofstream(path("own.c")) << "int " << function << "(void) { return 3; }";
    std::ofstream(path("user.c")) << "int " << function << R"((void);
      #include <stdio.h>
      #include <stdlib.h>
      int main(int count, char** words) {
        const char* path = getenv("LD_LIBRARY_PATH");
        printf("%s %s %s\n", words[0], words[count - 1], path ? path : "unset");
        fflush(stdout);
        getchar();
        return )" << function << "(); }";
    build_binary("mkdir -p own; $CC -shared -fPIC own.c -o own/" + soname + " -Wl,-soname," +
                 soname + "; $CC user.c own/" + soname + " -o " + name + " -Wl,-rpath,$PWD/own " +
                 flags);
  }

  /// Runs `ringtail record` in the home, without the exports of compat-env.
  Finished run_recorded(const std::string& words) {
    trace_ = path("binary-" + std::to_string(++count_));
    return plain_shell("ringtail record --no-context -o " + trace_ + " " + words);
  }

  /// The same, for a run that succeeds. Returns its events.
  Lines events_of(const std::string& words) {
    const Finished recorded = run_recorded(words);
    EXPECT_EQ(recorded.status, 0) << recorded.err;
    return bare_events(trace_);
  }

  std::string trace_;

 private:
  int count_ = 0;
};

TEST_F(Binaries, StageNestedLargeAndImpossibleEvents) {
  ASSERT_NO_FATAL_FAILURE(build_binary("$CC -O2 -o app $APP"));
  const Finished recorded = run_recorded("-e 'awkward:*' -- ./app stage");
  EXPECT_EQ(recorded.status, 0);
  EXPECT_THAT(recorded.err, HasSubstr("2 lost (2 too large)"));
  EXPECT_EQ(bare_events(trace_),
            Lines({texts("inner"), texts("outer"), texts("inner"), texts(std::string(99'999, 'x')),
                   texts(std::string(19'999, 'x')), tick(5)}));

  EXPECT_THAT(events_of("-e 'awkward:*' --wait-descendants -- ./app daemon"),
              ElementsAre(tick(1), tick(2)));
  EXPECT_THAT(events_of("-e 'awkward:*' -- ./app callback"), ElementsAre(tick(3), tick(4)));
  EXPECT_EQ(run_recorded("-e other -- ./app callback").status, 0);
}

TEST_F(Binaries, HaveFiltersContextsAndTheStateDump) {
  ASSERT_NO_FATAL_FAILURE(
      build_binary("$CC $SOURCES/legacy_app.c $SOURCES/legacy_probes.c -o app -llttng-ust"));
  EXPECT_THAT(events_of("-e legacy:entered --filter 'hidden == 15' -- ./app"),
              ElementsAre(R"(legacy:entered: { state = ( "teens" : container = 15 ) })"));
  for (const char* filter :
       {R"(hidden == "a*" && hidden_array == "a \"" && hidden_sequence == "a " && to == "5.*")",
        "e[1] == 258 && j[2] == 3 && f[0] == -2", "hidden == 1.25",
        "hidden == 5 && port == 8080"}) {
    EXPECT_EQ(events_of(std::string("-e 'legacy:*' --filter '") + filter + "' -- ./app").size(), 1)
        << filter;
  }
  ASSERT_EQ(run_recorded("-e legacy:ten -t ip,procname -- ./app").status, 0);
  EXPECT_THAT(ok({"view", "--symbols", "-e", "legacy:ten", trace_}),
              testing::ContainsRegex(R"(<main\+0x[0-9a-f]+>, procname = "app")"));
  EXPECT_THAT(events_of("-- ./app"),
              testing::Contains(testing::AllOf(HasSubstr("lttng_ust_statedump:bin_info"),
                                               HasSubstr(path("app")))));
}

TEST_F(Binaries, UnloadAProviderThatAThreadIsIn) {
  for (const char* source : {"", "-D_LGPL_SOURCE"}) {
    ASSERT_NO_FATAL_FAILURE(build_binary(std::string("CC=\"$CC ") + source + R"("
      $CC -shared -fPIC $SOURCES/awkward_probes.c -o probes.so $LTTNG
      $CC -DLTTNG_UST_TRACEPOINT_PROBE_DYNAMIC_LINKAGE $SOURCES/awkward_app.c -o app $LTTNG)"));
    // Whether the event that overlaps the unloading is recorded is left open.
    Lines events = events_of("-e 'awkward:*' -- ./app unload");
    std::erase(events, texts("slow"));
    EXPECT_THAT(events, UnorderedElementsAre(tick(0), tick(10), tick(1), tick(11))) << source;
  }
}

TEST_F(Binaries, AsAServiceFollowTheSessions) {
  ASSERT_NO_FATAL_FAILURE(build_binary("$CC -o app $APP"));
  const std::string script = "cd " + path("") + "; PATH=" + product_program("") + ":$PATH\n" +
                             substituted(code_block("docs/migrating-from-lttng.md", "./service"),
                                         "./service", "exec ./app serve");
  Process service = start_program({"sh", "-c", script}, {"RINGTAIL_REGISTER_TIMEOUT=-1"});
  const auto is_enabled = [&] {
    service.write_line("");
    return service.read_line() == "1";
  };
  EXPECT_FALSE(is_enabled());
  const std::string trace = start_session("first", "awkward:tick");
  ASSERT_TRUE(eventually(is_enabled));
  ok({"destroy"});
  EXPECT_TRUE(eventually([&] { return !is_enabled(); }));
  EXPECT_EQ(service.wait().status, 0);
  EXPECT_THAT(bare_events(trace), ElementsAre(HasSubstr("awkward:tick")));
}

TEST_F(Binaries, AreRecordedWhateverTheirSearchPath) {
  ASSERT_NO_FATAL_FAILURE(build_binary(R"(
    mkdir bundled; cp $(gcc -print-file-name=liblttng-ust.so.1) bundled/
    $CC -c $SOURCES/awkward_app.c $SOURCES/awkward_probes.c
    $CC -o app awkward_*.o $LTTNG -Wl,--enable-new-dtags,-rpath,'$ORIGIN/bundled'
    $CC -o rpath awkward_*.o $LTTNG -Wl,--disable-new-dtags,-rpath,'$ORIGIN/bundled')"));
  const Finished followed =
      plain_shell(code_block("docs/migrating-from-lttng.md", "record -- ./binary")
                      .insert(0, "cp app binary\n"));
  EXPECT_THAT(followed.out, HasSubstr("awkward:tick")) << followed.err;

  const Finished preloaded = run_recorded("-e 'awkward:*' -- ./rpath env");
  EXPECT_THAT(preloaded.out, Not(HasSubstr("PRELOAD")));
  EXPECT_THAT(bare_events(trace_), ElementsAre(tick(0)));
}

TEST_F(Binaries, OtherProgramsGetOnlyAFolderInTheirSearchPath) {
  const std::string record = "ringtail record ";
  const std::string print = "-- printenv LD_LIBRARY_PATH";
  EXPECT_EQ(plain_shell(record + print).out, std::string(kRuntime) + "\n");
  EXPECT_EQ(plain_shell("export LD_LIBRARY_PATH=/a:/b; " + record + print).out,
            std::string(kRuntime) + ":/a:/b\n");
  EXPECT_EQ(plain_shell(record + "--keep-lttng " + print).out, "");
  EXPECT_THAT(plain_shell(record + "-- cat /proc/self/maps").out, Not(HasSubstr(kRuntime)));
}

TEST_F(Binaries, OneThatNeedsWhatIsLackingRunsAsItDid) {
  for (const char* function : {"lttng_ust_of_the_future", "lttng_ust_getcpu_override"}) {
    ASSERT_NO_FATAL_FAILURE(
        build_with_own_library("needy", "liblttng-ust.so.1", function, "-Wl,-z,now"));
    const Finished recorded = run_recorded(R"(-- sh -c './needy "a b"')");
    EXPECT_EQ(recorded.status, 3);
    EXPECT_EQ(recorded.out, "./needy a b unset\n");
    EXPECT_THAT(recorded.err, testing::ContainsRegex(std::string("'needy'.*needs ") + function));
  }
  EXPECT_EQ(plain_shell("echo '#!./needy' > script; chmod +x script; export LD_LIBRARY_PATH=/a:\n"
                        "ringtail record -- ./script")
                .out,
            "./needy ./script /a:\n");
}

TEST_F(Binaries, ALibraryThatNeedsItLaterLoadsAndIsNamed) {
  std::ofstream(path("host.c")) << R"(
    #include <dlfcn.h>
    int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(); })";
  std::ofstream(path("plugin.c")) << R"(
    #include <lttng/ust-getcpu.h>
    int run(void) { return lttng_ust_getcpu_override(run); })";
  ASSERT_NO_FATAL_FAILURE(
      build_binary("$CC host.c -o host; $CC -shared -fPIC plugin.c -o plugin.so $LTTNG"));
  const Finished recorded = run_recorded("-- ./host");
  EXPECT_EQ(recorded.status, 0);
  EXPECT_THAT(recorded.err, HasSubstr("'host': its own getcpu for LTTng is ignored"));
}

TEST_F(Binaries, AProviderThatCannotBeRecordedIsNamed) {
  ASSERT_NO_FATAL_FAILURE(build_binary(R"(
    printf '#include <lttng/ust-events.h>\n#undef LTTNG_UST_PROVIDER_MAJOR\n' > future.h
    echo '#define LTTNG_UST_PROVIDER_MAJOR 9' >> future.h
    $CC -include future.h -shared -fPIC $SOURCES/legacy_probes.c -o future.so $LTTNG
    sed 's/TP_ARGS(double, x)/TP_ARGS(long, x)/; s/(long, sum,/(__int128, sum,/' \
        $SOURCES/legacy_provider.h > legacy_provider.h
    cp $SOURCES/legacy_probes.c .
    gcc -I. -shared -fPIC legacy_probes.c -o odd.so $LTTNG
    $CC -DTRACEPOINT_PROBE_DYNAMIC_LINKAGE $SOURCES/legacy_app.c -o app)"));
  const std::string words = "-e legacy:floats,legacy:nothing,legacy:ten -- ./app ";
  const Finished future = run_recorded(words + "./future.so");
  EXPECT_EQ(future.status, 0);
  EXPECT_THAT(future.err,
              HasSubstr("provider 'legacy' is not recorded: it was built for version 9"));

  const Finished odd = run_recorded(words + "./odd.so");
  EXPECT_EQ(odd.status, 0);
  EXPECT_THAT(odd.err, HasSubstr("'legacy:ten' cannot be recorded: field 'sum'"));
  EXPECT_THAT(bare_events(trace_), ElementsAre("legacy:nothing: { }"));
}

TEST_F(Binaries, OneOfAnotherAbiRunsAsItDidAndIsNamed) {
  ASSERT_NO_FATAL_FAILURE(
      build_with_own_library("old", "liblttng-ust.so.0", "lttng_probe_register"));
  const Finished command = run_recorded("-- ./old");
  EXPECT_EQ(command.status, 3);
  EXPECT_THAT(command.err, HasSubstr("'./old' are not recorded: it was built for another ABI"));

  // A descendant is found by looking, so it runs for longer each time.
  int seconds = 0;
  EXPECT_TRUE(eventually([&] {
    return run_recorded("-- sh -c 'sleep " + std::to_string(++seconds) + " | ./old'")
               .err.find("the loader chose LTTng's own '" + path("own/liblttng-ust.so.0")) !=
           std::string::npos;
  }));
}

TEST_F(Binaries, OneThatIsSetIdRunsAsItDidAndIsNamed) {
  struct statvfs mount{};
  if (::geteuid() != 0 || ::statvfs(path("").c_str(), &mount) != 0 ||
      (mount.f_flag & ST_NOSUID) != 0) {
    GTEST_SKIP() << "a set-id program needs root, and a file system that allows one";
  }
  ASSERT_NO_FATAL_FAILURE(
      build_with_own_library("app", "liblttng-ust.so.1", "lttng_ust_init_thread"));
  ASSERT_EQ(plain_shell("chgrp 65534 app; chmod g+s app").status, 0);
  const Finished recorded = run_recorded("-- ./app");
  EXPECT_EQ(recorded.status, 3);
  EXPECT_THAT(recorded.err, HasSubstr("'./app' are not recorded: it is set-id"));
}

}  // namespace
}  // namespace ringtail::test
