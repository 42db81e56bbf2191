#include "protocol/os/accounts.hpp"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <vector>

namespace ringtail {
namespace {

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
  std::uint32_t number = 0;
  const char* end = name.data() + name.size();
  if (const auto parsed = std::from_chars(name.data(), end, number);
      parsed.ec == std::errc() && parsed.ptr == end) {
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

std::vector<std::uint32_t> groups_of_user(std::uint32_t uid) {
  const auto name = look_up<std::string>(::getpwuid_r, uid, &passwd::pw_name);
  const auto primary = look_up<std::uint32_t>(::getpwuid_r, uid, &passwd::pw_gid);
  if (!name || !primary) {
    return {};
  }
  std::vector<std::uint32_t> groups(NGROUPS_MAX);
  int count = NGROUPS_MAX;
  const bool listed = ::getgrouplist(name->c_str(), *primary, groups.data(), &count) >= 0;
  groups.resize(listed ? static_cast<std::size_t>(count) : 0);
  std::erase(groups, *primary);
  groups.insert(groups.begin(), *primary);
  return groups;
}

std::string describe_group(std::uint32_t id) {
  const auto name = look_up<std::string>(::getgrgid_r, id, &group::gr_name);
  return name ? quote(*name) : std::to_string(id);
}

std::optional<std::string> home_directory() {
  if (const char* home = ::secure_getenv("HOME"); home != nullptr && *home == '/') {
    return home;
  }
  return look_up<std::string>(::getpwuid_r, ::geteuid(), &passwd::pw_dir);
}

}  // namespace ringtail
