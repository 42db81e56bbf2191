#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace ringtail::analysis {

/// Finds, among any number of keys, each that has more than 1/`kShare` of all the weight. It holds
/// fewer than twice `kShare` keys. This is the summary of Misra and Gries, reduced in batches.
class HeavyKeys {
 public:
  static constexpr std::size_t kShare = 2500;

  void add(const std::string& key, std::uint64_t weight) {
    weights_[key] += weight;
    if (weights_.size() == 2 * kShare) {
      drop_lighter_half();
    }
  }

  /// The heavy keys are among these. The weights are lower bounds.
  const std::unordered_map<std::string, std::uint64_t>& candidates() const { return weights_; }

 private:
  /// At least `kShare` keys lose the median, so in all no key loses more than its share.
  void drop_lighter_half() {
    std::vector<std::uint64_t> all;
    all.reserve(weights_.size());
    for (const auto& entry : weights_) {
      all.push_back(entry.second);
    }
    std::ranges::nth_element(all, all.begin() + kShare);
    const std::uint64_t median = all[kShare];
    std::erase_if(weights_, [&](const auto& entry) { return entry.second <= median; });
    for (auto& entry : weights_) {
      entry.second -= median;
    }
  }

  std::unordered_map<std::string, std::uint64_t> weights_;
};

}  // namespace ringtail::analysis
