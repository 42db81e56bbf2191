#include <boost/algorithm/hex.hpp>
#include <protozero/pbf_reader.hpp>
#include <thread>

#include "tests/e2e/fleet/http_peer.hpp"
#include "tests/e2e/read/span_trace.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

/// The strings or messages with this number in a message.
Lines nested(const std::string& message, unsigned number) {
  Lines found;
  for (protozero::pbf_reader fields(message); fields.next(number);) {
    found.push_back(fields.get_string());
  }
  return found;
}

struct OtlpSpan {
  std::string trace;
  std::string id;
  std::string parent;
  /// Each value is an encoded AnyValue.
  std::map<std::string, std::string> attributes;
  Lines events;
};

std::multimap<std::string, OtlpSpan> spans_in(const std::string& request) {
  std::multimap<std::string, OtlpSpan> spans;
  for (const std::string& of_process : nested(request, 1)) {
    for (const std::string& bytes : nested(nested(of_process, 2).at(0), 2)) {
      const auto id = [&](unsigned number) {
        const Lines found = nested(bytes, number);
        return found.empty() ? "" : boost::algorithm::hex_lower(found[0]);
      };
      OtlpSpan span{id(1), id(2), id(4)};
      for (const std::string& attribute : nested(bytes, 9)) {
        EXPECT_TRUE(
            span.attributes.emplace(nested(attribute, 1).at(0), nested(attribute, 2).at(0)).second);
      }
      for (const std::string& event : nested(bytes, 11)) {
        span.events.push_back(nested(event, 2).at(0));
      }
      spans.emplace(nested(bytes, 5).at(0), std::move(span));
    }
  }
  return spans;
}

class Otlp : public SpanTraceTest {
 protected:
  /// By name.
  std::map<std::string, OtlpSpan> exported(const std::string& directory, Arguments flags = {}) {
    flags.insert(flags.begin(), {"export", directory, "-o", path("spans.otlp")});
    const nlohmann::json summary = json(flags);
    warnings = summary.value("warnings", nlohmann::json()).dump();
    const auto spans = spans_in(read_file(path("spans.otlp")).value());
    EXPECT_EQ(summary["count"], spans.size());
    return {spans.begin(), spans.end()};
  }

  std::string warnings;
};

TEST_F(Otlp, ARequestsWorkInAnotherThreadIsBelowItAndItsTraceparent) {
  ok({"record", "-o", path("traces"), "--", "sh", "-c",
      "printf 'open 1\\nfinish 1\\nopen 2\\n' | " + test_program("fleet_workload")});
  auto spans = exported(path("traces"));
  EXPECT_THAT(warnings, HasSubstr("left out 1 span that cannot be timed"));
  const OtlpSpan& request = spans["web:request"];
  const OtlpSpan& query = spans["db:query"];
  EXPECT_EQ(request.parent, "00000000000000aa");
  EXPECT_EQ(spans["ringtail:work_for"].parent, request.id);
  EXPECT_EQ(query.parent, spans["ringtail:work_for"].id);
  EXPECT_EQ(query.trace, "0123456789abcdef0123456789abcdef");
  EXPECT_THAT(query.events, ElementsAre("db:hit"));
  const auto text = [](const OtlpSpan& span, const std::string& key) {
    return nested(span.attributes.at(key), 1).at(0);
  };
  EXPECT_EQ(text(request, "url") + text(request, "end_url") + text(request, "status_label"),
            "/a/bok");
  EXPECT_EQ(text(query, "table"), "caf\u00e9\ufffd");
  EXPECT_EQ(text(query, "big"), "18446744073709551615");
  EXPECT_EQ(nested(nested(query.attributes.at("rows"), 5).at(0), 1).size(), 2U);
  EXPECT_THAT(nested(query.attributes.at("none"), 5), ElementsAre(""));

  // Ids do not depend on the choice, and no parent is missing.
  auto chosen = exported(path("traces"), {"-e", "web:*,db:*"});
  EXPECT_EQ(chosen["db:query"].id, query.id);
  EXPECT_EQ(chosen["db:query"].parent, request.id);
  EXPECT_EQ(exported(path("traces"), {"-e", "db:*"})["db:query"].parent, "");
}

TEST_F(Otlp, ParentsFollowNestingAndSharedIdsButNotInterleaving) {
  trace.begin("app:outer", 10);
  trace.span("app:inner", 20, 30);
  trace.with_id("rpc:call_begin", kGlobalId, 40);
  trace.end("app:outer", 10, 50);
  trace.with_id("rpc:serve_begin", kGlobalId, 60, kOtherProcess);
  trace.with_id("rpc:serve_end", kGlobalId, 70, kOtherProcess);
  trace.with_id("rpc:call_end", kGlobalId, 80);
  trace.begin("co:task", 100);
  trace.begin("co:task", 110);
  trace.span("co:step", 120, 130);
  trace.end("co:task", 100, 140);
  trace.end("co:task", 110, 150);
  trace.event("app:alone", "", 200);
  auto spans = exported(written());
  EXPECT_EQ(spans["app:outer"].parent, "");
  EXPECT_EQ(spans["app:inner"].parent, spans["app:outer"].id);
  EXPECT_EQ(spans["rpc:call"].parent, spans["app:outer"].id);
  EXPECT_EQ(spans["rpc:serve"].parent, spans["rpc:call"].id);
  EXPECT_EQ(spans["rpc:serve"].trace, spans["app:outer"].trace);
  EXPECT_EQ(spans["co:step"].parent, "");
  EXPECT_NE(spans["co:step"].trace, spans["app:outer"].trace);
  EXPECT_THAT(warnings, HasSubstr("1 event outside any span"));
}

TEST_F(Otlp, OnlyAValidTraceparentGivesIds) {
  const std::string ids = "-0123456789abcdef0123456789abcdef-00000000000000aa-01";
  const Lines headers{
      "01" + ids + "-more", "ff" + ids, "00" + ids + "-more",
      "0G" + ids,           "00-",      "00-" + std::string(32, '0') + ids.substr(33)};
  for (std::size_t index = 0; index < headers.size(); ++index) {
    const std::string name = "web:r" + std::to_string(index);
    trace.event(name + "_begin", "string _traceparent;", 10 * index).string(headers[index]);
    trace.end(name, 10 * index, 10 * index + 5);
  }
  for (const auto& [name, span] : exported(written())) {
    EXPECT_EQ(span.parent, name == "web:r0" ? "00000000000000aa" : "") << name;
  }
  EXPECT_THAT(warnings, HasSubstr("invalid traceparent of 5 spans"));
}

class OtlpEndpoint : public SpanTraceTest {
 protected:
  void SetUp() override {
    for (std::uint64_t time = 0; time < 50; time += 10) {
      trace.span("web:request", time, time + 5);
    }
  }

  Process start_export(Arguments flags = {}, const std::string& headers = "") {
    flags.insert(flags.begin(), {"export", written(), "--endpoint", port_.url("http")});
    return start_ringtail(flags, {"no_proxy=*", "OTEL_EXPORTER_OTLP_HEADERS=" + headers});
  }

  /// Answers the next request, or without a `status` hangs up on it.
  HttpMessage answer(const std::string& status, const std::string& body = "") {
    pollfd waiting{port_.listen(), POLLIN};
    EXPECT_EQ(::poll(&waiting, 1, 60'000), 1);
    const UniqueFd socket(waiting.revents != 0 ? ::accept(waiting.fd, nullptr, nullptr) : -1);
    HttpMessage request = receive_http(socket.get());
    if (!status.empty()) {
      send_http(socket.get(), "HTTP/1.1 " + status, body);
    }
    return request;
  }

  /// Expects the end of `program`, without a further request.
  void expect_end(Process& program, int status, const std::string& part) {
    const Finished finished = program.wait();
    EXPECT_EQ(finished.status, status) << finished.err;
    EXPECT_THAT(finished.out + finished.err, HasSubstr(part));
    pollfd waiting{port_.listen(), POLLIN};
    EXPECT_EQ(::poll(&waiting, 1, 0), 0);
  }

  ReservedPort port_;
};

TEST_F(OtlpEndpoint, GetsBatchesAndTheSameAgainAfterWhatMayPass) {
  port_.listen();
  Process program =
      start_export({"--batch-size", "2", "--header", "X-Team=a,b", "--retry-for", "2min"},
                   "x-key=s%20t, x-team=other");
  const HttpMessage first = answer("502 Bad Gateway");
  for (const char* part : {"POST /v1/traces ", "content-type: application/x-protobuf\r\n",
                           "x-key: s t\r\n", "x-team: a,b\r\n"}) {
    EXPECT_THAT(first.head, HasSubstr(part));
  }
  EXPECT_EQ(spans_in(first.body).size(), 2U);
  EXPECT_EQ(answer("").body, first.body);
  EXPECT_EQ(answer("200 OK").body, first.body);
  const auto before = std::chrono::steady_clock::now();
  const std::string second = answer("429 Too Many Requests\r\nRetry-After: 1").body;
  EXPECT_EQ(answer("200 OK").body, second);
  EXPECT_GE(std::chrono::steady_clock::now() - before, std::chrono::seconds(1));
  answer("503 Service Unavailable");
  answer("504 Gateway Timeout");
  const std::string third = answer("200 OK").body;
  expect_end(program, 0, "Sent 5 spans");
  EXPECT_EQ(spans_in(first.body + second + third).size(), 5U);
}

TEST_F(OtlpEndpoint, IsNotAskedAgainAfterAPartialSuccessOrARefusal) {
  port_.listen();
  Process partial = start_export({"--batch-size", "3"});
  answer("200 OK", "\x0a\x0b\x08\x02\x12\x07too old");
  answer("200 OK");
  expect_end(partial, 1, "says 'too old'");
  for (const std::string status : {"400", "413", "500"}) {
    Process refused = start_export({"--batch-size", "3"});
    answer("200 OK");
    answer(status + " No", "\x12\x04no\x1b!");
    expect_end(refused, 1, "accepted 3 spans: it answers with status " + status + ", 'no\\x1b!'");
  }
  Process put_off = start_export();
  answer("503 Busy\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT");
  expect_end(put_off, 1, "beyond --retry-for");
  Process misled = start_export();
  answer("200 OK", "<html>");
  expect_end(misled, 0, "is not OTLP");
}

TEST_F(OtlpEndpoint, IsSentToAsInTheManual) {
  trace.write(path("traces"));
  port_.listen();
  std::jthread receiver([this] { EXPECT_EQ(spans_in(answer("200 OK").body).size(), 5U); });
  run_script(*this,
             substituted(code_block("docs/reading.md", "--endpoint"), "http://localhost:4318",
                         port_.url("http")),
             {"no_proxy=*"});
  EXPECT_EQ(spans_in(read_file(path("spans.otlp")).value()).size(), 5U);
}

TEST_F(OtlpEndpoint, ThatIsAbsentOrMisspeltIsNamed) {
  const Finished absent = start_export({"--retry-for", "1ms"}).wait();
  expect_one_line(absent, 1, "cannot send to " + port_.url("http") + "/v1/traces");
  expect_one_line(start_export({"--header", "key=a\r\nb: c"}).wait(), 2, "on one line");
  expect_one_line(start_export({"--batch-size", "0"}).wait(), 2, "at least one");
  expect_one_line(start_export({"--format", "csv"}).wait(), 2, "only the format otlp");
  expect_one_line(ringtail({"export", written(), "--endpoint", "file://" + path("x")}), 2,
                  "no URL");
  expect_one_line(ringtail({"export", written(), "--retry-for", "1s"}), 2, "needs --endpoint");
}

TEST(HttpLibraries, AreLoadedByNoProgramAtItsStart) {
  for (const char* name : {"ringtail", "ringtaild", "ringtail-relayd", "../lib/libringtail.so"}) {
    const std::string libraries = run({"ldd", product_program(name)}).out;
    EXPECT_THAT(libraries, HasSubstr("libc.so"));
    EXPECT_THAT(libraries, testing::Not(testing::ContainsRegex("libcurl|httplib"))) << name;
  }
}

}  // namespace
}  // namespace ringtail::test
