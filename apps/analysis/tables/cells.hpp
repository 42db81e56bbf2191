#pragma once

// Writing values into DuckDB's vectors.

#include <duckdb.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "apps/analysis/tables/column.hpp"
#include "apps/analysis/text/text_buffer.hpp"
#include "protocol/ctf/reader/value.hpp"

namespace ringtail::analysis {

/// A number in decimal, a string as it is, and anything else as JSON.
void append_cell_text(TextBuffer& out, const reader::Value& value);

/// One column of a batch of rows. A cell that is given no value is NULL.
class Cells {
 public:
  /// Of a column that is not wanted.
  Cells() = default;
  Cells(duckdb_vector vector, ColumnType type);

  explicit operator bool() const { return vector_ != nullptr; }

  /// The column's type must cover the value's.
  [[gnu::always_inline]] void put(std::size_t row, const reader::Value& value) {
    if (is_64_bits_ && value.type->kind == reader::Kind::integer) [[likely]] {
      put_integer(row, value.integer());
    } else {
      put_any(row, value);
    }
  }
  /// For a column of `int64` or `uint64`.
  void put_integer(std::size_t row, std::uint64_t bits) { cell<std::uint64_t>(row) = bits; }
  /// Bytes that are not UTF-8 become U+FFFD.
  void put_text(std::size_t row, std::string_view text);
  /// For UTF-8 that outlives the database, and so need not be copied.
  void put_lasting_text(std::size_t row, std::string_view text);

  /// Makes the cell a list or a map. Returns the row of its first item in `items`.
  std::size_t put_list(std::size_t row, std::size_t count);
  /// A list's elements; a map's keys, and with 1 its values.
  Cells& items(std::size_t which = 0) { return items_[which]; }

 private:
  template <class T>
  T& cell(std::size_t row) {
    if (validity_ != nullptr) {
      validity_[row / 64] |= std::uint64_t{1} << row % 64;
    }
    return static_cast<T*>(data_)[row];
  }
  void put_any(std::size_t row, const reader::Value& given);
  void attach(duckdb_vector vector, ColumnType type);
  /// After the vector has grown.
  void find_data();

  duckdb_vector vector_ = nullptr;
  void* data_ = nullptr;
  /// Null for the items of a list, which are never NULL.
  std::uint64_t* validity_ = nullptr;
  Storage storage_ = Storage::text;
  bool is_64_bits_ = false;
  std::vector<Cells> items_;
  std::size_t item_count_ = 0;
};

/// By the column's place in its table.
using Batch = std::vector<Cells>;

}  // namespace ringtail::analysis
