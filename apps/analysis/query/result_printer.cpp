#include "apps/analysis/query/result_printer.hpp"

#include <algorithm>

#include "apps/analysis/text/escape.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::size_t kRowsForWidths = 1000;
/// A longer cell is printed whole, but does not widen its column.
constexpr std::size_t kWidestColumn = 80;

std::string shown_text(const std::optional<std::string>& cell) {
  return cell ? printable_text(*cell) : "NULL";
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void append_cell_json(TextBuffer& out, CellForm form, std::string_view text) {
  if (form == CellForm::text) {
    append_json_string(out, text);
  } else if (form == CellForm::number && text.ends_with("nan")) {
    append_json_real(out, NAN);
  } else if (form == CellForm::number && text.ends_with("inf")) {
    append_json_real(out, text.starts_with('-') ? -INFINITY : INFINITY);
  } else {
    out << text;
  }
}

void ResultPrinter::begin(std::vector<ResultColumn> columns) {
  columns_ = std::move(columns);
  count_ = 0;
  is_abandoned_ = false;
  TextBuffer& out = output_.text;
  if (format_ == ResultFormat::json) {
    JsonWriter json(out);
    json.open('{').key("columns").open('[');
    for (const ResultColumn& column : columns_) {
      json.value(column.name);
    }
    json.close(']').key("rows").open('[');
  } else if (format_ == ResultFormat::csv) {
    for (const ResultColumn& column : columns_) {
      append_csv_cell(out, column.name);
      out << (&column == &columns_.back() ? '\n' : ',');
    }
  }
}

bool ResultPrinter::add(const ResultRow& row) {
  TextBuffer& out = output_.text;
  if (format_ == ResultFormat::json) {
    JsonWriter json(out << (count_ > 0 ? "," : ""));
    json.open('{');
    for (std::size_t place = 0; place < row.size(); ++place) {
      append_cell_json(json.key(columns_[place].name).separate(),
                       row[place] ? columns_[place].form : CellForm::json,
                       row[place] ? std::string_view(*row[place]) : "null");
    }
    json.close('}');
  } else if (format_ == ResultFormat::csv) {
    for (std::size_t place = 0; place < row.size(); ++place) {
      if (row[place] && columns_[place].form == CellForm::number) {
        out << *row[place];
      } else if (row[place]) {
        append_csv_cell(out, *row[place]);
      }
      out << (place + 1 == row.size() ? '\n' : ',');
    }
  } else if (!widths_.empty()) {
    print_line(row);
  } else if (held_.push_back(row); held_.size() == kRowsForWidths) {
    print_held_rows();
  }
  ++count_;
  return output_.keep_going();
}

void ResultPrinter::end(const std::function<void(JsonWriter&)>& add_members) {
  if (format_ == ResultFormat::json) {
    JsonWriter json(output_.text);
    add_members(json.close(']'));
    output_.text << "}\n";
  } else if (format_ == ResultFormat::table && widths_.empty() && !is_abandoned_) {
    print_held_rows();
  }
  columns_.clear();
  held_.clear();
  widths_.clear();
  output_.flush();
}

void ResultPrinter::print_lines(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    append_printable(output_.text, line);
    output_.text << '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  output_.flush();
}

void ResultPrinter::print_held_rows() {
  ResultRow names;
  ResultRow rules;
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    std::size_t width = width_of(shown_text(names.emplace_back(columns_[place].name)));
    for (const ResultRow& row : held_) {
      width = std::max(width, width_of(shown_text(row[place])));
    }
    rules.emplace_back(std::string(widths_.emplace_back(std::min(width, kWidestColumn)), '-'));
  }
  print_line(names);
  print_line(rules);
  for (const ResultRow& row : held_) {
    print_line(row);
  }
}

void ResultPrinter::print_line(const ResultRow& row) {
  for (std::size_t place = 0; place < row.size(); ++place) {
    const std::string text = shown_text(row[place]);
    const std::string room(widths_[place] - std::min(widths_[place], width_of(text)), ' ');
    const bool is_last = place + 1 == row.size();
    if (columns_[place].form == CellForm::number) {
      output_.text << room << text;
    } else {
      output_.text << text << (is_last ? std::string_view() : room);
    }
    output_.text << (is_last ? "\n" : "  ");
  }
}

}  // namespace ringtail::analysis
