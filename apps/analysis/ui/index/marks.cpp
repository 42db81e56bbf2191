#include "apps/analysis/ui/index/marks.hpp"

#include <bit>

namespace ringtail::analysis::ui {

Bins Bins::covering(Time begin, Time end, std::uint64_t most) {
  const auto shift = static_cast<unsigned>(std::bit_width(elapsed(begin, end) / most));
  return {shift, begin >> shift, (std::max(begin, end) >> shift) - (begin >> shift) + 1};
}

void MarkJoiner::add_track(std::uint32_t track) {
  cells_.resize(std::max<std::size_t>(cells_.size(), track + 1));
  cells_[track].resize(bins_.size());
}

std::vector<Mark> MarkJoiner::finish() {
  for (std::uint32_t track = 0; track < cells_.size(); ++track) {
    for (const Cell& cell : cells_[track]) {
      if (cell.count > 0) {
        marks_.push_back({cell.begin, cell.end, cell.busy, cell.count, track, cell.name});
      }
    }
  }
  return std::move(marks_);
}

}  // namespace ringtail::analysis::ui
