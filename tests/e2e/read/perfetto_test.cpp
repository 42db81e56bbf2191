// Where a Perfetto export puts spans, requests and counters.

#include "tests/e2e/read/perfetto_items.hpp"
#include "tests/e2e/read/span_trace.hpp"

namespace ringtail::test {
namespace {

using testing::UnorderedElementsAre;

class PerfettoTest : public SpanTraceTest {
 protected:
  Lines shown(Arguments flags = {}) {
    flags.insert(flags.begin(), {"export", written(), "-o", path("out.pftrace")});
    ok(flags);
    return perfetto_items(path("out.pftrace"));
  }
};

TEST_F(PerfettoTest, SpansThatDoNotNestLeaveTheirThread) {
  trace.begin("app:loop", 0);
  trace.begin("web:get", 10);
  trace.begin("web:get", 20);
  trace.end("web:get", 10, 30);
  trace.end("web:get", 20, 40);
  trace.span("app:parse", 50, 55);
  trace.end("web:get", 15, 60);
  trace.begin("web:put", 70);
  trace.end("app:loop", 0, 80);
  trace.end("web:put", 70, 90, kSecondThread);
  EXPECT_THAT(shown(), UnorderedElementsAre("first: app:loop 0-80", "first: app:parse 50-55",
                                            "async: web:get 10-30", "async: web:get 20-40",
                                            "async: web:get 15-60", "async: web:put 70-90"));
  EXPECT_THAT(shown({"--filter", "duration_ns > 40"}),
              UnorderedElementsAre("first: app:loop 0-80", "async: web:get 15-60"));
  EXPECT_THAT(shown({"--begin", "+82ns", "--end", "+84ns"}), ElementsAre("async: web:put 70-90"));
}

TEST_F(PerfettoTest, AFlowJoinsARequestAndItsPieces) {
  trace.with_id("web:order_begin", kGlobalId, 0);
  trace.with_id("web:order_begin", 5, 1);
  trace.piece(kGlobalId, 10, 20, kSecondThread);
  trace.piece(5, 22, 24, kSecondThread);
  trace.piece(kGlobalId, 30, 40, kOtherProcess);
  trace.with_id("web:order_end", kGlobalId, 50, kOtherProcess);
  trace.with_id("web:order_end", 5, 60);
  trace.event("web:open", "s64 _counter;", 70).u64(3);
  EXPECT_THAT(shown(), UnorderedElementsAre(
                           "async: web:order flow 1 0-50", "second: ringtail:work_for flow 1 10-20",
                           "other: ringtail:work_for flow 1 30-40", "async: web:order flow 2 1-60",
                           "second: ringtail:work_for flow 2 22-24", "counter web:open: 3 at 70"));
}

TEST_F(PerfettoTest, WhatIsNotPairedIsStillThereAsEvents) {
  trace.bare_end("own:job", 5);
  trace.begin("own:job", 10);
  trace.lose_until(20);
  trace.bare_end("own:job", 30);
  trace.begin("own:job", 40);
  trace.event("own:note", "", 45);
  trace.event("own:note", "", 900, kSecondThread);
  EXPECT_THAT(shown(), UnorderedElementsAre("first: own:job_end 5", "first: own:job_begin 10",
                                            "first: own:job_end 30", "first: own:job 40-45",
                                            "first: own:note 45", "second: own:note 900"));
}

}  // namespace
}  // namespace ringtail::test
