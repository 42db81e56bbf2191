#include "apps/analysis/ui/index/index.hpp"

#include <numeric>

#include "apps/analysis/source/time_range.hpp"

namespace ringtail::analysis::ui {

void EventRate::widen() {
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    counts_[bin] = bin < kBins / 2 ? counts_[2 * bin] + counts_[2 * bin + 1] : 0;
  }
  ++shift_;
}

std::optional<std::vector<std::uint64_t>> EventRate::in(const Bins& bins) const {
  if (bins.shift < shift_) {
    return std::nullopt;
  }
  const auto own = [&](std::size_t bin) {
    return counts_.begin() + std::clamp<Time>(bins.start(bin) >> shift_, 0, kBins);
  };
  std::vector<std::uint64_t> sums(bins.size());
  for (std::size_t bin = 0; bin < sums.size(); ++bin) {
    sums[bin] = std::accumulate(own(bin), own(bin + 1), std::uint64_t{0});
  }
  return sums;
}

Index::Index(Source& source)
    : origin(first_time_in(*source.traces, CutRanges(*source.traces).range).value_or(0)),
      recorded(*source.traces),
      model(source),
      earliest_(moved_by(origin, -kFarthest)),
      latest_(moved_by(origin, kFarthest)) {}

std::uint32_t Index::owner_lane(const Shape& shape, Code owner) const {
  return has_fields(shape.kind) || shape.kind == RowKind::piece
             ? static_cast<std::uint32_t>(owner)
             : lanes.find(model.tasks.all()[owner]);
}

}  // namespace ringtail::analysis::ui
