#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "apps/analysis/source/source.hpp"
#include "protocol/os/process_tree.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::cli {

/// Copies the code of running processes that its path does not lead to, as in a container or after
/// an upgrade, so that names can still be stored when they have ended. A descriptor would keep its
/// file system from being unmounted.
class DistantFiles {
 public:
  void add(const Descendant& process);

  const analysis::OtherPlaces& places() const { return places_; }

 private:
  /// The path of a copy; empty if there is no such file, or no room, or one was made before.
  std::string copy(const std::string& file);

  analysis::OtherPlaces places_;
  std::vector<UniqueFd> copies_;
  off_t copied_bytes_ = 0;
  std::set<std::pair<dev_t, ino_t>> known_;
};

}  // namespace ringtail::cli
