#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace ringtail::analysis::ui {

/// A number for each path of labels, such as the names of the spans around a span.
class CallTree {
 public:
  /// Has no label.
  static constexpr std::uint32_t kRoot = 0;
  static constexpr std::size_t kMostNodes = 1'000'000;

  struct Node {
    std::uint32_t parent = kRoot;
    std::uint32_t label = 0;
  };

  /// The root if the tree is full.
  std::uint32_t child(std::uint32_t parent, std::uint32_t label) {
    std::uint32_t& recent = recent_[(parent * 31 + label) % recent_.size()];
    if (recent == kRoot || nodes_[recent].parent != parent || nodes_[recent].label != label)
        [[unlikely]] {
      recent = find_or_add(parent, label);
    }
    return recent;
  }

  /// Parents come before their children.
  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  [[gnu::noinline]] std::uint32_t find_or_add(std::uint32_t parent, std::uint32_t label) {
    const std::uint64_t key = std::uint64_t{parent} << 32 | label;
    if (const auto known = children_.find(key); known != children_.end()) {
      return known->second;
    }
    if (nodes_.size() == kMostNodes) {
      return kRoot;
    }
    nodes_.push_back({parent, label});
    return children_[key] = static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  std::vector<Node> nodes_{1};
  std::unordered_map<std::uint64_t, std::uint32_t> children_;
  std::array<std::uint32_t, 4096> recent_{};
};

}  // namespace ringtail::analysis::ui
