#include "shm/symbols/debug_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/stat.h>

#include <boost/crc.hpp>

namespace ringtail {
namespace {

/// Nothing for a file that is too large to be read into memory.
std::optional<std::uint32_t> checksum_of(const OpenElf& file) {
  constexpr off_t kLargest = 1 << 30;
  if (struct stat facts{}; ::fstat(file.fd.get(), &facts) != 0 || facts.st_size > kLargest) {
    return std::nullopt;
  }
  std::size_t size = 0;
  const char* bytes = elf_rawfile(file.elf.get(), &size);
  boost::crc_32_type sum;
  sum.process_bytes(bytes, size);
  return sum.checksum();
}

}  // namespace

std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    text += {kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return text;
}

std::string build_id_of(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
  return size > 0 ? hexadecimal({static_cast<const char*>(bytes), static_cast<std::size_t>(size)})
                  : "";
}

std::string debug_path_of(const std::string& build_id) {
  return "/usr/lib/debug/.build-id/" + std::string(build_id).insert(2, "/") + ".debug";
}

std::optional<OpenElf> open_debug_file(
    Elf* elf, const std::string& path,
    const std::function<Result<OpenElf>(const std::string& path)>& open,
    const std::vector<std::string>& roots) {
  const std::string debug_directory = "/usr/lib/debug";
  const std::string id = build_id_of(elf);
  std::vector<std::string> candidates;
  if (id.size() > 2) {
    candidates.push_back(debug_path_of(id));
    for (const std::string& root : roots) {
      candidates.push_back(root + candidates.front());
    }
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(elf, &checksum)) {
    const std::string directory = path.substr(0, path.rfind('/') + 1);
    candidates.insert(candidates.end(), {directory + link, directory + ".debug/" + link,
                                         debug_directory + directory + link});
  }
  for (const std::string& candidate : candidates) {
    if (Result<OpenElf> debug = open(candidate);
        debug && candidate != path &&
        (id.empty() ? checksum_of(*debug) == checksum : build_id_of(debug->elf.get()) == id)) {
      return std::move(*debug);
    }
  }
  return std::nullopt;
}

}  // namespace ringtail
