#include "protocol/ctf/reader/process_index.hpp"

#include <algorithm>

namespace ringtail::reader {

void ProcessIndex::add(const ProcessRemark& remark) {
  std::vector<ProcessRemark>& known = remarks_[{remark.vpid, remark.space}];
  const auto later = std::ranges::upper_bound(known, remark.since, {}, &ProcessRemark::since);
  if (later == known.begin() || std::prev(later)->instance != remark.instance) {
    known.insert(later, remark);
  }
}

void ProcessIndex::add(const ProcessIndex& other) {
  for (const auto& [key, known] : other.remarks_) {
    for (const ProcessRemark& remark : known) {
      add(remark);
    }
  }
}

ProcessIndex::Holder ProcessIndex::holder(std::int64_t vpid, std::uint32_t space,
                                          std::uint64_t time) const {
  const auto found = remarks_.find({vpid, space});
  if (found == remarks_.end()) {
    return {space};
  }
  const std::vector<ProcessRemark>& known = found->second;
  const auto later = std::ranges::upper_bound(known, time, {}, &ProcessRemark::since);
  return {space, later != known.begin() ? &*std::prev(later) : nullptr,
          later != known.end() ? &*later : nullptr};
}

std::vector<ProcessIndex::Holder> ProcessIndex::holders(std::int64_t vpid,
                                                        std::uint64_t time) const {
  std::vector<Holder> all;
  for (auto entry = remarks_.lower_bound({vpid, 0});
       entry != remarks_.end() && entry->first.first == vpid; ++entry) {
    all.push_back(holder(vpid, entry->first.second, time));
  }
  return all;
}

}  // namespace ringtail::reader
