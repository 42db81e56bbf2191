#include "shm/kernel/binary_offsets.hpp"

#include <gelf.h>

#include <array>
#include <cstring>
#include <memory>
#include <set>

#include "protocol/rules/nearest.hpp"

namespace ringtail::kernel {
namespace {

struct BinarySearch {
  /// 0 unless a segment with these rights maps `address` from the file.
  std::uint64_t offset_of(std::uint64_t address, std::uint32_t rights) const {
    GElf_Phdr segment{};
    for (int index = 0; ::gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & rights) != 0 &&
          address - segment.p_vaddr < segment.p_filesz) {
        return address - segment.p_vaddr + segment.p_offset;
      }
    }
    return 0;
  }

  void offer(std::string name, std::uint64_t address, std::uint64_t semaphore) {
    if (name != wanted) {
      others.push_back(std::move(name));
    } else if (const std::uint64_t instruction = offset_of(address, PF_X)) {
      points.insert({instruction, semaphore == 0 ? 0 : offset_of(semaphore, PF_W)});
    }
  }

  void read_symbols(const GElf_Shdr& section, Elf_Data* data) {
    GElf_Sym symbol{};
    for (int index = 0; ::gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const char* name = ::elf_strptr(elf, section.sh_link, symbol.st_name);
      if (name == nullptr || symbol.st_shndx == SHN_UNDEF) {
        continue;
      }
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
        offer(name, symbol.st_value, 0);
      }
      is_indirect |= GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && name == wanted;
    }
  }

  /// A note holds three addresses, then the provider, the name and the arguments as strings.
  void read_sdt_notes(Elf_Data* data) {
    constexpr std::uint32_t kSdtNote = 3;
    const auto* bytes = static_cast<const char*>(data->d_buf);
    GElf_Nhdr note{};
    std::size_t owner = 0;
    std::size_t body = 0;
    for (std::size_t at = 0; (at = ::gelf_getnote(data, at, &note, &owner, &body)) != 0;) {
      std::array<std::uint64_t, 3> addresses{};
      if (note.n_type != kSdtNote || note.n_descsz <= sizeof addresses ||
          !std::string_view(bytes + owner, note.n_namesz).starts_with("stapsdt")) {
        continue;
      }
      std::memcpy(addresses.data(), bytes + body, sizeof addresses);
      std::string name(bytes + body + sizeof addresses, note.n_descsz - sizeof addresses);
      if (const std::size_t end = name.find('\0'); end != std::string::npos) {
        name[end] = ':';
        offer(name.substr(0, name.find('\0')), addresses[0], addresses[2]);
      }
    }
  }

  Elf* elf;
  std::string wanted;
  std::set<ProbePoint> points;
  std::vector<std::string> others;
  bool is_indirect = false;
};

}  // namespace

Result<std::vector<ProbePoint>> find_probe_points(int fd, const BinaryLocation& location) {
  ::elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(::elf_begin(fd, ELF_C_READ, nullptr), ::elf_end);
  if (!elf || ::gelf_getclass(elf.get()) != ELFCLASS64) {
    return fail(ErrorCode::invalid_argument,
                quote(location.path) + " is not a 64-bit ELF program or library");
  }
  const bool is_sdt = !location.provider.empty();
  BinarySearch search{elf.get(), is_sdt ? location.provider + ":" + location.name : location.name};
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    ::gelf_getshdr(section, &header);
    const bool wanted = is_sdt ? header.sh_type == SHT_NOTE
                               : header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
    if (Elf_Data* data = wanted ? ::elf_getdata(section, nullptr) : nullptr) {
      is_sdt ? search.read_sdt_notes(data) : search.read_symbols(header, data);
    }
  }
  if (search.is_indirect) {
    return fail(ErrorCode::unsupported,
                quote(search.wanted) + " in " + quote(location.path) +
                    " only chooses an implementation when it is loaded; probe that instead");
  }
  if (search.points.empty()) {
    return fail(ErrorCode::not_found,
                quote(location.path) + " has no " + (is_sdt ? "SDT probe " : "function ") +
                    quote(search.wanted) + nearest_hint(search.wanted, search.others));
  }
  return std::vector(search.points.begin(), search.points.end());
}

}  // namespace ringtail::kernel
