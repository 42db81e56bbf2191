#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "tests/support/lttng_peer.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {

using testing::ElementsAre;
using testing::HasSubstr;

inline const std::string kAgentPrograms = RINGTAIL_SOURCE_DIR "/tests/e2e/agents/programs/";
inline constexpr const char* kNotForSanitized =
    "a sanitized library cannot be loaded into a program that is not";

/// Where the value of the field `name` is in a line of babeltrace2's; nowhere is {0, 0}.
inline std::pair<std::size_t, std::size_t> location_of(const std::string& line,
                                                       const std::string& name) {
  const std::size_t label = line.find(" " + name + " = ");
  if (label == std::string::npos) {
    return {};
  }
  const std::size_t begin = label + name.size() + 4;
  const std::size_t end =
      line[begin] == '"' ? line.find('"', begin + 1) + 1 : line.find_first_of(", ", begin);
  return {begin, end - begin};
}

/// The values of one field, without quotes, in the events that have it.
inline Lines values_of(const Lines& events, const std::string& name) {
  Lines values;
  for (const std::string& line : events) {
    if (const auto [begin, size] = location_of(line, name); size != 0) {
      values.push_back(line.substr(begin, size));
      std::erase(values.back(), '"');
    }
  }
  return values;
}

/// The events with "_" for the values that differ from run to run.
inline Lines masked(Lines events, const Lines& names) {
  for (std::string& line : events) {
    for (const std::string& name : names) {
      if (const auto [begin, size] = location_of(line, name); size != 0) {
        line.replace(begin, size, "_");
      }
    }
  }
  return events;
}

inline Lines containing(Lines lines, const std::string& text) {
  std::erase_if(lines, [&](const auto& line) { return line.find(text) == std::string::npos; });
  return lines;
}

/// What LTTng records of `command`, which logs `count` times, in the domain that `flag` names.
/// Its Java agent waits a fixed 3 s for the daemon and then goes on unrecorded, hence the attempts.
inline Lines logged_by_lttng(LttngPeer& peer, const std::string& flag, const Arguments& command,
                             std::size_t count) {
  Lines events;
  for (int attempt = 0; attempt < 4 && events.size() < count; ++attempt) {
    const std::string trace = peer.record({flag, "--all"}, command);
    events = std::filesystem::exists(trace + "/ust") ? bare_events(trace) : Lines{};
  }
  return events;
}

/// Has a running session with no rules.
class AgentTest : public TracingTest {
 protected:
  void SetUp() override {
    if (kSanitized) {
      GTEST_SKIP() << kNotForSanitized;
    }
    TracingTest::SetUp();
    ok({"create", "logs", "-o", path("logs")});
    ok({"start"});
  }

  /// Starts `command` as a user would, after the exports of `compat-env`.
  Process start_switched(const Arguments& command, const Environment& more = {}) const {
    Arguments line{"sh", "-c", R"sh(eval "$("$0" compat-env)" && exec "$@")sh",
                   product_program("ringtail")};
    line.insert(line.end(), command.begin(), command.end());
    return start_program(line, more);
  }

  Lines logged() const {
    ok({"stop"});
    return bare_events(path("logs"));
  }
};

}  // namespace ringtail::test
