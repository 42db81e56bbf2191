#pragma once

#include <ringtail/control.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "protocol/ctf/counts.hpp"

namespace ringtail::ctl {

/// Holds all the parts of one result, until `ringtail_ctl_free` is called on its root.
class Arena {
 public:
  /// A copy of a C struct, with its `size` set.
  template <class T>
  const T* keep(T value) {
    if constexpr (requires { value.size; }) {
      value.size = sizeof value;
    }
    return new (allocate(sizeof value)) T(value);
  }

  /// A null pointer if `text` is empty.
  const char* optional_text(const std::string& text) { return text.empty() ? nullptr : copy(text); }
  const char* copy(const std::string& text);
  const char* const* copy(const std::vector<std::string>& texts);

  /// The pointers, and a null one after them.
  template <class T>
  const T* const* list(const std::vector<const T*>& items) {
    auto* array = static_cast<const T**>(allocate((items.size() + 1) * sizeof(T*)));
    std::copy(items.begin(), items.end(), array);
    return array;
  }

  /// What `convert(*this, source)` makes of each of `sources`.
  template <class Sources, class Convert>
  auto each(const Sources& sources, Convert convert) {
    std::vector<decltype(convert(*this, *sources.begin()))> items;
    items.reserve(sources.size());
    for (const auto& source : sources) {
      items.push_back(convert(*this, source));
    }
    return items;
  }

  /// Gives everything to the caller, through `root`, which must come from this arena.
  void release_with(const void* root);

  /// Gives the caller a list, and returns its length.
  template <class T>
  int hand_over(const std::vector<const T*>& items, const T* const** into) {
    const T* const* root = list(items);
    release_with(root);
    *into = root;
    return static_cast<int>(items.size());
  }

  static void free(const void* root);

 private:
  struct alignas(std::max_align_t) Header {
    /// In a root, the arena that it frees.
    Arena* owner = nullptr;
  };

  /// Zeroed memory that follows a Header.
  void* allocate(std::size_t size);

  std::vector<std::vector<Header>> blocks_;
};

ringtail_ctl_counts c_counts(const Counts& counts);

}  // namespace ringtail::ctl
