#pragma once

#include <memory>
#include <vector>

#include "protocol/ctf/reader/metadata.hpp"

namespace ringtail::analysis {

/// Something worked out once for each event class, when the class is first met. Entries never move.
template <class T>
class PerClass {
 public:
  template <class Make>
  T& get(const reader::EventClass& type, Make&& make) {
    if (type.index < entries_.size() && entries_[type.index]) [[likely]] {
      return *entries_[type.index];
    }
    return add(type, make);
  }

  /// For a T that is constructed from the class.
  T& operator[](const reader::EventClass& type) {
    return get(type, [](const reader::EventClass& met) { return T(met); });
  }

  template <class Function>
  void for_each(Function function) const {
    for (const auto& entry : entries_) {
      if (entry) {
        function(*entry);
      }
    }
  }

 private:
  template <class Make>
  [[gnu::noinline]] T& add(const reader::EventClass& type, Make& make) {
    entries_.resize(std::max(entries_.size(), type.index + 1));
    entries_[type.index] = std::make_unique<T>(make(type));
    return *entries_[type.index];
  }

  std::vector<std::unique_ptr<T>> entries_;
};

}  // namespace ringtail::analysis
