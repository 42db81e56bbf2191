// What `stats` says of heaps and mutexes.

#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/e2e/stacks/stacks_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

class SharingTest : public ReadingTest {
 protected:
  nlohmann::json record(Arguments flags) const {
    flags.insert(flags.begin(), {"record", "-o", path("trace")});
    flags.insert(flags.end(), {"--", test_program("stacks_sharing")});
    ok(flags);
    return json({"stats", path("trace")});
  }

  static std::string at(const std::string& function) {
    return "shop::" + function + " (" + marked_line("sharing.cpp", function) + ")";
  }
};

TEST_F(SharingTest, TheHeapIsPutDownToTheProgramsOwnFunctions) {
  const auto heap = record({"--malloc"})["heaps"][0];
  EXPECT_THAT(heap["at_peak"][0]["origin"], testing::StartsWith(at("spike") + " < main ("));
  EXPECT_EQ(heap["at_peak"][0]["bytes"], 5'000'000);
  EXPECT_EQ(heap["at_peak"][1]["origin"],
            at("leak") + " < main (" + marked_line("sharing.cpp", "main") + ")");
  std::uint64_t sum = 0;
  for (const auto& group : heap["at_peak"]) {
    sum += group["bytes"].get<std::uint64_t>();
  }
  EXPECT_EQ(sum, heap["peak_bytes"]);
  for (const int row : {0, 1}) {
    EXPECT_EQ(heap["unfreed"][row]["stack"], nlohmann::json({"shop::leak", "main"}));
    EXPECT_EQ(heap["unfreed"][row]["bytes"], 300'000);
  }
  EXPECT_THAT(ok({"stats", path("trace")}), HasSubstr("4.8 MiB       1  " + at("spike")));
  EXPECT_GT(expect_same_as_babeltrace(path("trace")), 10U);
}

TEST_F(SharingTest, StacksCanBeLeftOut) {
  const auto stats = record({"--malloc", "--locks", "--no-stacks"});
  EXPECT_EQ(stats["heaps"][0]["unfreed"][0]["origin"], "size 300000");
  EXPECT_TRUE(stats["mutexes"][0]["holders"].empty());
  EXPECT_EQ(ringtail({"record", "--no-stacks", "--", "true"}).status, 2);
}

TEST_F(SharingTest, AWaitIsPutDownToTheHolderAndAConditionReleasesItsMutex) {
  const auto mutexes = record({"--locks", "-e", "app:*"})["mutexes"];
  const auto named = [&](const char* name) {
    return *std::ranges::find_if(mutexes, [&](const auto& row) { return row["name"] == name; });
  };
  const auto table = named("table_lock");
  EXPECT_EQ(table["waits"], 1);
  EXPECT_EQ(table["holds"], 2);
  EXPECT_EQ(table["failures"], 1);
  EXPECT_GE(table["wait_ns"], 30'000'000);
  EXPECT_EQ(table["holders"][0]["origin"], at("rebuild"));
  EXPECT_EQ(table["holders"][0]["caused_wait_ns"], table["wait_ns"]);
  EXPECT_EQ(table["holders"][1]["stack"], nlohmann::json({"shop::look_up", "main"}));
  EXPECT_GE(named("queue_lock")["holds"], 4);
  EXPECT_THAT(ok({"stats", path("trace")}), HasSubstr("Holder of table_lock"));
}

TEST_F(SharingTest, ALibraryThatNamesNoVersionsOfLibcRunsAsItDoesAlone) {
  // It gets the first ones, whose condition is a pointer, and whose spawn needs no "#!".
  ASSERT_TRUE(replace_file(path("old.c"), R"(#include <pthread.h>
      #include <spawn.h>
      #include <stdio.h>
      #include <sys/wait.h>
      static pthread_mutex_t mutex;
      static pthread_cond_t condition;
      static int is_told;
      static void* tell(void* unused) {
        pthread_mutex_lock(&mutex);
        is_told = 1;
        pthread_cond_signal(&condition);
        pthread_mutex_unlock(&mutex);
        return unused;
      }
      int main(int count, char** words) {
        pthread_t thread;
        pid_t child;
        pthread_mutex_lock(&mutex);
        pthread_create(&thread, 0, tell, 0);
        while (!is_told) pthread_cond_wait(&condition, &mutex);
        printf("%d\n", posix_spawn(&child, words[1], 0, 0, words + 1, 0));
        wait(0);
      })"));
  ASSERT_TRUE(replace_file(path("script"), "echo ran", 0700));
  const Finished built =
      run({"sh", "-ec", "cd $0; cc -shared -fPIC -nostdlib old.c -o old.so; cc $0/old.so -o old",
           path("")});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(ok({"record", "--locks", "-o", path("trace"), "--", path("old"), path("script")}),
            run({path("old"), path("script")}).out);
  EXPECT_THAT(ok({"view", path("trace")}), HasSubstr("ringtail_pthread:cond_wait"));
}

TEST_F(SharingTest, TheManualsExamplesPrintWhatItShows) {
  std::filesystem::create_symlink(test_program("stacks_sharing"), path("service"));
  const auto without_figures = [](std::string text) {
    std::erase_if(text, [](char each) { return each == ' ' || (each >= '0' && each <= '9'); });
    return text;
  };
  for (const auto& [script, shown] : {std::pair(code_block("docs/stacks.md", "record --malloc"),
                                                code_block("docs/stacks.md", "At the peak")),
                                      {code_block("docs/stacks.md", "record --locks"),
                                       code_block("docs/stacks.md", "Others waited")}}) {
    const std::string printed = without_figures(run_script(*this, script));
    for (const std::string& line : split_lines(substituted(shown, "service.cpp", "sharing.cpp"))) {
      const std::size_t last_column = line.rfind("  ") + 1;
      EXPECT_THAT(printed, HasSubstr(without_figures(line.substr(last_column)) + "\n"));
    }
  }
  EXPECT_THAT(run_script(*this, code_block("docs/stacks.md", "record --stacks")),
              HasSubstr("\n    std::mutex::unlock() at "));
  EXPECT_THAT(run_script(*this, code_block("docs/stacks.md", "ringtail store-names")),
              HasSubstr("Stored the names of"));
}

/// Writes the events by hand, so that every time is known.
class MutexTest : public ReadingTest {
 protected:
  enum Step : std::uint8_t { request, acquire, attempt, unlock, suspend, resume };

  MutexTest() {
    for (const char* name :
         {"lttng_ust_pthread:pthread_mutex_lock_req", "lttng_ust_pthread:pthread_mutex_lock_acq",
          "lttng_ust_pthread:pthread_mutex_trylock", "lttng_ust_pthread:pthread_mutex_unlock",
          "ringtail_pthread:cond_wait", "ringtail_pthread:cond_return"}) {
      trace_.declare(name, "x64 _mutex; s32 _status;");
    }
  }

  void add(std::uint64_t time, std::uint32_t thread, Step step, int status = 0,
           std::uint64_t mutex = 16) {
    trace_.stream().event(step, time, {.tid = thread}).u64(mutex).u32(status);
  }

  nlohmann::json mutexes() { return json({"stats", trace_.write(path("trace"))})["mutexes"]; }

  static std::vector<int> figures(const nlohmann::json& mutex) {
    return {mutex["waits"],   mutex["wait_ns"],  mutex["holds"],
            mutex["hold_ns"], mutex["failures"], mutex["during_loss"]};
  }

  SyntheticTrace trace_{{.has_identity = true}};
};

TEST_F(MutexTest, TimesEachWayToTakeAndReleaseIt) {
  add(0, 1, request);
  add(5, 1, acquire);
  add(10, 1, attempt);  // It is recursive.
  add(11, 1, unlock);
  add(20, 2, attempt, EBUSY);
  add(30, 2, request);
  add(40, 3, request);
  add(50, 3, acquire, ETIMEDOUT);
  add(105, 2, acquire);
  add(110, 1, unlock);  // Its event is late.
  add(125, 2, suspend);
  add(900, 2, resume, ETIMEDOUT);
  add(901, 3, unlock, EPERM);
  add(903, 2, unlock);
  EXPECT_THAT(figures(mutexes()[0]), ElementsAre(2, 75 + 10, 3, 100 + 20 + 3, 2, 0));
}

TEST_F(MutexTest, LeavesOutWhatALossMayHaveEnded) {
  add(10, 1, acquire);
  add(20, 2, request);
  trace_.stream().end_packet();
  trace_.stream().lose_events(4);
  add(500, 2, acquire);
  add(510, 2, unlock);
  trace_.stream().end_packet();
  add(600, 1, acquire);
  add(607, 1, unlock);
  EXPECT_THAT(figures(mutexes()[0]), ElementsAre(0, 0, 1, 7, 0, 3));
}

TEST_F(MutexTest, NamesTheThreadsOfADeadlock) {
  add(1, 1, acquire, 0, 16);
  add(2, 2, acquire, 0, 32);
  add(3, 1, request, 0, 32);
  add(4, 2, request, 0, 16);
  const auto hold = mutexes()[0]["held_at_end"];
  EXPECT_EQ(hold["thread"]["tid"], 1);
  EXPECT_EQ(hold["waiters"][0]["tid"], 2);
  EXPECT_THAT(read({"stats", path("trace")}).out,
              HasSubstr("At the end app (1) still waited for 0x20.\n  app (2) had held it since "
                        "12:00:00.000000002"));
}

TEST_F(MutexTest, KeepsTheContendedApartAmongVeryMany) {
  add(1, 1, acquire);
  add(2, 2, request);
  add(3, 1, unlock);
  add(4, 2, acquire);
  add(5, 2, unlock);
  constexpr int kMany = 120'000;
  for (std::uint64_t index = 1; index <= kMany; ++index) {
    add(index * 10, 1, attempt, 0, index * 64);
    add(index * 10 + 5, 1, unlock, 0, index * 64);
  }
  const auto rows = json({"stats", "--top", "2", trace_.write(path("trace"))})["mutexes"];
  EXPECT_THAT(figures(rows[0]), ElementsAre(1, 2, 2, 3, 0, 0));
  EXPECT_EQ(rows[1]["name"], "(other mutexes)");
  EXPECT_GT(rows[1]["holds"], kMany / 4);
}

}  // namespace
}  // namespace ringtail::test
