#pragma once

// Between the C structs and the protocol's, for those that several parts of the interface take.

#include "apps/lib/control/arena.hpp"
#include "apps/lib/control/call.hpp"

namespace ringtail::ctl {

Result<Rule> read_rule(const ringtail_ctl_rule* from, Domain domain);
const ringtail_ctl_rule* c_rule(Arena& arena, Domain domain, const Rule& rule);

Result<SnapshotOutput> read_output(const ringtail_ctl_snapshot_output* from);
const ringtail_ctl_snapshot_output* c_output(Arena& arena, const SnapshotOutput& output);

/// `list` is null or ends with a null pointer.
inline std::vector<std::string> read_texts(const char* const* list) {
  std::vector<std::string> texts;
  for (; list != nullptr && *list != nullptr; ++list) {
    texts.emplace_back(*list);
  }
  return texts;
}

}  // namespace ringtail::ctl
