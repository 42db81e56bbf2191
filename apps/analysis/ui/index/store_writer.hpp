#pragma once

#include <future>
#include <string>
#include <vector>

#include "apps/analysis/ui/index/store.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::analysis::ui {

struct TableLayout {
  std::uint32_t width = 0;
  std::vector<std::uint32_t> text_columns;
  /// Whether its rows count in marks.
  bool is_drawn = false;
};

/// A cell of a text column, while its bytes are in a string of texts.
struct TextCell {
  static Code of(std::size_t offset, std::size_t size) { return Code{offset} << 32 | size; }
  static std::string_view in(std::string_view texts, Code cell) {
    return texts.substr(cell >> 32, cell & UINT32_MAX);
  }
};

/// Takes rows on one thread, while another packs and writes the last segment.
class StoreWriter {
 public:
  /// A file without a name, in $TMPDIR or /var/tmp.
  static Result<UniqueFd> make_file();

  StoreWriter(Store& store, UniqueFd file) : store_(store), file_(std::move(file)) {}

  /// Returns its number, which counts from 0.
  std::uint32_t add_table(TableLayout layout);

  /// Returns the row, whose further cells the caller must set before adding another.
  [[gnu::always_inline]] Code* add(std::uint32_t table, Time begin, Time end, std::uint32_t track,
                                   std::uint32_t name) {
    if (--rows_left_ == 0 || filling_.texts.size() > kMostTextBytes) [[unlikely]] {
      end_segment();
    }
    const std::uint64_t duration = elapsed(begin, end);
    // Apart, since one long row would make its part overlap the time of many segments.
    Batch& batch = filling_.batches[2 * table + (duration > segment_length_ ? 1 : 0)];
    if (batch.used + batch.layout.width > batch.cells.size()) [[unlikely]] {
      batch.grow();
    }
    Code* row = batch.cells.data() + batch.used;
    batch.used += batch.layout.width;
    // The other thread has read these cells last, so they are in no near cache.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(row) + 1024),
                       1);
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(row) + 1088),
                       1);
    row[kTime] = code_of(begin);
    row[kDuration] = duration;
    row[kTrack] = track;
    row[kName] = name;
    return row;
  }

  /// For the `TextCell`s of the last row.
  std::string& texts() { return filling_.texts; }

  bool has_failed() const { return !outcome_; }
  /// Lets the store be read.
  Result<> finish();

 private:
  static constexpr std::size_t kSegmentRows = 65536;
  static constexpr std::size_t kMostTextBytes = std::size_t{16} << 20;

  struct Batch {
    [[gnu::noinline]] void grow() { cells.resize(2 * used + layout.width); }

    TableLayout layout;
    /// Row by row.
    std::vector<Code> cells;
    std::size_t used = 0;
  };
  struct Batches {
    /// Two for each table.
    std::vector<Batch> batches;
    std::string texts;
  };

  [[gnu::noinline]] void end_segment();
  void wait_for_writing();

  // These run on the other thread.
  /// Returns the time from the segment's first end to its last.
  Result<std::uint64_t> write_segment();
  void pack(Batch& batch, Part& part);
  void append(const void* bytes, std::size_t size);

  Store& store_;
  UniqueFd file_;
  Batches filling_;
  std::size_t rows_left_ = kSegmentRows;
  std::uint64_t segment_length_ = UINT64_MAX;
  Result<> outcome_;

  Batches full_;
  std::uint64_t file_size_ = 0;
  std::uint64_t row_count_ = 0;
  std::string packed_;
  /// Last, so that it is waited for before the rest is destroyed.
  std::future<Result<std::uint64_t>> writing_;
};

}  // namespace ringtail::analysis::ui
