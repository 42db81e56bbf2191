#include <csignal>
#include <fstream>

#include "tests/e2e/control/control_test.hpp"
#include "tests/e2e/sql/sql_test.hpp"
#include "tests/support/reserved_port.hpp"

namespace ringtail::test {
namespace {

constexpr std::uint64_t kDay = 86'400'000'000'000;

class Lake : public SqlTest {
 protected:
  /// A trace of its own, with one event "e" whose field `n` is `number`.
  std::string small_trace(std::uint8_t number) const {
    SpanTrace small({.has_identity = true, .uuid = number});
    small.event("e", "u8 _n;", number).u8(number);
    return small.write(path("traces/" + std::to_string(number)));
  }

  /// Where a session's archived chunk has the trace of its programs.
  std::string chunk_path(int id, const std::string& trace_folder = "/ust/uid/0/64-bit") const {
    return path("session/archives/20260301T120000+0000-20260301T120001+0000-") +
           std::to_string(id) + trace_folder;
  }

  void write_chunk(std::uint8_t id) const {
    SpanTrace chunk({.has_identity = true, .uuid = id});
    chunk.span("job", 100 * id + 10, 100 * id + 20);
    chunk.write(chunk_path(id));
  }

  /// The folder of each Parquet file, sorted.
  Lines folders_of_files() const {
    Lines folders;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(lake())) {
      if (entry.path().extension() == ".parquet") {
        folders.push_back(entry.path().parent_path().lexically_relative(lake()));
      }
    }
    std::ranges::sort(folders);
    return folders;
  }

  void expect_same_as_trace(const std::string& directory) const {
    for (const char* sql :
         {"SELECT timestamp_ns, host, vtid, procname, event, fields FROM events ORDER BY ALL",
          "SELECT name, begin_ns, duration_ns, outcome, id, fields FROM spans ORDER BY ALL",
          "FROM threads ORDER BY ALL", "SELECT begin_ns, events, reason FROM gaps ORDER BY ALL"}) {
      EXPECT_EQ(lake_rows(sql), rows(sql, {directory})) << sql;
    }
  }
};

TEST_F(Lake, FilesByTableDateAndHostAndHasEachChunkOnce) {
  trace.span("web:page", 10, 20);
  trace.lose_until(30);
  trace.event("shop:order", "u64 _id; u8 _host[2];", kDay).u64(UINT64_MAX).raw("ab");
  EXPECT_EQ(json({"lake", "add", lake(), written()})["events"], 3);
  EXPECT_EQ(json({"lake", "add", lake(), trace.write(path("copy")), written()})["events"], 0);
  EXPECT_THAT(folders_of_files(),
              ElementsAre("gaps/date=2026-03-01/host=box", "shop.order/date=2026-03-02/host=box",
                          "spans/date=2026-03-01/host=box", "threads/date=2026-03-01/host=box",
                          "web.page_begin/date=2026-03-01/host=box",
                          "web.page_end/date=2026-03-01/host=box"));
  expect_same_as_trace(written());
  EXPECT_THAT(ringtail({"query", "--lake", lake(), "SELECT 1"}).err, HasSubstr("lost 1 event"));
}

TEST_F(Lake, OfATraceThatHasGrownOnlyTheRestIsAddedWhateverItsClockOffset) {
  trace.begin("web:page", 10, "/a");
  trace.event("e", "", 15);
  ok({"lake", "add", lake(), written()});
  EXPECT_EQ(ringtail({"lake", "add", lake(), written(), "--clock-offset", "box"}).status, 2);
  trace.end("web:page", 10, 20);
  EXPECT_EQ(json({"lake", "add", lake(), written(), "--clock-offset", "box=1s"})["events"], 1);
  EXPECT_EQ(lake_rows("SELECT end_ns, fields['url'] FROM spans WHERE outcome = 'measured'"),
            R"([[1772366401000000020,"/a"]])");
  EXPECT_EQ(lake_rows("SELECT count(*) FROM spans"), "[[1]]");
  EXPECT_THAT(ringtail({"lake", "add", lake(), written(), "--clock-offset", "box=2s"}).err,
              HasSubstr("--clock-offset was not applied"));
}

TEST_F(Lake, ARunThatIsKilledAtAnyStepLeavesAllOrNothing) {
  const std::string first = small_trace(1);
  ok({"lake", "add", lake(), first});
  std::set<std::string> seen;
  for (std::uint8_t step = 1; step < 30; ++step) {
    const std::string next = small_trace(step + 1);
    const Finished killed = run({"strace", "-o/dev/null", "-etrace=rename",
                                 "-einject=rename:signal=KILL:when=" + std::to_string(step),
                                 product_program("ringtail-sql"), "lake", "add", lake(), next},
                                environment());
    seen.insert(lake_rows("SELECT count(*) - " + std::to_string(step) +
                          ", (SELECT sum(events) FROM threads) - count(*) FROM e"));
    ok({"lake", "add", lake(), next});
    if (killed.status == 0) {
      break;
    }
  }
  EXPECT_THAT(seen, ElementsAre("[[0,0]]", "[[1,0]]"));
  EXPECT_EQ(lake_rows("SELECT count(*) = max(n), count(*) = count(DISTINCT n) FROM e"),
            "[[true,true]]");
}

TEST_F(Lake, RunsAtTheSameTimeAddEachChunkOnceAndSmallFilesAreMerged) {
  for (std::uint8_t number = 1; number <= 12; ++number) {
    small_trace(number);
  }
  Process other = start_ringtail({"lake", "add", lake(), path("traces")});
  ok({"lake", "add", lake(), path("traces")});
  EXPECT_EQ(other.wait().status, 0);
  EXPECT_LE(std::ranges::count(folders_of_files(), "e/date=2026-03-01/host=box"), 3);
  ok({"lake", "merge", lake()});
  EXPECT_EQ(folders_of_files().size(), 2);
  EXPECT_EQ(lake_rows("SELECT count(*), sum(n) FROM e"), "[[12,78]]");
}

TEST_F(Lake, SchemasGrowBetweenVersionsAndThePrintedOneReadsThem) {
  ok({"lake", "add", lake(), small_trace(1)});
  trace.event("e", "string _n; f64 _price;", 2).string("two").f64(0.5);
  ok({"lake", "add", lake(), written()});
  const std::string sql = "SELECT n, price FROM e ORDER BY timestamp_ns";
  EXPECT_EQ(lake_rows(sql), R"([["1",null],["two",0.5]])");
  const std::string schema = ok({"lake", "schema", lake(), "--for", "duckdb"});
  SpanTrace empty;
  EXPECT_EQ(rows(schema + sql, {empty.write(path("empty"))}), lake_rows(sql));
  ok({"lake", "merge", lake()});
  EXPECT_EQ(lake_rows(sql), R"([["1",null],["two",0.5]])");
}

TEST_F(Lake, NamesFromATraceStayInsideIt) {
  SpanTrace unruly({.has_identity = true, .environment = R"(hostname = "../a'b*=%41";)"});
  unruly.event("../../x'*", "string _text;", 1).string(kUnrulyText);
  ok({"lake", "add", lake(), unruly.write(path("unruly"))});
  EXPECT_THAT(folders_of_files(),
              ElementsAre("event-------x---5/date=2026-03-01/host=..%2Fa%27b%2A%3D%2541",
                          "threads/date=2026-03-01/host=..%2Fa%27b%2A%3D%2541"));
  expect_same_as_trace(path("unruly"));
  EXPECT_THAT(ok({"lake", "schema", lake(), "--for", "clickhouse"}),
              HasSubstr(R"(VIEW "../../x'%2A" AS)"));
  EXPECT_THAT(ringtail({"lake", "add", path(""), path("unruly")}).err,
              HasSubstr("neither a lake nor empty"));
}

TEST_F(Lake, OldDaysExpireAndAreNotAddedAgain) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const std::string offset = "box=" + std::to_string(now.count() - kSyntheticOrigin) + "ns";
  ok({"lake", "add", lake(), small_trace(1), "--clock-offset", offset});
  ok({"lake", "add", lake(), small_trace(2), "--clock-offset", "box=-1000d"});
  EXPECT_EQ(json({"lake", "expire", lake(), "--keep", "2d"})["days"], 1);
  EXPECT_EQ(json({"lake", "add", lake(), small_trace(2), "--clock-offset",
                  "box=-1000d"})["expired_events"],
            1);
  EXPECT_EQ(lake_rows("SELECT n FROM e"), "[[1]]");
}

TEST_F(Lake, SpansArePairedAcrossChunksAndOpenOnesAreCountedOnce) {
  for (std::uint8_t id = 0; id < 4; ++id) {
    SpanTrace chunk({.has_identity = true, .uuid = id});
    chunk.with_id("job_begin", id, 100 * id + 10);
    chunk.with_id("leak_begin", id, 100 * id + 20);
    if (id > 0) {
      chunk.with_id("job_end", id - 1, 100 * id + 30);
    }
    chunk.write(chunk_path(id));
  }
  ok({"lake", "add", lake(), path("session")});
  EXPECT_EQ(lake_rows("SELECT name, count(*), sum(duration_ns) FROM spans GROUP BY 1 ORDER BY 1"),
            R"([["job",4,360],["leak",4,null]])");
  expect_same_as_trace(path("session"));
}

TEST_F(Lake, SnapshotsThatOverlapGiveEachEventOnce) {
  start_daemon();
  ok({"create", "s", "--snapshot", "-o", path("snapshots")});
  ok({"enable-event", "web:*"});
  ok({"start"});
  for (int round = 0; round < 2; ++round) {
    run_program({kService, "3", "0"});
    ok({"snapshot", "record"});
  }
  ok({"lake", "add", lake(), path("snapshots")});
  EXPECT_EQ(lake_rows(R"(SELECT count(*) FROM "web:request_end")"), "[[6]]");
}

TEST_F(Lake, SnapshotsCountLossOnceAndCompleteEachOthersRequests) {
  start_daemon();
  ok({"create", "s", "--snapshot", "-o", path("snapshots")});
  ok({"enable-channel", "c", "--overwrite", "--subbuf-size", "4k", "--num-subbuf", "4"});
  ok({"add-context", "-t", "vpid", "-t", "vtid"});
  ok({"enable-event", "-c", "c", "web:*"});
  ok({"start"});
  Process program = start_program({"fleet_workload"});
  for (const char* step : {"open 1", "finish 1", "open 2"}) {
    run_program({kService, "500", "0"});
    order(program, step);
    ok({"snapshot", "record"});
    ok({"lake", "add", lake(), path("snapshots")});
  }
  ok({"lake", "add", path("at once"), path("snapshots")});
  for (const char* sql : {"SELECT sum(events) FROM gaps", "SELECT count(*) FROM events",
                          "SELECT name, id, begin_ns, end_ns, outcome FROM spans ORDER BY ALL"}) {
    EXPECT_EQ(lake_rows(sql), rows(sql, {path("snapshots")})) << sql;
    EXPECT_EQ(lake_rows(sql), rows(sql, {"--lake", path("at once")})) << sql;
  }
  EXPECT_EQ(lake_rows("SELECT sum(events) > 0 FROM gaps"), "[[true]]");
}

TEST_F(Lake, APathThatEnginesWouldTakeForAColumnIsRefused) {
  EXPECT_THAT(ringtail({"lake", "add", path("env=prod/lake"), small_trace(1)}).err,
              HasSubstr("'='"));
  EXPECT_FALSE(std::filesystem::exists(path("env=prod")));
  ok({"lake", "add", lake(), small_trace(1)});
  std::filesystem::rename(lake(), path("n=7"));
  EXPECT_THAT(ringtail({"lake", "merge", path("n=7")}).err, HasSubstr("'='"));
}

TEST_F(Lake, DamageInsideAPacketIsAGapAndKeepsNoOtherChunkOut) {
  trace.span("job", 1, 2);
  trace.stream(0).event(25, 3, kFirstThread);
  trace.write(chunk_path(0));
  write_chunk(1);
  write_chunk(2);
  EXPECT_THAT(ringtail({"lake", "add", lake(), path("session")}).out,
              HasSubstr("6 events of 3 chunks"));
  const std::string sql = "SELECT reason FROM gaps";
  EXPECT_EQ(lake_rows(sql), R"([["damaged: the metadata has no event 25"]])");
  EXPECT_THAT(
      ringtail({"--json", "query", sql, path("session")}).out,
      testing::AllOf(HasSubstr(R"({"reason":"damaged: )"), HasSubstr(R"("complete":false)")));
}

TEST_F(Lake, AMissingChunkIsAGapUntilItIsAdded) {
  write_chunk(0);
  write_chunk(3);
  const std::string sql = "SELECT reason FROM gaps";
  EXPECT_THAT(ringtail({"lake", "add", lake(), path("session")}).err,
              HasSubstr("chunks 1 to 2 are missing"));
  EXPECT_EQ(lake_rows(sql), R"([["incomplete: its chunks 1 to 2 are missing"]])");
  EXPECT_EQ(rows(sql, {path("session")}), lake_rows(sql));
  EXPECT_EQ(json({"stats", path("session")})["complete"], false);
  write_chunk(1);
  ok({"lake", "add", lake(), path("session")});
  EXPECT_EQ(lake_rows(sql), R"([["incomplete: its chunk 2 is missing"]])");
  write_chunk(2);
  ok({"lake", "add", lake(), path("session")});
  EXPECT_EQ(lake_rows(sql), "[]");

  // As retention leaves it.
  std::filesystem::remove_all(path("session/archives"));
  write_chunk(5);
  ok({"lake", "add", lake(), path("session")});
  EXPECT_EQ(lake_rows(sql), R"([["incomplete: its chunk 4 is missing"]])");
}

TEST_F(Lake, FieldsAreMatchedByTheirOwnNames) {
  SpanTrace first({.has_identity = true, .uuid = 1});
  first.event("e", "u8 _id; f64 _price; u8 _gone;", 1).u8(1).f64(2).u8(5);
  first.event("e", "u8 _id; f64 _price; u8 _gone;", 2).u8(1).f64(1e5).u8(5);
  first.event("e", "u8 _id; f64 _price; u8 _gone;", 3).u8(1).f64(1e16).u8(5);
  first.write(path("traces/1"));
  trace.event("e", "u8 _ID; u8 _id; u8 _price;", 4).u8(100).u8(2).u8(3);
  trace.write(path("traces/2"));
  ok({"lake", "add", lake(), path("traces")});
  EXPECT_EQ(lake_rows("SELECT id, field_ID FROM e WHERE id > 1"), "[[2,100]]");
  const std::string sql = "SELECT fields FROM events ORDER BY timestamp_ns";
  EXPECT_EQ(lake_rows(sql), rows(sql, {path("traces")}));
}

TEST_F(Lake, ThreadStatesGoOnThroughChunksWithoutOverlapsOrHoles) {
  for (std::uint64_t id = 0; id < 5; ++id) {
    SchedulerTrace chunk;
    const std::uint64_t start = 10 * id * kMs;
    chunk.runs(start + 1 * kMs, kSecondThread);
    chunk.sleeps(start + 8 * kMs, kSecondThread);
    chunk.cpu = 1;
    if (id == 0 || id == 4) {
      chunk.runs(start + 2 * kMs, kFirstThread);
      chunk.sleeps(start + 3 * kMs, kFirstThread);
    }
    chunk.runs(start + 4 * kMs, kOtherProcess);
    chunk.sleeps(start + 9 * kMs, kOtherProcess);
    chunk.write(chunk_path(static_cast<int>(id), "/kernel"));
    ok({"lake", "add", lake(), path("session")});
  }
  ok({"lake", "add", path("at once"), path("session")});
  const std::string sql =
      "SELECT vpid, vtid, state, sum(duration_ns) FROM thread_states GROUP BY ALL ORDER BY ALL";
  EXPECT_EQ(lake_rows(sql), rows(sql, {"--lake", path("at once")}));
  EXPECT_THAT(lake_rows(sql), HasSubstr(R"([10,11,"sleeping",45000000])"));
  EXPECT_EQ(lake_rows(sql), rows(sql, {path("session")}));
}

TEST_F(Lake, APartialCopyAndThenTheWholeTraceGiveWhatTheWholeDoes) {
  for (const unsigned cpu : {0, 1}) {
    const Who& who = cpu == 0 ? kFirstThread : kSecondThread;
    kernel.cpu = cpu;
    kernel.runs((1 + cpu) * kMs, who);
    kernel.samples((3 + cpu) * kMs, who);
    kernel.stream(cpu).end_packet();
    if (cpu == 1) {
      kernel.write(path("copy"));
      std::ofstream(path("copy/metadata"), std::ios::app)
          << "\n// ringtail: unfinished unless sealed below\n";
      ok({"lake", "add", lake(), path("copy")});
    }
    kernel.sleeps((5 + cpu) * kMs, who);
    kernel.runs((7 + cpu) * kMs, who);
    kernel.samples((10 - cpu) * kMs, who);
  }
  ok({"lake", "merge", lake()});
  ok({"lake", "add", lake(), kernel.write(path("whole"))});
  for (const char* sql : {"SELECT vtid, timestamp_ns FROM samples ORDER BY ALL",
                          "SELECT vtid, state, begin_ns, end_ns FROM thread_states ORDER BY ALL",
                          "SELECT reason FROM gaps"}) {
    EXPECT_EQ(lake_rows(sql), rows(sql, {path("whole")})) << sql;
  }
  EXPECT_EQ(lake_rows("SELECT count(*) FROM samples"), "[[4]]");
}

TEST_F(Lake, ARelayTakesEverythingWhileItsLakeIsHeldUpAndAddsItLater) {
  start_daemon();
  const ReservedPort port;
  Process relay({product_program("ringtail-relayd"), "-o", path("relay"), "-C", port.url("tcp"),
                 "-L", "tcp://127.0.0.1:0", "--lake", lake()},
                environment());
  relay.read_line();
  Process holder({"flock", lake() + "/.ringtail-lake/changes.lock", "sh", "-c", "echo; cat"});
  holder.read_line();
  ok({"create", "s", "--set-url", port.url()});
  ok({"enable-event", "web:request_end"});
  ok({"start"});
  run_program({kService, "3", "0"});
  ok({"rotate"});
  ok({"destroy"});
  EXPECT_EQ(rows("SELECT count(*) FROM events", {path("relay")}), "[[3]]");
  EXPECT_TRUE(folders_of_files().empty());
  holder.wait();
  EXPECT_TRUE(eventually([&] { return lake_rows("SELECT count(*) FROM events") == "[[3]]"; }));
}

TEST_F(Lake, ARelayAddsEachFinishedChunkAlsoThoseFromBeforeItWasKilled) {
  start_daemon();
  const auto start_relay = [&](const std::string& url, Arguments flags) {
    flags.insert(flags.begin(), {product_program("ringtail-relayd"), "-o", path("relay"), "-C", url,
                                 "-L", "tcp://127.0.0.1:0"});
    return Process(flags, environment());
  };
  const auto has_requests = [&](int count) {
    return eventually(
        [&] {
          return lake_rows("SELECT count(duration_ns) FROM spans WHERE name = 'web:request'") ==
                 "[[" + std::to_string(count) + "]]";
        },
        kTimeout);
  };
  const ReservedPort port;
  Process first = start_relay(port.url("tcp"), {});
  first.read_line();
  ok({"create", "s", "--set-url", port.url()});
  ok({"enable-event", "web:*"});
  ok({"add-context", "-t", "vpid"});
  ok({"start"});
  run_program({kService, "3", "0"});
  ok({"rotate"});
  ok({"stop"});
  first.signal(SIGKILL);
  first.wait();

  Process second = start_relay(port.url("tcp"), {"--lake", lake()});
  second.read_line();
  EXPECT_TRUE(has_requests(3));
  ok({"start"});
  run_program({kService, "4", "0"});
  ok({"rotate"});
  EXPECT_TRUE(has_requests(7));
  run_program({kService, "5", "0"});
  ok({"destroy"});
  EXPECT_TRUE(has_requests(12));
  second.signal(SIGTERM);
  EXPECT_EQ(second.wait().status, 0);
  EXPECT_EQ(lake_rows("FROM gaps"), "[]");
}

}  // namespace
}  // namespace ringtail::test
