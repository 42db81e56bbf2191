#include "apps/client/users.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "apps/client/quantities.hpp"
#include "protocol/base/credentials.hpp"

namespace ringtail {
namespace {

constexpr std::int64_t kNoGroup = -1;
std::atomic<std::int64_t> named_group = kNoGroup;

/// One field of the entry that `find`, a function such as getpwnam_r, gives for `key`.
template <class Value, class Key, class Entry, class Field>
std::optional<Value> look_up(int (*find)(Key, Entry*, char*, std::size_t, Entry**), Key key,
                             Field Entry::* field) {
  Entry entry{};
  Entry* found = nullptr;
  std::vector<char> space(4096);
  while (find(key, &entry, space.data(), space.size(), &found) == ERANGE) {
    space.resize(space.size() * 2);
  }
  return found == nullptr ? std::nullopt : std::optional<Value>(entry.*field);
}

template <class Entry>
Result<std::uint32_t> look_up_id(const std::string& name, const std::string& kind,
                                 int (*find)(const char*, Entry*, char*, std::size_t, Entry**),
                                 std::uint32_t Entry::* id) {
  if (const auto number = parse_count(name)) {
    return number;
  }
  if (const auto found = look_up<std::uint32_t>(find, name.c_str(), id)) {
    return *found;
  }
  return fail(ErrorCode::not_found, "there is no " + kind + " " + quote(name));
}

}  // namespace

Result<std::uint32_t> user_id(const std::string& name_or_id) {
  return look_up_id(name_or_id, "user", ::getpwnam_r, &passwd::pw_uid);
}

Result<std::uint32_t> group_id(const std::string& name_or_id) {
  return look_up_id(name_or_id, "group", ::getgrnam_r, &group::gr_gid);
}

Result<std::string> resolve_tracked(TrackerKind kind, const std::string& text) {
  if (kind == TrackerKind::executable) {
    return text;
  }
  RINGTAIL_LET(id, kind == TrackerKind::vuid   ? user_id(text)
                   : kind == TrackerKind::vgid ? group_id(text)
                                               : parse_count(text));
  return std::to_string(id);
}

std::string describe_group(std::uint32_t id) {
  const auto name = look_up<std::string>(::getgrgid_r, id, &group::gr_name);
  return name ? quote(*name) : std::to_string(id);
}

bool is_member_of(std::uint32_t group) { return Credentials::current().is_in_group(group); }

std::optional<std::uint32_t> group_admitted_to(const std::string& socket) {
  struct stat facts{};
  if (::stat(socket.c_str(), &facts) != 0 || (facts.st_mode & S_IWGRP) == 0) {
    return std::nullopt;
  }
  return facts.st_gid;
}

std::optional<std::string> home_directory() {
  if (const char* home = ::secure_getenv("HOME"); home != nullptr && *home == '/') {
    return home;
  }
  return look_up<std::string>(::getpwuid_r, ::geteuid(), &passwd::pw_dir);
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
