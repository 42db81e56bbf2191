#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "apps/analysis/source/source.hpp"
#include "protocol/os/process_tree.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::cli {

/// Holds on to the code of running processes that its path does not lead to, as in a container or
/// after an upgrade, so that names can still be stored when they have ended.
class DistantFiles {
 public:
  void add(const Descendant& process);

  const analysis::OtherPlaces& places() const { return places_; }

 private:
  /// A path to what `link` leads to now; empty if that is nothing, or is known already.
  std::string hold(const std::string& link);

  analysis::OtherPlaces places_;
  std::vector<UniqueFd> held_;
  std::set<std::pair<dev_t, ino_t>> known_;
};

}  // namespace ringtail::cli
