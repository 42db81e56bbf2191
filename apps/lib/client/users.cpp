#include "apps/lib/client/users.hpp"

#include <sys/stat.h>

#include <atomic>

#include "protocol/os/credentials.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail {
namespace {

constexpr std::int64_t kNoGroup = -1;
std::atomic<std::int64_t> named_group = kNoGroup;

}  // namespace

Result<std::string> resolve_tracked(TrackerKind kind, const std::string& text) {
  if (kind == TrackerKind::executable) {
    return text;
  }
  if (kind == TrackerKind::vuid || kind == TrackerKind::vgid) {
    RINGTAIL_LET(id, kind == TrackerKind::vuid ? user_id(text) : group_id(text));
    return std::to_string(id);
  }
  RINGTAIL_LET(pid, parse_whole_number(text, UINT32_MAX));
  return std::to_string(pid);
}

bool is_member_of(std::uint32_t group) { return Credentials::current().is_in_group(group); }

std::optional<std::uint32_t> group_admitted_to(const std::string& socket) {
  struct stat facts{};
  if (::stat(socket.c_str(), &facts) != 0 || (facts.st_mode & S_IWGRP) == 0) {
    return std::nullopt;
  }
  return facts.st_gid;
}

Result<> set_tracing_group(const std::string& group) {
  if (group.empty()) {
    return fail(ErrorCode::invalid_argument, "the tracing group's name is empty");
  }
  const auto id = group_id(group);
  named_group = id ? std::int64_t{*id} : kNoGroup;
  return {};
}

bool is_in_named_tracing_group() {
  const std::int64_t id = named_group;
  return id != kNoGroup && is_member_of(static_cast<std::uint32_t>(id));
}

}  // namespace ringtail
