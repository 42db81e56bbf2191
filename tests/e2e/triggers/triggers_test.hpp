#pragma once

#include <sstream>

#include "tests/e2e/control/control_test.hpp"

namespace ringtail::test {

inline Arguments words_of(const std::string& line, const Arguments& more = {}) {
  std::istringstream stream(line);
  Arguments words{std::istream_iterator<std::string>(stream), {}};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Triggers : public ScriptedTest {
 protected:
  /// Adds the trigger "t".
  void when(const std::string& line, const Arguments& more = {}) const {
    ok(words_of("add-trigger --name t --condition " + line, more));
  }

  nlohmann::json listed() const { return json({"list-triggers"}).at("triggers").at(0); }

  /// Its final status.
  nlohmann::json removed() const { return json({"remove-trigger", "t"}).at("trigger"); }

  std::vector<nlohmann::json> notifications(const std::string& flags = "--timeout 0") const {
    std::vector<nlohmann::json> all;
    for (const std::string& line :
         split_lines(ok(words_of("notifications --kept --json " + flags)))) {
      all.push_back(nlohmann::json::parse(line));
    }
    return all;
  }

  nlohmann::json first_notification() const {
    return notifications("--count 1 --timeout 60s").at(0);
  }

  void start_flight_recorder() const {
    ok({"create", "flight", "--snapshot", "-o", path("snapshots")});
    ok({"enable-event", "-a"});
    ok({"start"});
  }

  Lines snapshots() const {
    Lines paths;
    for (const auto& entry : std::filesystem::directory_iterator(path("snapshots"))) {
      paths.push_back(entry.path());
    }
    return paths;
  }
};

}  // namespace ringtail::test
