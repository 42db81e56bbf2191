#include "apps/analysis/model/sites.hpp"

#include <algorithm>

namespace ringtail::analysis {

OwnFunction OwnFunction::of(const std::vector<Frame>& frames) {
  const auto own = std::ranges::find_if(frames, [](const Frame& frame) {
    return !frame.is_runtime && frame.name != kUnknownFunction;
  });
  if (own == frames.end() || frames.front().name == kUnknownFunction) {
    return {frames.empty() ? "" : frames.front().name};
  }
  return {own->name, own == frames.begin() ? "" : std::prev(own)->name};
}

StackId Sites::site_of(StackId stack, bool is_of_wait) {
  Table& table = is_of_wait ? of_waits_ : of_samples_;
  if (stack >= table.sites.size()) {
    table.sites.resize(stack + 1);
  }
  StackId& site = table.sites[stack];
  if (site == kNoStack && stack != kNoStack) {
    const std::vector<Frame> frames = stacks_.frames(stack);
    const OwnFunction own = OwnFunction::of(frames);
    std::string text = is_of_wait ? frames_text(frames, 2)
                                  : std::string(own.name).append(1, '\0').append(own.callee);
    site = table.by_text.try_emplace(std::move(text), stack).first->second;
  }
  return site;
}

}  // namespace ringtail::analysis
