// The daemon and the program both die, and `ringtail recover` gets the trace back.

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "protocol/ctf/packet.hpp"
#include "protocol/os/file.hpp"
#include "tests/faults/rig.hpp"

namespace ringtail::test {
namespace {

/// Ring files take all their space at once.
Arguments small_ring_files() {
  return {"--subbuf-size", "64k", "--num-subbuf", "8", "--thread-rings", "4"};
}

RINGTAIL_ON_EVERY_RING(BothDie);

TEST_P(BothDie, RecoverCompletesTheTraceOrCopiesTheRings) {
  for (std::uint64_t writer = 0; writer < soak_count(1, 15); ++writer) {
    const std::string name = "crash" + std::to_string(writer);
    const std::string shm = path(name + "-shm");
    const std::string trace =
        begin(name, small_ring_files() + Arguments{"--switch-timer", "1000"}, {"--shm-path", shm});
    FaultProgram program = launch();
    program.flood(writer, 5, 8, 5000);
    ASSERT_TRUE(eventually([&] { return counts().recorded > 0; }));
    kill_daemon();
    program.write(100 + writer, 100);
    program.kill();

    ok({"recover", shm, "-o", path(name + "-copy")});
    const Counts recovered = counts_in(json({"recover", shm}).at("sessions").at(0));
    ok({"recover", shm});
    for (const Audit& audit : {Audit(trace), Audit(path(name + "-copy"))}) {
      EXPECT_EQ(audit.warnings, "");
      EXPECT_EQ(audit.events, recovered.recorded);
      EXPECT_TRUE(audit.has(writer, 0, written(writer)) ||
                  audit.has(writer, 0, written(writer) + 1));
      EXPECT_TRUE(audit.has(100 + writer, 0, 100));
    }
    // A later daemon restores the session, and repeats nothing either.
    start_daemon();
    ok({"destroy"});
    EXPECT_EQ(Audit(trace).events, recovered.recorded);
  }
}

class Recover : public FaultTest {
 protected:
  const RingKind& rings() const override {
    static const RingKind default_mode;
    return default_mode;
  }

  std::string begin_in_files(const std::string& name, const Arguments& session_flags = {}) const {
    return begin(name, small_ring_files(), Arguments{"--shm-path", shm} + session_flags);
  }

  /// Leaves events 0 to 99 on disk, if there is a trace, and 100 to 199 only in the rings.
  void crash() {
    FaultProgram program = launch();
    program.write(0, 100);
    ok({"stop"});
    ok({"start"});
    kill_daemon();
    program.write(0, 100);
    program.kill();
  }

  /// A finished trace whose one stream has a packet of 100 events and then one of 200.
  std::string finished_stream() {
    begin("done", {"--buffer-allocation", "per-thread", "--switch-timer", "0"});
    FaultProgram program = launch();
    program.write(0, 100);
    ok({"stop"});
    ok({"start"});
    program.write(0, 200);
    ok({"destroy"});
    return stream_files(path("done")).at(0);
  }

  void expect_refusal(const Arguments& arguments, const std::string& reason, int status = 1) const {
    const Finished finished = ringtail(Arguments{"recover"} + arguments);
    EXPECT_EQ(finished.status, status);
    EXPECT_THAT(finished.err, testing::HasSubstr(reason));
  }

  std::string shm = path("shm");
};

TEST_F(Recover, TakesEverySessionUnderOnePath) {
  begin_in_files("one");
  begin_in_files("two");
  crash();
  const nlohmann::json copied = json({"recover", shm, "--output", path("copies")}).at("sessions");
  ASSERT_EQ(copied.size(), 2U);
  for (const nlohmann::json& session : copied) {
    EXPECT_TRUE(Audit(session.at("trace")).has(0, 0, 200));
  }
  EXPECT_NE(copied[0].at("trace"), copied[1].at("trace"));
  EXPECT_THAT(ok({"recover", copied[1].at("shm_path")}),
              testing::HasSubstr("Session two recovered: 200 events"));
  EXPECT_THAT(ok({"recover", shm}), testing::HasSubstr("Session one recovered: 200 events"));
  EXPECT_TRUE(Audit(path("one")).has(0, 0, 200));
  EXPECT_TRUE(Audit(path("two")).has(0, 0, 200));
}

TEST_F(Recover, CountsWhatAFlightRecorderHadOverwritten) {
  begin("flight", {"--subbuf-size", "4k", "--num-subbuf", "4", "--buffer-allocation", "per-thread"},
        {"--snapshot", "--shm-path", shm});
  crash();
  expect_refusal({shm}, "give an output directory");
  start_daemon();
  launch().write(1, 5000);
  kill_daemon();
  const Counts copied = counts_in(json({"recover", shm, "-o", path("copy")}).at("sessions").at(0));
  const Audit audit(path("copy"));
  EXPECT_GT(audit.discarded, 4000U);
  EXPECT_EQ(audit.discarded, copied.lost.total());
  EXPECT_EQ(audit.events + audit.discarded, 5200U);
  EXPECT_EQ(audit.numbers.at(1).back(), 4999U);
}

TEST_F(Recover, NeverRepeatsEventsFromAStaleCopyOfTheRings) {
  const std::string trace = begin_in_files("stale");
  crash();
  run({"cp", "-a", shm, path("moved")});
  ok({"recover", shm});
  EXPECT_THAT(ringtail({"recover", path("moved")}).err, testing::HasSubstr("already holds more"));
  EXPECT_TRUE(Audit(trace).has(0, 0, 200));
}

TEST_F(Recover, LeavesAloneATraceThatIsNotTheSessions) {
  const std::string trace = begin_in_files("first");
  const std::string other = begin("other");
  crash();
  run({"rm", "-r", trace});
  expect_refusal({shm}, "is gone");
  run({"mv", other, trace});
  expect_refusal({shm}, "another trace");
  expect_refusal({shm, "-o", trace}, "never overwritten");
  EXPECT_TRUE(Audit(trace).has(0, 0, 100));
}

TEST_F(Recover, RefusesWhatASessionIsWritingButCopiesItsRings) {
  const std::string trace = begin_in_files("running");
  FaultProgram program = launch();
  program.write(0, 100);
  ASSERT_TRUE(eventually([&] { return counts().recorded == 100; }));
  const std::string stream = stream_files(trace).at(0);
  expect_refusal({shm}, "a running daemon");
  for (const std::string& directory : {trace, stream.substr(0, stream.rfind('/'))}) {
    expect_refusal({directory}, "still writing");
  }
  ok({"recover", shm, "-o", path("copy")});
  EXPECT_TRUE(Audit(path("copy")).has(0, 0, 100));
  program.write(0, 100);
  expect_complete(trace);
}

TEST_F(Recover, CutsATornLastPacketAndMendsTheIndex) {
  const std::string stream = finished_stream();
  const std::string whole = read_file(stream).value();
  const std::size_t last = whole.rfind("\xc1\x1f\xfc\xc1");
  // In the header, in the records, and zeros where a power cut kept the data from the disk.
  for (const std::string& tail : {whole.substr(last, 3), whole.substr(last, 40),
                                  whole.substr(last, 1000), std::string(5000, '\0')}) {
    ASSERT_TRUE(replace_file(stream, whole.substr(0, last) + tail));
    const nlohmann::json files = json({"recover", path("done")}).at("files");
    EXPECT_EQ(files, nlohmann::json::array({{{"path", stream}, {"bytes_cut", tail.size()}}}));
    const Audit audit(path("done"));
    EXPECT_TRUE(audit.has(0, 0, 100));
    EXPECT_EQ(audit.warnings, "");
  }
}

TEST_F(Recover, ChangesNothingInASoundTraceOrInOneThatIsDamagedElsewhere) {
  const std::string stream = finished_stream();
  const std::string directory = stream.substr(0, stream.rfind('/'));
  run({"cp", "-a", path("done"), path("before")});
  ok({"recover", path("done")});
  EXPECT_EQ(run({"diff", "-r", path("before"), path("done")}).out, "");

  ASSERT_TRUE(replace_file(directory + "/notes", "keep me"));
  expect_refusal({path("done")}, "notes' has no sound packet");
  EXPECT_EQ(read_file(directory + "/notes").value(), "keep me");

  std::string damaged = read_file(stream).value();
  damaged[offsetof(PacketHeader, packet_bits) + 3] = 1;
  ASSERT_TRUE(replace_file(stream, damaged));
  expect_refusal({path("done")}, "_t0' has no sound packet at offset 0");
  EXPECT_EQ(read_file(stream).value(), damaged);
}

TEST_F(Recover, NamesWhatIsWrongWithItsInput) {
  expect_refusal({}, "name the directory", 2);
  expect_refusal({path("absent")}, "No such file or directory");
  ASSERT_TRUE(make_directories(path("plain")));
  expect_refusal({path("plain")}, "neither rings nor a trace");
  expect_refusal({path("plain"), "-o", path("copy")}, "holds no session's rings");
  ASSERT_TRUE(replace_file(path("plain/metadata"), "/* CTF 1.8 */"));
  expect_refusal({path("plain")}, "not written by Ringtail");

  begin_in_files("damaged");
  const std::string sound = begin_in_files("sound");
  crash();
  const std::string damaged = shm + "/" + list_directory(shm).value().at(0);
  run({"find", damaged, "-name", "rings-*", "-exec", "truncate", "-s", "100", "{}", "+"});
  expect_refusal({damaged}, "smaller than it should be");
  ASSERT_TRUE(replace_file(damaged + "/session", "ringtail session 9\n"));
  const Finished finished = ringtail({"--json", "recover", shm});
  EXPECT_EQ(finished.status, 1);
  const nlohmann::json said = nlohmann::json::parse(finished.out);
  EXPECT_THAT(said.at("error").at("message").get<std::string>(),
              testing::HasSubstr("damaged, or from a newer release"));
  EXPECT_EQ(said.at("sessions").at(0).at("name"), "sound");
  EXPECT_TRUE(Audit(sound).has(0, 0, 200));
}

}  // namespace
}  // namespace ringtail::test
