#include "apps/analysis/model/source_lines.hpp"

#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <algorithm>

namespace ringtail::analysis {

SourceLines::SourceLines(Dwfl_Module* module) : dwarf_(dwfl_module_getdwarf(module, &bias_)) {
  Dwarf_CU* next = nullptr;
  Dwarf_Die unit{};
  while (dwarf_get_units(dwarf_, next, &next, nullptr, nullptr, &unit, nullptr) == 0) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &begin, &end)) > 0;) {
      // A linker moves the code that it drops to address 0.
      if (begin != 0 && begin < end) {
        ranges_.push_back({begin, end, dwarf_dieoffset(&unit)});
      }
    }
  }
  std::ranges::sort(ranges_, {}, &Range::begin);
}

std::string SourceLines::line_at(std::uint64_t address) const {
  address -= bias_;
  const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::begin);
  Dwarf_Die unit{};
  if (after == ranges_.begin() || address >= std::prev(after)->end ||
      dwarf_offdie(dwarf_, std::prev(after)->unit_offset, &unit) == nullptr) {
    return {};
  }
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  if (file == nullptr || dwarf_lineno(row, &line) != 0) {
    return {};
  }
  const std::string_view path = file;
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line);
}

}  // namespace ringtail::analysis
