#include <cmath>
#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {
namespace {

constexpr const char* kReadTestDirectory = RINGTAIL_SOURCE_DIR "/tests/e2e/read";

class ExportTest : public ReadingTest {
 protected:
  ExportTest() {
    SyntheticTrace trace({.has_identity = true});
    trace.declare("app:job_begin", "u64 _big; s64 _small; f64 _ratio; string _text;");
    trace.declare("app:job_end");
    trace.declare("app:note",
                  "enum : u8 { off, on } _state; s32 _pair[2]; f64 _odd; string _host;");
    trace.stream()
        .event(0, 1, {10, 11, "early"})
        .u64(~0ULL)
        .u64(1ULL << 63)
        .f64(0.1)
        .string(kUnrulyText);
    trace.stream()
        .event(2, 2, {10, 11, "worker"})
        .u8(1)
        .u32(-1)
        .u32(2)
        .f64(NAN)
        .string(std::string(300, 'x'));
    trace.stream().event(1, 3, {10, 11, "worker"});
    trace.stream().end_packet();
    trace.stream().lose_events(4);
    trace.stream().event(0, 4, {10, 10, "main"}).u64(0).u64(0).f64(0).string("");
    trace.write(path("trace"));
  }

  /// What Python makes of an export to a file of this name.
  std::string read_back(const std::string& name) {
    const Finished exported = read({"export", path("trace"), "-o", path(name)});
    EXPECT_EQ(exported.out, "Wrote 4 events to " + path(name) + "\n");
    EXPECT_THAT(exported.err, HasSubstr("lost 4 events"));
    EXPECT_EQ(read_file(path(name))->find('\x1b'), std::string::npos);
    const Finished parsed =
        run({"python3", kReadTestDirectory + std::string("/read_back.py"), path(name)});
    EXPECT_EQ(parsed.status, 0) << parsed.err;
    return parsed.out;
  }

  /// What protoc makes of a Perfetto export, on one line.
  std::string decoded_perfetto() {
    const Finished decoded =
        in_shell("$0 export --format perfetto $1 | protoc --decode=Trace -I '" +
                     std::string(kReadTestDirectory) + "' track_events.proto | tr -s ' \\n' ' '",
                 path("trace"));
    EXPECT_EQ(decoded.status, 0) << decoded.err;
    EXPECT_EQ(decoded.err.find("UTF-8"), std::string::npos) << decoded.err;
    return decoded.out;
  }

  static void expect_all(const std::string& text, const Lines& parts) {
    for (const std::string& part : parts) {
      EXPECT_THAT(text, HasSubstr(part));
    }
  }
};

TEST_F(ExportTest, JsonLinesAreExactAndValid) {
  expect_all(read_back("out.jsonl"),
             {"0.timestamp_ns=1772366400000000001\n0.host='box'\n0.event='app:job_begin'\n",
              "0.context.vtid=11\n", "0.fields.big=18446744073709551615\n",
              "0.fields.small=-9223372036854775808\n", "0.fields.ratio=0.1\n",
              R"(0.fields.text='=1+2,"q"\n</script>)", R"(\x1b[2J\x9b\ufffd caf\xe9')",
              "1.fields.state.value=1\n1.fields.state.labels=['on']\n", "1.fields.pair=[-1, 2]\n",
              "1.fields.odd='NaN'\n", "3.context.procname='main'\n"});
  EXPECT_EQ(ok({"view", "--json", path("trace")}), read_file(path("out.jsonl")));
}

TEST_F(ExportTest, CsvIsExactAndHasNoFormula) {
  expect_all(
      read_back("out.csv"),
      {"0.timestamp_ns='1772366400000000001'\n0.host='box'\n0.event='app:job_begin'\n",
       "0.vtid='11'\n", "0.big='18446744073709551615'\n0.small='-9223372036854775808'\n",
       R"(0.text='\'=1+2,"q"\n</script>)", R"(\\x1b[2J\\xc2\\x9b\\xff caf\xe9')", "1.big=''\n",
       "1.state='1'\n1.state_label='on'\n1.pair='[-1,2]'\n1.odd='nan'\n", "1.field_host='xxx"});
  EXPECT_EQ(ok({"export", path("trace"), "--format", "csv", "-e", "*_end"}),
            "timestamp_ns,host,event,cpu_id,vpid,vtid,procname\n"
            "1772366400000000003,box,app:job_end,0,10,11,worker\n");
}

TEST_F(ExportTest, RowsOfAPerProcessTraceNameTheProcess) {
  SyntheticTrace trace({.environment = "hostname = \"@box\"; vpid = 77; procname = \"app\";"});
  trace.declare("tick");
  trace.stream().event(0, 0);
  trace.write(path("own"));
  EXPECT_EQ(nlohmann::json::parse(ok({"export", path("own")}))["context"]["vpid"], 77);
  EXPECT_EQ(ok({"export", path("own"), "--format", "csv"}),
            "timestamp_ns,host,event,vpid,cpu_id\n1772366400000000000,'@box,tick,77,0\n");
}

TEST_F(ExportTest, PerfettoHasSlicesInstantsNamedThreadsAndLoss) {
  const std::string text = decoded_perfetto();
  expect_all(text, {R"(process { pid: 10 process_name: "main" process_labels: "box" })",
                    R"(thread { pid: 10 tid: 11 thread_name: "worker" })",
                    R"(event_names { iid: 1 name: "app:job" })", "timestamp: 1772366400000000001",
                    "type: BEGIN name_iid: 1 track_uuid: 3", "type: END track_uuid: 3",
                    "uint_value: 18446744073709551615", "int_value: -9223372036854775808",
                    "double_value: 0.1", R"(string_value: "on")", std::string(300, 'x'),
                    R"(string_value: "[-1,2]")", R"(name: "Lost events")",
                    R"(uint_value: 4 name: "events")", "type: INSTANT",
                    R"(bool_value: true name: "unfinished" } type: END track_uuid: 5)"});
}

TEST_F(ExportTest, PerfettoHasCountersOfEveryTypeAndFlows) {
  SyntheticTrace more({.has_identity = true, .uuid = 0x22});
  more.stream().event(more.declare("app:debt", "s32 _counter;"), 10).u32(-5);
  more.stream().event(more.declare("app:load", "f64 _counter;"), 11).f64(0.25);
  more.stream().event(more.declare("app:huge", "u64 _counter;"), 12).u64(~0ULL);
  more.stream().event(more.declare("app:order_begin", "x64 _id;"), 13).u64(1);
  more.stream().event(more.declare("app:order_end", "x64 _id;"), 14).u64(1);
  more.write(path("trace/more"));
  expect_all(decoded_perfetto(), {R"(name: "app:debt" parent_uuid: 2 counter { })",
                                  " counter_value: -5 ", "double_counter_value: 0.25",
                                  "double_counter_value: 1.8446744073709552e+19", "flow_ids: 1"});
}

TEST_F(ExportTest, PerfettoKeepsHostsWithEqualIdsApart) {
  SyntheticTrace other({.has_identity = true, .uuid = 0x22, .environment = "hostname = \"far\";"});
  other.declare("tick");
  other.stream().event(0, 9, {10, 11, "twin"});
  other.write(path("trace/far"));
  expect_all(decoded_perfetto(), {R"(pid: 10 process_name: "main on box")",
                                  R"(pid: 5000000 process_name: "twin (10) on far")",
                                  "pid: 5000000 tid: 5000001 thread_name: \"twin (11)\""});
}

TEST_F(ExportTest, RefusesWhatItCannotOrShouldNotWrite) {
  EXPECT_EQ(read({"export", path("trace"), "-o", path("out.txt")}).status, 2);
  EXPECT_EQ(read({"export", path("trace"), "--format", "xml"}).status, 2);
  EXPECT_THAT(read({"export", path("trace"), "-o", path("no/out.csv")}).err,
              HasSubstr("No such file"));
  const std::string stream = path("trace/channel_0");
  const auto size = std::filesystem::file_size(stream);
  std::filesystem::create_symlink(stream, path("link.csv"));
  for (const std::string& target : {stream, path("link.csv")}) {
    EXPECT_THAT(read({"export", path("trace"), "--format", "csv", "-o", target}).err,
                HasSubstr("a trace's own files"));
  }
  EXPECT_EQ(std::filesystem::file_size(stream), size);
  EXPECT_EQ(json({"export", path("trace"), "-o", path("out.pftrace")})["count"], 4);
}

}  // namespace
}  // namespace ringtail::test
