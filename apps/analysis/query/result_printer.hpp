#pragma once

// The rows of a result, as a table for people, as CSV or as JSON.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/text/buffered_writer.hpp"
#include "apps/analysis/text/json_writer.hpp"

namespace ringtail::analysis {

enum class ResultFormat : std::uint8_t { table, csv, json };

/// What the text of a cell is. `json` is for truth values, lists, maps and structures.
enum class CellForm : std::uint8_t { text, number, json };

struct ResultColumn {
  std::string name;
  CellForm form = CellForm::text;
};

/// Nothing is NULL.
using ResultRow = std::vector<std::optional<std::string>>;

void append_cell_json(TextBuffer& out, CellForm form, std::string_view text);

/// Prints one result after another, and holds only the first rows of each.
class ResultPrinter {
 public:
  ResultPrinter(ResultFormat format, BufferedWriter& output) : format_(format), output_(output) {}

  void begin(std::vector<ResultColumn> columns);
  /// False once nothing more can be written.
  bool add(const ResultRow& row);
  bool has_begun() const { return !columns_.empty(); }
  /// In JSON, `add_members` completes the result's object.
  void end(const std::function<void(JsonWriter&)>& add_members);
  /// For a query that has failed. Rows that are still held are dropped.
  void abandon() { is_abandoned_ = true; }

  /// Of a plan, which is drawn as lines of its own.
  void print_lines(std::string_view text);
  ResultFormat format() const { return format_; }

 private:
  void print_held_rows();
  void print_line(const ResultRow& row);

  ResultFormat format_;
  BufferedWriter& output_;
  std::vector<ResultColumn> columns_;
  std::uint64_t count_ = 0;
  bool is_abandoned_ = false;
  /// The rows by which a table's columns get their widths.
  std::vector<ResultRow> held_;
  std::vector<std::size_t> widths_;
};

}  // namespace ringtail::analysis
