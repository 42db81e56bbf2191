#include "apps/analysis/model/object_file.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>

#include "protocol/os/file.hpp"

namespace ringtail::analysis {
namespace {

constexpr Dwfl_Callbacks kDebugInfoSearch = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address, nullptr};

std::string demangled(const char* name) {
  if (!std::string_view(name).starts_with("_Z")) {
    return name;
  }
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : name;
}

}  // namespace

Result<ObjectFile> ObjectFile::open(const std::string& path, const std::string& build_id) {
  // The path comes from a trace, and opening a device or a pipe may do more than read it.
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return fail(ErrorCode::invalid_argument, quote(path) + " is not a regular file");
  }
  RINGTAIL_LET(fd, open_file(path, O_RDONLY | O_NONBLOCK));
  ObjectFile file;
  file.session_.reset(dwfl_begin(&kDebugInfoSearch), dwfl_end);
  file.module_ =
      dwfl_report_elf(file.session_.get(), path.c_str(), path.c_str(), fd.get(), 0, true);
  if (file.module_ == nullptr) {
    return fail(ErrorCode::malformed, quote(path) + ": " + dwfl_errmsg(-1));
  }
  fd.release();
  dwfl_report_end(file.session_.get(), nullptr, nullptr);
  const unsigned char* bytes = nullptr;
  GElf_Addr where = 0;
  const int size = dwfl_module_build_id(file.module_, &bytes, &where);
  if (!build_id.empty() &&
      (size <= 0 || build_id != std::string_view(reinterpret_cast<const char*>(bytes), size))) {
    return fail(ErrorCode::not_found, quote(path) + " is not the build that was traced");
  }
  return file;
}

std::uint64_t ObjectFile::first_address() const {
  Dwarf_Addr start = 0;
  dwfl_module_info(module_, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
  return start;
}

Symbol ObjectFile::symbol_at(std::uint64_t address, bool is_return_address) {
  const std::uint64_t back = is_return_address ? 1 : 0;
  GElf_Off offset = 0;
  GElf_Sym entry{};
  const char* name =
      dwfl_module_addrinfo(module_, address - back, &offset, &entry, nullptr, nullptr, nullptr);
  Symbol symbol;
  if (name == nullptr || (offset != 0 && offset >= entry.st_size)) {
    return symbol;
  }
  symbol.description = symbol.function = demangled(name);
  if (offset + back != 0) {
    symbol.description += fmt::format("+{:#x}", offset + back);
  }
  if (!lines_) {
    lines_.emplace(module_);
  }
  if (const std::string line = lines_->line_at(address - back); !line.empty()) {
    symbol.description += " at " + line;
  }
  return symbol;
}

}  // namespace ringtail::analysis
