// Where a Perfetto export puts spans, requests and counters.

#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/read/span_trace.hpp"

namespace ringtail::test {
namespace {

using testing::UnorderedElementsAre;

/// A message's fields by number. Perfetto's are all numbers or bytes.
struct Decoded {
  explicit Decoded(const std::string& message) {
    for (protozero::pbf_reader field(message); field.next();) {
      const unsigned tag = field.tag();
      if (field.wire_type() == protozero::pbf_wire_type::length_delimited) {
        bytes[tag] = field.get_string();
      } else {
        const bool is_fixed = field.wire_type() == protozero::pbf_wire_type::fixed64;
        numbers[tag] = is_fixed ? field.get_fixed64() : field.get_uint64();
      }
    }
  }
  std::map<unsigned, std::string> bytes;
  std::map<unsigned, std::uint64_t> numbers;
};

class PerfettoTest : public SpanTraceTest {
 protected:
  /// What Perfetto would show, which pairs each end with the last beginning on its track.
  Lines shown(Arguments flags = {}) {
    flags.insert(flags.begin(), {"export", written(), "-o", path("out.pftrace")});
    ok(flags);
    const std::string file = read_file(path("out.pftrace")).value();
    std::map<std::uint64_t, std::string> names;
    std::map<std::uint64_t, std::string> tracks;
    std::map<std::uint64_t, Lines> open;
    Lines items;
    for (protozero::pbf_reader packets(file); packets.next();) {
      Decoded packet(packets.get_string());
      Decoded name(Decoded(packet.bytes[12]).bytes[2]);
      names[name.numbers[1]] = name.bytes[2];
      Decoded track(packet.bytes[60]);
      tracks[track.numbers[1]] = track.bytes.contains(4)   ? Decoded(track.bytes[4]).bytes[5]
                                 : track.bytes.contains(8) ? "counter " + track.bytes[2]
                                                           : "async";
      Decoded event(packet.bytes[11]);
      const std::string time = std::to_string(packet.numbers[8] - kSyntheticOrigin);
      const std::string what = tracks[event.numbers[11]] + ": " + names[event.numbers[10]];
      const std::string flow =
          event.numbers.contains(47) ? " flow " + std::to_string(event.numbers[47]) : "";
      Lines& stack = open[event.numbers[11]];
      if (const std::uint64_t type = event.numbers[9]; type == 1) {
        stack.push_back(fmt::format("{}{} {}", what, flow, time));
      } else if (type == 2) {
        items.push_back(stack.at(stack.size() - 1) + "-" + time);
        stack.pop_back();
      } else if (type == 3 && names[event.numbers[10]] != "lost") {
        items.push_back(fmt::format("{} {}", what, time));
      } else if (type == 4) {
        items.push_back(fmt::format("{}{} at {}", what, event.numbers[30], time));
      }
    }
    for (const auto& [track, stack] : open) {
      EXPECT_THAT(stack, testing::IsEmpty());
    }
    return items;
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
