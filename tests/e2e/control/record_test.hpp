#pragma once

#include "tests/e2e/control/control_test.hpp"

namespace ringtail::test {

class Record : public testing::Test, public Tracing {
 protected:
  /// Without default contexts, into `trace_`.
  Arguments recording(const Arguments& flags, const Arguments& lines = {}) const {
    Arguments arguments{"record", "--no-context", "-o", trace_};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    arguments.insert(arguments.end(), {"--", scripted_});
    arguments.insert(arguments.end(), lines.begin(), lines.end());
    return arguments;
  }

  /// The same for a shell script, in which $0 is `scripted` and $1 a directory for its files.
  Arguments recording_script(const std::string& script, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"record", "--no-context", "-o", trace_});
    flags.insert(flags.end(), {"--", "bash", "-c", script, scripted_, path("")});
    return flags;
  }

  /// `ringtail` with `arguments`, run by the command `before`.
  static Arguments behind(Arguments before, const Arguments& arguments) {
    before.push_back(product_program("ringtail"));
    before.insert(before.end(), arguments.begin(), arguments.end());
    return before;
  }

  const std::string scripted_ = test_program("scripted");
  const std::string trace_ = path("out/trace");
};

}  // namespace ringtail::test
