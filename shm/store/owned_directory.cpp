#include "shm/store/owned_directory.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "protocol/os/accounts.hpp"
#include "protocol/os/file.hpp"
#include "shm/sinks/files/output_directory.hpp"

namespace ringtail::store {
namespace {

Credentials rights_of_owner(const struct stat& file) {
  constexpr std::uint32_t kNobodysGroup = 65534;
  const std::vector<std::uint32_t> groups = groups_of_user(file.st_uid);
  // A file may have root's group from a set-group-id directory.
  const std::uint32_t files_group = file.st_gid != 0 ? file.st_gid : kNobodysGroup;
  return {file.st_uid, groups.empty() ? files_group : groups.front(), groups};
}

bool is_anothers(const struct stat& file) { return file.st_uid != 0 && file.st_uid != ::geteuid(); }

/// Whether all that exists of an absolute path is root's, so that no user's link redirects it.
bool is_roots_all_the_way(std::string path) {
  for (; path.find('/') != std::string::npos; path.resize(path.rfind('/'))) {
    if (struct stat facts{}; ::lstat(path.c_str(), &facts) == 0 && facts.st_uid != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

Result<OwnedDirectory> OwnedDirectory::open(const std::string& path) {
  RINGTAIL_LET(fd, open_file(path, O_RDONLY | O_DIRECTORY));
  OwnedDirectory directory;
  const std::string pinned = "/proc/self/fd/" + std::to_string(fd.get()) + "/.";
  directory.name_ = path;
  directory.path_ = ::geteuid() == 0 && ::access(pinned.c_str(), F_OK) == 0 ? pinned : path;
  directory.fd_ = std::move(fd);
  struct stat facts{};
  if (::fstat(directory.fd_.get(), &facts) == 0 && is_anothers(facts)) {
    directory.owner_ = rights_of_owner(facts);
    return directory;
  }
  RINGTAIL_LET(names, list_directory(directory.path_));
  for (const std::string& name : names) {
    if (::fstatat(directory.fd_.get(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_anothers(facts)) {
      continue;
    }
    if (!directory.owner_) {
      directory.owner_ = rights_of_owner(facts);
    } else if (directory.owner_->uid != facts.st_uid) {
      return fail(ErrorCode::permission_denied, quote(path) + " holds files of several users");
    }
  }
  return directory;
}

Result<OwnedDirectory> OwnedDirectory::provide_output(const std::string& path) const {
  OwnedDirectory output;
  output.name_ = output.path_ = path;
  const Result<> prepared =
      act_as_owner().and_then([&](const ActingAs&) { return sinks::prepare_output(path); });
  if (prepared) {
    return output;
  }
  if (!owner_ || ::geteuid() != 0 || !is_roots_all_the_way(path)) {
    return fail(prepared.error());
  }
  RINGTAIL_TRY(sinks::prepare_output(path));
  RINGTAIL_LET(made, open(path));
  if (::fchown(made.fd_.get(), owner_->uid, owner_->gid) != 0) {
    return fail_errno("cannot give " + quote(path) + " to the owner of the rings");
  }
  return std::move(made);
}

Result<ActingAs> OwnedDirectory::act_as_owner() const {
  return ActingAs::user(owner_ && ::geteuid() == 0 ? *owner_ : Credentials::current());
}

std::string OwnedDirectory::as_named(std::string text) const {
  for (std::size_t at = 0; path_ != name_ && (at = text.find(path_, at)) != std::string::npos;
       at += name_.size()) {
    text.replace(at, path_.size(), name_);
  }
  return text;
}

}  // namespace ringtail::store
