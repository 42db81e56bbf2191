#include "apps/analysis/text/text_table.hpp"

#include "apps/analysis/text/count_text.hpp"
#include "apps/analysis/text/escape.hpp"

namespace ringtail::analysis {

void TextTable::print(TextBuffer& out, std::size_t count) const {
  if (rows_.size() == 1) {
    return;
  }
  std::vector<std::size_t> widths(rows_[0].size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  out << '\n';
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      out << std::string(widths[column] + 2 - row[column].size(), ' ') << row[column];
    }
    append_printable(out << (row.back().empty() ? "" : "  "), row.back());
    out << '\n';
  }
  if (count >= rows_.size()) {
    out << "  and " << grouped(count - rows_.size() + 1) << " more; --top 0 shows all\n";
  }
}

}  // namespace ringtail::analysis
