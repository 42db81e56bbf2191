#include "apps/analysis/model/origin.hpp"

#include <algorithm>

namespace ringtail::analysis {

Origin Origin::of(Stacks& stacks, StackId stack) {
  constexpr std::size_t kFramesShown = 3;
  std::vector<Frame> frames = stacks.frames(stack);
  if (!std::ranges::all_of(frames, &Frame::is_runtime)) {
    std::erase_if(frames, [](const Frame& frame) { return frame.is_runtime; });
  }
  return {frames_text(frames, kFramesShown), std::move(frames)};
}

void Origin::include(Origin other) {
  if (text.empty()) {
    *this = std::move(other);
  } else {
    frames.erase(std::ranges::mismatch(frames, other.frames, {}, &Frame::name, &Frame::name).in1,
                 frames.end());
  }
}

}  // namespace ringtail::analysis
