#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/core/flood.hpp"
#include "tests/e2e/core/line_program.hpp"

namespace ringtail::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Rotating : public TracingTest {
 protected:
  std::string rotate() const { return json({"rotate"})["chunk"]["path"]; }

  /// The paths of the archived chunks, by id.
  std::map<int, std::string> chunks(const std::string& trace) const {
    std::map<int, std::string> found;
    const std::string archives = trace + "/archives/";
    for (const std::string& name : list_directory(archives).value_or(Lines{})) {
      if (!name.starts_with('.')) {
        found[std::stoi(name.substr(name.rfind('-') + 1))] = archives + name;
      }
    }
    return found;
  }

  static std::string line(int length) {
    return "core:line: { length = " + std::to_string(length) + " }";
  }
};

TEST_F(Rotating, PutsEachEventInOneChunkThatIsAWholeTrace) {
  const std::string trace = start_session("s", "core:*");
  ASSERT_TRUE(replace_file(trace + "/notes.txt", "the user's"));
  LineProgram program(*this);
  program.say("a");
  const std::string first = rotate();
  EXPECT_THAT(first, testing::ContainsRegex("/archives/([0-9]{8}T[0-9]{6}[-+][0-9]{4}-){2}0$"));
  const Finished empty = ringtail({"rotate"});
  EXPECT_THAT(empty.err, HasSubstr("the chunk holds no event"));
  program.say("bb");
  ok({"destroy"});
  const auto all = chunks(trace);
  ASSERT_EQ(all.size(), 3U);
  EXPECT_THAT(bare_events(all.at(0)), ElementsAre(line(1)));
  EXPECT_THAT(bare_events(all.at(1)), ElementsAre());
  EXPECT_THAT(bare_events(all.at(2)), ElementsAre(line(2)));
  EXPECT_THAT(list_directory(trace).value(), ElementsAre("archives", "notes.txt"));
  EXPECT_EQ(split_lines(ok({"view", trace})), event_lines(trace));
}

TEST_F(Rotating, UnderLoadLosesNothing) {
  constexpr std::uint64_t kEvents = 150'000;
  // The rings hold all that is written, so a slow machine is no cause of loss.
  const std::string trace = start_session("s", "core:*", {"--subbuf-size=64k", "--num-subbuf=256"});
  ok({"enable-rotation", "--timer", "10ms", "--size", "256k"});
  for (const char* writer : {"0", "2"}) {
    Process flood = start_program({"core_program", "flood", writer, "2", std::to_string(kEvents)});
    rotate();
    ASSERT_EQ(flood.wait().status, 0);
  }
  const Counts total = counts_in(json({"destroy"})["sessions"][0]);
  EXPECT_EQ(total.recorded, 4 * kEvents);
  EXPECT_EQ(verify_flood(trace), 4 * kEvents);
  std::uint64_t in_chunks = 0;
  for (const auto& [id, chunk] : chunks(trace)) {
    in_chunks += list_directory(chunk)->empty() ? 0 : event_count(chunk);
  }
  EXPECT_EQ(in_chunks, 4 * kEvents);
}

TEST_F(Rotating, EachChunkStatesItsOwnLoss) {
  const std::string trace = start_session(
      "s", "core:*", {"--subbuf-size=4k", "--num-subbuf=2", "--read-timer=1h", "--switch-timer=0"});
  std::uint64_t lost = 0;
  for (const char* writer : {"0", "1", "2"}) {
    ASSERT_EQ(run_program({"core_program", "flood", writer, "1", "5000"}).status, 0);
    const std::string chunk = rotate();
    EXPECT_GT(discarded_events(chunk), 0U);
    EXPECT_EQ(event_count(chunk) + discarded_events(chunk), 5000U);
    lost += discarded_events(chunk);
  }
  EXPECT_EQ(counts().lost.full, lost);
  ok({"destroy"});
  EXPECT_EQ(discarded_events(trace), lost);
  EXPECT_THAT(list_directory(trace).value(), ElementsAre("archives"));
}

TEST_F(Rotating, ByTimeAndBySizeComeByThemselves) {
  const std::string trace = start_session("s", "core:*", {"--subbuf-size=4k", "--num-subbuf=64"});
  LineProgram program(*this);
  ok({"enable-rotation", "--timer", "20ms"});
  program.say("a");
  ASSERT_TRUE(eventually([&] { return chunks(trace).size() == 1; }));
  ok({"disable-rotation", "--timer"});
  EXPECT_EQ(chunks(trace).size(), 1U) << "an idle period makes no chunk";
  ok({"enable-rotation", "--size", "16k"});
  EXPECT_EQ(status()["rotation"]["size"], 16384);
  EXPECT_THAT(ok({"status"}), HasSubstr("Rotation: rotates at 16"));
  ASSERT_EQ(run_program({"core_program", "flood", "0", "1", "3000"}).status, 0);
  EXPECT_TRUE(eventually([&] { return chunks(trace).size() >= 2; }));
}

TEST_F(Rotating, KeepsOnlyTheNewestChunksAndNothingElseIsDeleted) {
  const std::string trace = start_session("s", "core:*");
  ASSERT_TRUE(make_directories(trace + "/archives/mine-99"));
  LineProgram program(*this);
  ok({"enable-rotation", "--keep", "2"});
  for (const char* word : {"a", "bb", "ccc", "dddd"}) {
    program.say(word);
    rotate();
  }
  EXPECT_THAT(chunks(trace), ElementsAre(testing::Key(2), testing::Key(3), testing::Key(99)));
  ok({"enable-rotation", "--keep-size", "1"});
  program.say("eeeee");
  ok({"destroy"});
  EXPECT_EQ(list_directory(trace + "/archives")->size(), 2U);
  EXPECT_THAT(bare_events(trace), ElementsAre(line(5)));
}

TEST_F(Rotating, TakesTheTracesOfProcessesThatHaveEnded) {
  start_session("s", "core:*", {"--buffers-pid"});
  ASSERT_EQ(run_program({"core_program", "flood", "0", "1", "10"}).status, 0);
  LineProgram program(*this);
  program.say("a");
  EXPECT_EQ(event_count(rotate()), 11U);
  program.say("b");
  EXPECT_EQ(event_count(rotate()), 1U);
}

TEST_F(Rotating, ThatFailsLosesNothing) {
  const std::string trace = start_session("s", "core:*");
  LineProgram program(*this);
  program.say("a");
  ASSERT_TRUE(replace_file(trace + "/archives", "in the way"));
  EXPECT_EQ(ringtail({"rotate"}).status, 1);
  program.say("bb");
  std::filesystem::remove(trace + "/archives");
  EXPECT_THAT(bare_events(rotate()), ElementsAre(line(1), line(2)));
}

TEST_F(Rotating, IsCompletedByTheDaemonThatFollowsAKilledOne) {
  const std::string trace = start_session("s", "core:*");
  LineProgram program(*this);
  program.say("a");
  rotate();
  program.say("bb");
  ok({"view"});
  kill_daemon();
  // As a daemon leaves it that is killed just after it has begun a rotation.
  ASSERT_TRUE(
      make_directories(trace + "/archives/.new-20240101T000000+0000-20240101T000001+0000-1"));
  program.say("ccc");
  start_daemon();
  ASSERT_TRUE(eventually([&] { return status()["programs"] == 1; }));
  program.say("dddd");
  EXPECT_EQ(counts_in(json({"destroy"})["sessions"][0]).recorded, 4U);
  const auto all = chunks(trace);
  ASSERT_EQ(all.size(), 3U);
  EXPECT_THAT(bare_events(all.at(1)), ElementsAre(line(2)));
  EXPECT_THAT(bare_events(all.at(2)), ElementsAre(line(3), line(4)));
  EXPECT_EQ(event_count(trace), 4U);
}

TEST_F(Rotating, DoesNotDisturbAViewThatHasBegun) {
  start_session("s", "core:*", {"--tracefile-size=1M"});
  ASSERT_EQ(run_program({"core_program", "flood", "0", "1", "200000"}).status, 0);
  const std::string script = R"("$0" view | { read -r first; "$0" rotate >&2; wc -l; })";
  const Finished viewed = run_program({"sh", "-c", script, product_program("ringtail")});
  EXPECT_EQ(viewed.out, "199999\n") << viewed.err;
}

TEST_F(Rotating, LeavesASpanWholeAcrossChunks) {
  const std::string trace = start_session("s", "job:*", {"--buffer-allocation=per-thread"});
  ok({"add-context", "-t", "vtid"});
  LineProgram program(*this);
  program.say("begin");
  rotate();
  program.say("end");
  ok({"destroy"});
  EXPECT_EQ(json({"stats", trace})["spans"][0]["count"], 1);
}

TEST_F(Rotating, SaysWhyItCannot) {
  const auto refused = [&](const Arguments& arguments, int exit_status, const std::string& why) {
    const Finished finished = ringtail(arguments);
    EXPECT_EQ(finished.status, exit_status) << why;
    EXPECT_THAT(finished.err, HasSubstr(why));
  };
  ok({"create", "new"});
  refused({"rotate"}, 1, "has never started");
  refused({"enable-rotation"}, 2, "give --timer");
  refused({"enable-rotation", "--size", "0"}, 2, "above 0");
  refused({"enable-rotation", "--timer", "5"}, 1, "from 10 ms");
  refused({"disable-rotation", "--size"}, 1, "no rotation by size");
  ok({"enable-rotation", "--timer", "1h"});
  refused({"enable-rotation", "--timer", "2h"}, 1, "already rotates by time");
  ok({"create", "recorder", "--snapshot"});
  refused({"rotate"}, 1, "only writes snapshots");
}

}  // namespace
}  // namespace ringtail::test
