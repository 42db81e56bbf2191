#pragma once

#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {

using testing::Not;

inline const std::string kStackPrograms = RINGTAIL_SOURCE_DIR "/tests/e2e/stacks";

/// "FILE:LINE" for the line of a program in this folder that ends with the comment "// in `mark`".
inline std::string marked_line(const std::string& file, const std::string& mark) {
  std::ifstream source(kStackPrograms + "/" + file);
  int number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    if (line.ends_with("// in " + mark)) {
      return file + ":" + std::to_string(number);
    }
  }
  throw std::runtime_error(file + " has no line in " + mark);
}

}  // namespace ringtail::test
