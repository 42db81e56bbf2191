#pragma once

#include <string>
#include <vector>

#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

/// Every column but the last is aligned to the right, so the last may be of any length.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> heading) { add(std::move(heading)); }

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  /// Prints nothing if there is no row. `count` is how many there would be without a limit.
  void print(TextBuffer& out, std::size_t count = 0) const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace ringtail::analysis
