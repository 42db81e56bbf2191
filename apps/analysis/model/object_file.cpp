#include "apps/analysis/model/object_file.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "protocol/os/file.hpp"
#include "shm/symbols/debug_file.hpp"
#include "shm/symbols/function_names.hpp"

namespace ringtail::analysis {
namespace {

Result<OpenElf> open_elf(const std::string& path) {
  // The path comes from a trace, and opening a device or a pipe may do more than read it.
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return fail(ErrorCode::invalid_argument, quote(path) + " is not a regular file");
  }
  RINGTAIL_LET(fd, open_file(path, O_RDONLY | O_NONBLOCK));
  elf_version(EV_CURRENT);
  std::shared_ptr<Elf> elf(elf_begin(fd.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  if (elf_kind(elf.get()) != ELF_K_ELF || elf_cntl(elf.get(), ELF_C_FDREAD) != 0) {
    return fail(ErrorCode::malformed, quote(path) + " is not an ELF file");
  }
  return OpenElf{std::move(fd), std::move(elf)};
}

}  // namespace

Result<ObjectFile> ObjectFile::open(const std::string& path, const std::string& build_id,
                                    const std::vector<std::string>& roots) {
  RINGTAIL_LET(opened, open_elf(path));
  if (!build_id.empty() && build_id != build_id_of(opened.elf.get())) {
    return fail(ErrorCode::not_found, quote(path) + " is not the build that was traced");
  }
  ObjectFile file;
  file.elf_ = opened.elf;
  file.read_segments();
  file.add_functions(file.elf_.get());
  file.debug_info_ = DebugInfo::of(file.elf_.get());
  if (const auto debug = file.debug_info_
                             ? std::nullopt
                             : open_debug_file(file.elf_.get(), path, open_elf, roots)) {
    file.debug_elf_ = debug->elf;
    file.add_functions(debug->elf.get());
    file.debug_info_ = DebugInfo::of(debug->elf.get());
  }
  std::ranges::sort(file.functions_, {},
                    [](const Function& each) { return std::pair(each.address, each.rank); });
  const auto others = std::ranges::unique(file.functions_, {}, &Function::address);
  file.functions_.erase(others.begin(), others.end());
  return file;
}

void ObjectFile::read_segments() {
  // Version 1, with a 32-bit pointer, a 32-bit count, and 32-bit offsets from this header.
  constexpr unsigned char kUsualHeader[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                            DW_EH_PE_datarel | DW_EH_PE_sdata4};
  constexpr std::size_t kHeaderBytes = 12;
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf_.get(), &size);
  GElf_Phdr header{};
  for (int index = 0; gelf_getphdr(elf_.get(), index, &header) != nullptr; ++index) {
    if (header.p_type == PT_LOAD) {
      segments_.push_back({header.p_offset, header.p_vaddr, header.p_filesz});
    } else if (header.p_type == PT_GNU_EH_FRAME && header.p_offset < size &&
               header.p_offset % alignof(UnwindEntry) == 0 && header.p_filesz >= kHeaderBytes &&
               header.p_filesz <= size - header.p_offset &&
               std::memcmp(bytes + header.p_offset, kUsualHeader, sizeof kUsualHeader) == 0) {
      std::uint32_t count = 0;
      std::memcpy(&count, bytes + header.p_offset + kHeaderBytes - sizeof count, sizeof count);
      unwind_base_ = header.p_vaddr;
      unwind_entries_ = {
          reinterpret_cast<const UnwindEntry*>(bytes + header.p_offset + kHeaderBytes),
          std::min<std::size_t>(count, (header.p_filesz - kHeaderBytes) / sizeof(UnwindEntry))};
    }
  }
}

void ObjectFile::add_functions(Elf* elf) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) {
      continue;
    }
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
      const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
      const int type = GELF_ST_TYPE(symbol.st_info);
      if (name == nullptr || *name == '\0' || symbol.st_shndx == SHN_UNDEF ||
          (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT)) {
        continue;
      }
      // The dynamic table has no versions in its names, so `write` comes before `write@GLIBC_2`.
      const std::uint64_t rank = std::uint64_t{symbol.st_size == 0} << 48 |
                                 std::uint64_t{GELF_ST_BIND(symbol.st_info) == STB_LOCAL} << 40 |
                                 std::strspn(name, "_") << 20 | std::strlen(name);
      functions_.push_back({symbol.st_value, symbol.st_size, name, rank});
    }
  }
}

std::uint64_t ObjectFile::first_address() const {
  return segments_.empty() ? 0 : segments_.front().address;
}

std::optional<std::uint64_t> ObjectFile::address_of_offset(std::uint64_t offset) const {
  const auto segment = std::ranges::find_if(
      segments_, [&](const Segment& each) { return offset - each.offset < each.size; });
  return segment != segments_.end() ? std::optional(offset - segment->offset + segment->address)
                                    : std::nullopt;
}

std::uint64_t ObjectFile::offset_in_unnamed(std::uint64_t address) const {
  const auto wanted = static_cast<std::int64_t>(address - unwind_base_);
  const auto after = std::ranges::upper_bound(
      unwind_entries_, wanted, {}, [](UnwindEntry entry) { return std::int64_t{entry.function}; });
  // Code comes before the table, and what comes after it is data.
  return after != unwind_entries_.begin() && (wanted < 0 || after != unwind_entries_.end())
             ? static_cast<std::uint64_t>(wanted - std::prev(after)->function)
             : 0;
}

Instruction ObjectFile::instruction_at(std::uint64_t address) {
  Instruction found;
  if (debug_info_) {
    found.places = debug_info_->places_at(address);
  }
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
  if (const Function* function = after != functions_.begin() ? &*std::prev(after) : nullptr;
      function != nullptr &&
      address - function->address < std::max<std::uint64_t>(function->size, 1)) {
    found.places.resize(std::max<std::size_t>(found.places.size(), 1));
    found.places.back().function = demangled(function->name);
    found.offset = address - function->address;
    return found;
  }
  if (!found.places.empty() && found.places.back().function.empty()) {
    found.places.clear();
  }
  found.offset = offset_in_unnamed(address);
  return found;
}

}  // namespace ringtail::analysis
