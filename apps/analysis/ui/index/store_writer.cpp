#include "apps/analysis/ui/index/store_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <unordered_map>

#include "protocol/os/file.hpp"

namespace ringtail::analysis::ui {
namespace {

/// Rows are turned into columns this many at a time, which fit in the processor's nearest cache.
constexpr std::size_t kTileRows = 128;
constexpr std::uint64_t kMostBinsInSegment = 32;

std::string temporary_directory() {
  // Not /tmp, which is often in memory.
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

Failure index_failure(const Error& error) {
  return fail(error.code, "no room for the trace's index in " + quote(temporary_directory()) +
                              " (" + error.message + "); TMPDIR names another directory");
}

/// Replaces the cells of a column by the places of their texts in the result.
std::vector<std::string_view> number_texts(std::span<Code> cells, std::size_t column,
                                           std::size_t width, std::string_view texts) {
  std::vector<std::string_view> distinct;
  std::unordered_map<std::string_view, Code> codes;
  Code last = 0;
  for (std::size_t at = column; at < cells.size(); at += width) {
    if (const std::string_view text = TextCell::in(texts, cells[at]);
        distinct.empty() || text != distinct[last]) {
      last = codes.try_emplace(text, distinct.size()).first->second;
      if (last == distinct.size()) {
        distinct.push_back(text);
      }
    }
    cells[at] = last;
  }
  return distinct;
}

/// Calls `visit(column, first cell, first row, rows)` for each column of each tile.
template <class Visit>
void for_each_tile(std::span<const Code> cells, std::size_t width, Visit visit) {
  const std::size_t rows = cells.size() / width;
  for (std::size_t first = 0; first < rows; first += kTileRows) {
    for (std::size_t column = 0; column < width; ++column) {
      visit(column, &cells[first * width + column], first, std::min(kTileRows, rows - first));
    }
  }
}

}  // namespace

Result<UniqueFd> StoreWriter::make_file() {
  std::string path = temporary_directory() + "/ringtail-index-XXXXXX";
  UniqueFd file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file || ::unlink(path.c_str()) != 0) {
    return index_failure(fail_errno("cannot create a file").error);
  }
  return file;
}

std::uint32_t StoreWriter::add_table(TableLayout layout) {
  filling_.batches.resize(filling_.batches.size() + 2, Batch{std::move(layout)});
  return static_cast<std::uint32_t>(filling_.batches.size() / 2 - 1);
}

void StoreWriter::wait_for_writing() {
  if (!writing_.valid()) {
    return;
  }
  if (const Result<std::uint64_t> length = writing_.get()) {
    segment_length_ = *length;
  } else {
    outcome_ = index_failure(length.error());
  }
}

void StoreWriter::end_segment() {
  wait_for_writing();
  std::swap(filling_, full_);
  while (filling_.batches.size() < full_.batches.size()) {
    filling_.batches.push_back({full_.batches[filling_.batches.size()].layout});
  }
  rows_left_ = kSegmentRows;
  writing_ = std::async(std::launch::async, [this] { return write_segment(); });
}

Result<> StoreWriter::finish() {
  end_segment();
  wait_for_writing();
  RINGTAIL_TRY(outcome_);
  if (const Result<> slack = write_at(file_.get(), std::string(Store::kSlack, '\0'), file_size_);
      !slack) {
    return index_failure(slack.error());
  }
  return store_.open(file_.get(), file_size_ + Store::kSlack);
}

Result<std::uint64_t> StoreWriter::write_segment() {
  Segment segment{.first_part = store_.parts.size()};
  Time first_end = INT64_MAX;
  Time last_end = INT64_MIN;
  packed_.clear();
  for (std::uint32_t place = 0; place < full_.batches.size(); ++place) {
    Batch& batch = full_.batches[place];
    if (batch.used == 0) {
      continue;
    }
    const std::uint32_t width = batch.layout.width;
    Part part{place / 2, static_cast<std::uint32_t>(batch.used / width), row_count_};
    pack(batch, part);
    Time earliest = part.begin = signed_of(part.columns[kTime].least);
    Time latest = signed_of(part.columns[kTime].most);
    if (part.columns[kDuration].most > 0) {
      earliest = INT64_MAX;
      for (const Code* row = batch.cells.data(); row < batch.cells.data() + batch.used;
           row += width) {
        const Time end = signed_of(row[kTime] + row[kDuration]);
        earliest = std::min(earliest, end);
        latest = std::max(latest, end);
      }
    }
    part.end = latest;
    first_end = std::min(first_end, earliest);
    last_end = std::max(last_end, latest);
    row_count_ += part.rows;
    store_.parts.push_back(std::move(part));
    ++segment.part_count;
  }

  const Bins bins = Bins::covering(first_end, last_end, kMostBinsInSegment);
  MarkJoiner joiner(bins);
  std::size_t drawn = 0;
  for (Batch& batch : full_.batches) {
    const std::size_t width = batch.layout.width;
    const Code* end = batch.cells.data() + (batch.layout.is_drawn ? batch.used : 0);
    for (const Code* row = batch.cells.data(); row < end; row += width, ++drawn) {
      joiner.add({signed_of(row[kTime]), signed_of(row[kTime] + row[kDuration]), row[kDuration], 1,
                  static_cast<std::uint32_t>(row[kTrack]), static_cast<std::uint32_t>(row[kName])});
    }
    // Each of many tables may fill a segment once.
    if (batch.cells.size() > 8 * batch.used) {
      batch.cells = std::vector<Code>();
    }
    batch.used = 0;
  }
  full_.texts.clear();
  if (const std::vector<Mark> marks = joiner.finish(); marks.size() < drawn / 2) {
    segment.shift = bins.shift;
    segment.marks_offset = file_size_ + packed_.size();
    segment.mark_count = marks.size();
    append(marks.data(), marks.size() * sizeof(Mark));
  }
  store_.segments.push_back(segment);
  RINGTAIL_TRY(write_at(file_.get(), packed_, file_size_));
  file_size_ += packed_.size();
  return elapsed(first_end, last_end);
}

void StoreWriter::pack(Batch& batch, Part& part) {
  const std::size_t width = batch.layout.width;
  const std::span cells(batch.cells.data(), batch.used);
  std::vector<std::vector<std::string_view>> texts(width);
  for (const std::uint32_t column : batch.layout.text_columns) {
    texts[column] = number_texts(cells, column, width, full_.texts);
  }

  part.columns.resize(width);
  for_each_tile(cells, width, [&](std::size_t column, const Code* cell, auto, std::size_t rows) {
    auto [least, most, offset] = part.columns[column];
    for (; rows > 0; --rows, cell += width) {
      least = std::min(least, *cell);
      most = std::max(most, *cell);
    }
    part.columns[column] = {least, most};
  });

  for (std::size_t column = 0; column < width; ++column) {
    part.columns[column].offset = file_size_ + packed_.size();
    packed_.resize(packed_.size() + part.columns[column].size(part.rows));
    if (texts[column].empty()) {
      continue;
    }
    // Where each text begins and the last one ends, and then the texts.
    auto bound = static_cast<std::uint32_t>((texts[column].size() + 1) * sizeof(std::uint32_t));
    for (const std::string_view text : texts[column]) {
      append(&bound, sizeof bound);
      bound += static_cast<std::uint32_t>(text.size());
    }
    append(&bound, sizeof bound);
    for (const std::string_view text : texts[column]) {
      packed_ += text;
    }
    packed_.resize((packed_.size() + 7) / 8 * 8);
  }

  for_each_tile(cells, width,
                [&](std::size_t column, const Code* cell, std::size_t first, std::size_t rows) {
                  const Code least = part.columns[column].least;
                  const std::size_t step = part.columns[column].width();
                  char* out = &packed_[part.columns[column].offset - file_size_ + first * step];
                  for (; step > 0 && rows > 0; --rows, cell += width, out += step) {
                    const Code distance = *cell - least;
                    std::memcpy(out, &distance, sizeof distance);
                  }
                });
}

void StoreWriter::append(const void* bytes, std::size_t size) {
  packed_.append(static_cast<const char*>(bytes), size);
}

}  // namespace ringtail::analysis::ui
