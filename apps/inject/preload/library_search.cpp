#include "apps/inject/preload/library_search.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <string_view>
#include <vector>

namespace ringtail::preload {
namespace {

link_map* object_at(const void* address) {
  Dl_info place{};
  void* object = nullptr;
  return ::dladdr1(address, &place, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object)
                                                                   : nullptr;
}

/// The directories that the loader searches for `object`, in order. Its cache is not among them.
std::vector<std::string> search_directories(link_map* object) {
  Dl_serinfo sizes{};
  if (::dlinfo(object, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return {};
  }
  std::vector<Dl_serinfo> storage(sizes.dls_size / sizeof sizes + 1, sizes);
  std::vector<std::string> directories;
  if (::dlinfo(object, RTLD_DI_SERINFO, storage.data()) == 0) {
    const Dl_serpath* paths = storage.front().dls_serpath;
    directories.reserve(sizes.dls_cnt);
    for (unsigned i = 0; i < sizes.dls_cnt; ++i) {
      directories.emplace_back(paths[i].dls_name);
    }
  }
  return directories;
}

std::string origin_of(const link_map& object) {
  std::string path = object.l_name;
  if (path.empty()) {
    path.resize(PATH_MAX);
    const ssize_t length = ::readlink("/proc/self/exe", path.data(), path.size());
    path.resize(static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  }
  return path.substr(0, path.rfind('/'));
}

}  // namespace

std::string path_for_caller(const char* name, const void* caller) {
  link_map* const theirs = object_at(caller);
  link_map* const ours = object_at(reinterpret_cast<void*>(&path_for_caller));
  if (name == nullptr || *name == '\0' || theirs == nullptr || ours == nullptr) {
    return {};
  }
  const std::string_view wanted = name;
  for (const std::string_view origin : {"$ORIGIN/", "${ORIGIN}/"}) {
    if (wanted.starts_with(origin)) {
      return origin_of(*theirs).append(wanted.substr(origin.size() - 1));
    }
  }
  if (wanted.find('/') != std::string_view::npos) {
    return {};
  }
  // What both lists end with is left to the loader, which looks in its cache before those.
  const std::vector<std::string> directories = search_directories(theirs);
  const std::vector<std::string> shared = search_directories(ours);
  const auto end =
      std::mismatch(directories.rbegin(), directories.rend(), shared.rbegin(), shared.rend())
          .first.base();
  if (std::all_of(directories.begin(), end, [&](const std::string& directory) {
        return std::ranges::find(shared, directory) != shared.end();
      })) {
    return {};
  }
  for (auto directory = directories.begin(); directory != end; ++directory) {
    if (std::string path = *directory + "/" + name; ::access(path.c_str(), R_OK) == 0) {
      return path;
    }
  }
  return {};
}

}  // namespace ringtail::preload
