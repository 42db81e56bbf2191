#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "protocol/ctf/remarks.hpp"

namespace ringtail::reader {

/// Which process had a vpid when. Times are in cycles of the trace's clock.
class ProcessIndex {
 public:
  struct Holder {
    std::uint32_t space = 0;
    /// Null for the first process to have the vpid, if that got no remark.
    const ProcessRemark* remark = nullptr;
    /// Null if no other process had the vpid later.
    const ProcessRemark* next = nullptr;
  };

  void add(const ProcessRemark& remark);
  void add(const ProcessIndex& other);

  bool empty() const { return remarks_.empty(); }
  bool lacks_early_remarks() const { return remarks_.contains({0, 0}); }

  Holder holder(std::int64_t vpid, std::uint32_t space, std::uint64_t time) const;
  /// One for each space that has a remark on `vpid`.
  std::vector<Holder> holders(std::int64_t vpid, std::uint64_t time) const;

 private:
  /// By vpid and space, in order of time.
  std::map<std::pair<std::int64_t, std::uint32_t>, std::vector<ProcessRemark>> remarks_;
};

}  // namespace ringtail::reader
