#pragma once

// A hand-written trace with the events that the macros for spans, requests and counters record.

#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {

inline constexpr std::uint64_t kGlobalId = 0xb000'0000'0000'0007;
inline const Who kFirstThread{10, 11, "first"};
inline const Who kSecondThread{10, 12, "second"};
inline const Who kOtherProcess{20, 20, "other"};

/// Each stream's events have to be written in order of time.
class SpanTrace : public SyntheticTrace {
 public:
  explicit SpanTrace(TraceShape shape = {.has_identity = true})
      : SyntheticTrace(std::move(shape)) {}

  /// Returns a writer for the fields. The class is declared at its first use.
  BitWriter& event(const std::string& name, const std::string& fields, std::uint64_t time,
                   const Who& who = kFirstThread) {
    const auto [entry, is_new] = ids_.try_emplace({name, fields});
    entry->second = is_new ? declare(name, fields) : entry->second;
    return stream(cpu).event(entry->second, time, who);
  }

  void begin(const std::string& name, std::uint64_t time, const std::string& url = "/",
             const Who& who = kFirstThread) {
    event(name + "_begin", "string _url;", time, who).string(url);
  }
  void end(const std::string& name, std::uint64_t began, std::uint64_t time,
           const Who& who = kFirstThread) {
    event(name + "_end", "u64 _duration_ns;", time, who).u64(time - began);
  }
  void span(const std::string& name, std::uint64_t began, std::uint64_t time,
            const std::string& url = "/") {
    begin(name, began, url);
    end(name, began, time);
  }
  /// An end that can only be paired by name.
  void bare_end(const std::string& name, std::uint64_t time, const Who& who = kFirstThread) {
    event(name + "_end", "", time, who);
  }
  void with_id(const std::string& name, std::uint64_t id, std::uint64_t time,
               const Who& who = kFirstThread) {
    event(name, "x64 _id;", time, who).u64(id);
  }
  void piece(std::uint64_t id, std::uint64_t began, std::uint64_t time, const Who& who) {
    with_id("ringtail:work_for_begin", id, began, who);
    end("ringtail:work_for", began, time, who);
  }
  /// One event is lost between the stream's last event and `time`.
  void lose_until(std::uint64_t time) {
    stream(cpu).end_packet();
    stream(cpu).lose_events(1);
    stream(cpu).end_packet(time);
  }

  /// The stream that is written to.
  unsigned cpu = 0;

 private:
  std::map<std::pair<std::string, std::string>, unsigned> ids_;
};

class SpanTraceTest : public ReadingTest {
 protected:
  std::string written() { return trace.write(path("trace")); }

  /// The row of `stats` for the spans of a name; null if there is none.
  nlohmann::json row(const std::string& name, Arguments flags = {}) {
    flags.insert(flags.begin(), {"stats", written()});
    const nlohmann::json all = json(flags);
    for (const nlohmann::json& each : all["spans"]) {
      if (each["name"] == name) {
        return each;
      }
    }
    return nullptr;
  }

  /// Expects `actual` to have the members of `expected`, which is JSON.
  static void expect_members(const nlohmann::json& actual, const std::string& expected) {
    const nlohmann::json wanted = nlohmann::json::parse(expected);
    for (const auto& [key, value] : wanted.items()) {
      EXPECT_EQ(actual.contains(key) ? actual[key] : "absent", value) << key << " in " << actual;
    }
  }

  SpanTrace trace;
};

}  // namespace ringtail::test
