#include "apps/cli/record/needed_libraries.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <filesystem>
#include <memory>
#include <sstream>

#include "protocol/os/file.hpp"

namespace ringtail::cli {
namespace {

Words directories_in(const std::string& rpath, const std::string& file) {
  std::error_code ignored;
  const std::string origin = std::filesystem::canonical(file, ignored).parent_path();
  Words directories;
  std::istringstream entries(rpath);
  for (std::string entry; std::getline(entries, entry, ':');) {
    for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
      if (entry.starts_with(token)) {
        entry.replace(0, token.size(), origin);
      }
    }
    directories.push_back(entry);
  }
  return directories;
}

}  // namespace

NeededLibraries needed_libraries(const std::string& path) {
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
  ::elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&::elf_end)> elf(
      file ? ::elf_begin(file->get(), ELF_C_READ, nullptr) : nullptr, ::elf_end);
  NeededLibraries needed{.is_64_bit = ::gelf_getclass(elf.get()) != ELFCLASS32};
  bool has_runpath = false;
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (::gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) {
      continue;
    }
    Elf_Data* data = ::elf_getdata(section, nullptr);
    GElf_Dyn entry{};
    for (int index = 0; ::gelf_getdyn(data, index, &entry) != nullptr; ++index) {
      const char* text = ::elf_strptr(elf.get(), header.sh_link, entry.d_un.d_val);
      if (text != nullptr && entry.d_tag == DT_NEEDED) {
        needed.names.emplace_back(text);
      } else if (text != nullptr && entry.d_tag == DT_RPATH) {
        needed.rpath = directories_in(text, path);
      }
      has_runpath |= entry.d_tag == DT_RUNPATH;
    }
  }
  if (has_runpath) {
    needed.rpath.clear();
  }
  return needed;
}

}  // namespace ringtail::cli
