#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "apps/analysis/tables/table.hpp"

namespace ringtail::analysis {

/// Takes the cells of one row, in the order of the columns.
class Row {
 public:
  Row(Batch& batch, std::size_t row) : next_(batch.data()), row_(row) {}

  Row& integer(std::optional<std::uint64_t> bits) {
    return cell([&](Cells& cells, std::size_t row) {
      if (bits) {
        cells.put_integer(row, *bits);
      }
    });
  }
  /// An empty one is NULL.
  Row& text(std::string_view value) {
    return cell([&](Cells& cells, std::size_t row) {
      if (!value.empty()) {
        cells.put_text(row, value);
      }
    });
  }
  /// Calls `write(cells, row)` only if the column is wanted.
  template <class Write>
  Row& cell(Write write) {
    if (Cells& cells = *next_++) {
      write(cells, row_);
    }
    return *this;
  }

 private:
  Cells* next_;
  std::size_t row_;
};

/// Lets DuckDB pull the rows that a pass pushes. The pass has a thread of its own, and runs only
/// while a batch waits to be filled.
class RowThread final : public RowReader {
 public:
  using Pass = std::function<void(RowThread&)>;

  static Scan scan(Pass pass);
  explicit RowThread(Pass pass) : pass_(std::move(pass)) {}
  ~RowThread() override;

  std::size_t fill(Batch& batch) override;

  // For the pass.

  /// False once the query wants no more rows.
  bool is_wanted() const { return batch_ != nullptr; }
  bool wants_column(std::size_t column) const { return is_wanted() && (*batch_)[column]; }
  /// Calls `write(batch, row)` if rows are still wanted.
  template <class Write>
  void add(Write write) {
    if (is_wanted()) {
      write(*batch_, count_++);
      if (count_ == capacity_) {
        hand_over();
      }
    }
  }

 private:
  void run();
  void hand_over();

  Pass pass_;
  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool is_turn_of_pass_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  Batch* batch_ = nullptr;
  std::size_t count_ = 0;
  const std::size_t capacity_ = duckdb_vector_size();
};

}  // namespace ringtail::analysis
