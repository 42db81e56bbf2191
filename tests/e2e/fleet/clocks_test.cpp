#include "protocol/ctf/clock_measurement.hpp"
#include "tests/e2e/read/span_trace.hpp"
#include "tests/e2e/remote/remote_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

std::int64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

class MeasuredClock : public RemoteTest {
 protected:
  /// Expects the offset to be known as well as `stats` says, and returns that bound.
  std::int64_t expect_offset(const std::string& trace, std::int64_t expected) const {
    const nlohmann::json clocks = json({"stats", trace}).at("clocks");
    EXPECT_EQ(clocks.size(), 1U) << trace;
    EXPECT_EQ(clocks.at(0).at("host"), host());
    const std::int64_t error = clocks.at(0).at("error_ns");
    EXPECT_LE(std::abs(clocks.at(0).at("offset_ns").get<std::int64_t>() - expected), error);
    EXPECT_LT(error, kSecond);
    return error;
  }
};

TEST_F(MeasuredClock, OfASenderThatIsFiveSecondsBehindIsCorrectedInEveryChunk) {
  ASSERT_TRUE(replace_file(path("step"), "12345"));
  stop_daemon();
  start_daemon({}, {"LD_PRELOAD=" RINGTAIL_CLOCK_SHIM, "HAZARD_CLOCK_FILE=" + path("step"),
                    "ASAN_OPTIONS=verify_asan_link_order=0"});
  start_relay();
  start_streaming({"--set-url", control_.url() + "/t"});
  const std::string trace = stored() + "/" + host() + "/t";
  const std::int64_t before = wall_clock_ns();
  play({"count 2"});
  ok({"rotate"});
  play({"count 3"});
  ok({"stop"});
  kill_relay();
  start_relay();
  ok({"start"});
  play({"count 4"});
  ok({"rotate"});
  play({"count 5"});
  finish("s");
  const std::int64_t after = wall_clock_ns();

  const std::int64_t error = expect_offset(trace, 5 * kSecond);
  const Lines chunks = files_named(trace, "metadata");
  EXPECT_GE(chunks.size(), 3U);
  for (const std::filesystem::path metadata : chunks) {
    expect_offset(metadata.parent_path(), 5 * kSecond);
  }
  const nlohmann::json corrected = json({"stats", trace});
  EXPECT_EQ(corrected["count"], 14);
  EXPECT_GE(corrected["begin_ns"], before - error);
  EXPECT_LE(corrected["end_ns"], after + error);
  EXPECT_THAT(ok({"stats", trace}), HasSubstr("Clock offset"));
  EXPECT_EQ(ok({"view", trace, "--clock-offset", "*=0"}), run({"babeltrace2", trace}).out);
}

TEST_F(MeasuredClock, ThatAgreesWithTheRelaysIsLeftAloneAlsoInASnapshot) {
  start_relay();
  start_streaming({"--snapshot", "--set-url", control_.url()});
  play({"count 3"});
  ok({"snapshot", "record"});
  expect_offset(stored(), 0);
  EXPECT_EQ(ok({"view", stored()}), run({"babeltrace2", stored()}).out);
}

TEST_F(MeasuredClock, KeepsItsDriftAcrossAKilledRelayAndIsAbsentForAnEarlierSender) {
  const std::string file = stored() + "/far/t/ust/x/" + kClockFile;
  std::uint64_t sequence = 0;
  const auto connect_and_send = [&](std::optional<std::uint64_t> reading) {
    RawSender sender(control_);
    ASSERT_EQ(sender.say(stream::Hello{1, "far", "s", "0", "t"}), "");
    sender.serial = 10 * ++sequence;
    const std::string answer =
        reading ? stream::encode_frame(0, stream::ClockReading{*reading}) : "";
    ASSERT_EQ(sender.say_bytes(answer + stream::encode_frame(1, stream::Metadata{"ust/x"}, "m")),
              "");
    PacketHeader header{.sequence = sequence};
    header.content_bits = header.packet_bits = sizeof header * 8;
    ASSERT_EQ(sender.say(stream::Packet{{"ust/x", "c"}}, std::string(stream::bytes_of(header))),
              "");
  };
  start_relay();
  connect_and_send(std::nullopt);
  EXPECT_FALSE(std::filesystem::exists(file));
  connect_and_send(1000 * kSecond);
  kill_relay();
  start_relay();
  connect_and_send(3000 * kSecond);
  const auto measured = ClockMeasurement::parse(read_file(file).value());
  ASSERT_TRUE(measured);
  EXPECT_EQ(measured->first, 1000 * kSecond);
  EXPECT_EQ(measured->last, 3000 * kSecond);
  EXPECT_NEAR(measured->error(), 1000 * kSecond, 100 * kSecond);

  RawSender sender(control_);
  ASSERT_EQ(sender.say(stream::Hello{2, "far", "s", "0"}), "");
  EXPECT_THAT(sender.say(stream::ClockReading{UINT64_MAX}), HasSubstr("out of range"));
}

/// A request leaves "base" at 1 µs, and is answered at 3 µs by "arm2", whose clock is 1.5 s ahead.
class TwoHosts : public ReadingTest {
 protected:
  void SetUp() override {
    SpanTrace base({.has_identity = true, .uuid = 1, .environment = "hostname = \"base\";"});
    base.with_id("rpc:call_begin", kGlobalId, 1000);
    base.write(path("traces/base"));
    SpanTrace arm({.has_identity = true, .uuid = 2, .environment = "hostname = \"arm2\";"});
    arm.with_id("rpc:call_end", kGlobalId, 1'500'003'000);
    arm.write(path("traces/arm2"));
  }

  void measure(const std::string& host, std::int64_t from, std::int64_t to) const {
    const ClockMeasurement measured{0, 0, kSyntheticOrigin + from, kSyntheticOrigin + to, 200};
    ASSERT_TRUE(replace_file(path("traces/" + host + "/" + kClockFile), measured.text()));
  }

  nlohmann::json stats(Arguments flags = {}) const {
    flags.insert(flags.begin(), {"stats", path("traces")});
    return json(flags);
  }
};

TEST_F(TwoHosts, AreOnOneTimelineByMeasurementOrByHand) {
  EXPECT_EQ(stats()["spans"][0]["max_ns"], 1'500'002'000);
  EXPECT_THAT(stats()["warnings"], testing::IsEmpty());
  measure("arm2", -1'500'000'100, -1'499'999'900);
  EXPECT_THAT(stats()["warnings"].dump(), HasSubstr("no relay has measured the clock of 'base'"));
  measure("base", -50, 150);
  EXPECT_EQ(stats()["spans"][0]["max_ns"], 2000);
  EXPECT_EQ(stats()["clocks"], R"([{"host": "arm2", "offset_ns": -1500000000, "error_ns": 100},
                                   {"host": "base", "offset_ns": 0, "error_ns": 150}])"_json);
  EXPECT_EQ(stats({"--begin", "+1us", "--end", "+3us"})["count"], 1);

  const nlohmann::json by_hand = stats({"--clock-offset", "a*=-1s"});
  EXPECT_EQ(by_hand["spans"][0]["max_ns"], 500'002'000);
  EXPECT_EQ(by_hand["clocks"][0],
            R"({"host":"arm2","offset_ns":-1000000000,"error_ns":null})"_json);

  measure("arm2", -1'498'000'000, -1'502'000'000);
  EXPECT_EQ(stats()["clocks"][0]["error_ns"], 2'000'200);
  EXPECT_THAT(stats()["warnings"].dump(), HasSubstr("'arm2' drifted by 4.00 ms"));
}

TEST_F(TwoHosts, AreChosenAsTheManualSays) {
  const Lines lines =
      split_lines(run_script(*this, code_block("docs/reading.md", "--host 'arm*'"), {"TZ=UTC"}));
  EXPECT_THAT(lines, ElementsAre(testing::StartsWith("[12:00:00.000003000]"), HasSubstr(" base "),
                                 testing::StartsWith("[12:00:01.500003000]")));
}

TEST_F(TwoHosts, NameWhatIsWrongWithAChoiceOrAMeasurement) {
  const auto view = [&](const std::string& flag, const std::string& value) {
    return ringtail({"view", path("traces"), flag, value});
  };
  expect_one_line(view("--host", "bose"), 1, "no host matches 'bose'; did you mean 'base'");
  expect_one_line(view("--clock-offset", "bose=1s"), 0, "no host matches 'bose'");
  expect_one_line(view("--clock-offset", "5s"), 2, "is not HOST=TIME");
  expect_one_line(view("--clock-offset", "base=5"), 2, "needs a unit");
  expect_one_line(view("--clock-offset", "base=soon"), 2, "--clock-offset: ");
  expect_one_line(view("--clock-offset", "base=-9000000000s"), 2, "73 years");
  ASSERT_TRUE(replace_file(path("traces/base/.clock"), "ringtail clock 1\n0\n"));
  expect_one_line(view("--host", "base"), 1, "is no measurement of a clock");
}

}  // namespace
}  // namespace ringtail::test
