#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct Dwarf;
struct Dwfl_Module;

namespace ringtail::analysis {

/// Finds the source line of an address. libdwfl's own search needs .debug_aranges, which Clang does
/// not write, so this one goes by the ranges of each compilation unit.
class SourceLines {
 public:
  explicit SourceLines(Dwfl_Module* module);

  /// "file.c:12", or empty.
  std::string line_at(std::uint64_t address) const;

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t unit_offset;
  };

  std::uint64_t bias_ = 0;
  Dwarf* dwarf_;
  /// Sorted by `begin`.
  std::vector<Range> ranges_;
};

}  // namespace ringtail::analysis
