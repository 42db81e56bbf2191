#include "apps/analysis/model/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "shm/symbols/function_names.hpp"

namespace ringtail::analysis {

struct EntryRange {
  std::uint64_t begin;
  std::uint64_t end;
  Dwarf_Die entry;
};

namespace {

/// Bounds recursion through a file that may be damaged.
constexpr int kDeepestEntry = 200;
constexpr std::string_view kUnnamedType = "{unnamed}";

void add_code_ranges(std::vector<EntryRange>& ranges, Dwarf_Die entry) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;) {
    // A linker moves the code that it drops to address 0.
    if (begin != 0 && begin < end) {
      ranges.push_back({begin, end, entry});
    }
  }
}

std::optional<Dwarf_Die> entry_at(const std::vector<EntryRange>& sorted, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(sorted, address, {}, &EntryRange::begin);
  return after != sorted.begin() && address < std::prev(after)->end
             ? std::optional(std::prev(after)->entry)
             : std::nullopt;
}

std::string file_name(const char* path) {
  const std::string_view text = path != nullptr ? path : "";
  return std::string(text.substr(text.rfind('/') + 1));
}

const char* linkage_name(Dwarf_Die& entry) {
  Dwarf_Attribute attribute{};
  const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
  return name != nullptr
             ? name
             : dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_MIPS_linkage_name, &attribute));
}

/// Where an inlined function was called.
SourcePlace call_place(Dwarf_Die& inlined) {
  Dwarf_Attribute attribute{};
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Die unit{};
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(dwarf_diecu(&inlined, &unit, nullptr, nullptr), &files, nullptr) != 0) {
    return {};
  }
  return {"", file_name(dwarf_filesrc(files, file, nullptr, nullptr)),
          static_cast<std::uint32_t>(line)};
}

/// `function`, and then each function that is inlined in the one before at `address`.
std::vector<Dwarf_Die> inlined_at(Dwarf_Die function, std::uint64_t address) {
  std::vector<Dwarf_Die> chain{function};
  Dwarf_Die next{};
  for (int depth = 0, end = dwarf_child(&function, &next); end == 0 && depth < kDeepestEntry;) {
    const int tag = dwarf_tag(&next);
    if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
        dwarf_haspc(&next, address) != 1) {
      end = dwarf_siblingof(&next, &next);
      continue;
    }
    if (tag == DW_TAG_inlined_subroutine) {
      chain.push_back(next);
    }
    ++depth;
    end = dwarf_child(&next, &next);
  }
  return chain;
}

}  // namespace

class DebugInfo::Index {
 public:
  explicit Index(Dwarf* dwarf) : dwarf_(dwarf, dwarf_end) {
    Dwarf_CU* next = nullptr;
    Dwarf_Die unit{};
    while (dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0) {
      add_code_ranges(unit_ranges_, unit);
    }
    std::ranges::sort(unit_ranges_, {}, &EntryRange::begin);
  }

  bool is_empty() const { return unit_ranges_.empty(); }

  std::vector<SourcePlace> places_at(std::uint64_t address) {
    std::optional<Dwarf_Die> unit = entry_at(unit_ranges_, address);
    if (!unit) {
      return {};
    }
    Dwarf_Line* row = dwarf_getsrc_die(&*unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    std::vector<SourcePlace> places{
        {"", file_name(dwarf_linesrc(row, nullptr, nullptr)), static_cast<std::uint32_t>(line)}};
    const std::optional<Dwarf_Die> function = entry_at(index_of(*unit).functions, address);
    for (auto chain = function ? inlined_at(*function, address) : std::vector<Dwarf_Die>();
         !chain.empty(); chain.pop_back()) {
      places.back().function = name_of(chain.back(), 0);
      if (chain.size() > 1) {
        places.push_back(call_place(chain.back()));
      }
    }
    return places;
  }

 private:
  struct Unit {
    /// Sorted by `begin`.
    std::vector<EntryRange> functions;
    /// What each function, type and namespace is declared in, by the address of its entry.
    std::unordered_map<const void*, Dwarf_Die> scopes;
  };

  Unit& index_of(Dwarf_Die entry) {
    const auto [found, is_new] = units_.try_emplace(entry.cu);
    Dwarf_Die root{};
    Dwarf_Die split{};
    if (std::uint8_t type = 0; is_new && dwarf_cu_info(entry.cu, nullptr, &type, &root, &split,
                                                       nullptr, nullptr, nullptr) == 0) {
      add_children(found->second, type == DW_UT_skeleton && split.addr != nullptr ? split : root,
                   nullptr, 0);
      std::ranges::sort(found->second.functions, {}, &EntryRange::begin);
    }
    return found->second;
  }

  static void add_children(Unit& unit, Dwarf_Die parent, const Dwarf_Die* scope, int depth) {
    Dwarf_Die child{};
    for (int end = depth < kDeepestEntry ? dwarf_child(&parent, &child) : 1; end == 0;
         end = dwarf_siblingof(&child, &child)) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_lexical_block) {
        add_children(unit, child, scope, depth + 1);
      } else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                 tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
        if (tag == DW_TAG_subprogram) {
          add_code_ranges(unit.functions, child);
        }
        if (scope != nullptr && dwarf_hasattr(&child, DW_AT_linkage_name) == 0) {
          unit.scopes.emplace(child.addr, *scope);
        }
        add_children(unit, child, &child, depth + 1);
      }
    }
  }

  /// GCC gives no mangled name to what is local to a file, so that is named by its scopes.
  std::string name_of(Dwarf_Die entry, int depth) {
    if (const char* mangled = linkage_name(entry);
        mangled != nullptr && std::string_view(mangled).starts_with("_Z")) {
      return demangled(mangled);
    }
    const char* own = dwarf_diename(&entry);
    std::string name = own != nullptr                          ? own
                       : dwarf_tag(&entry) == DW_TAG_namespace ? "(anonymous namespace)"
                                                               : std::string(kUnnamedType);
    for (const unsigned link :
         {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
      Dwarf_Attribute attribute{};
      if (Dwarf_Die target{}; dwarf_formref_die(dwarf_attr(&entry, link, &attribute), &target)) {
        entry = target;
      }
    }
    const auto& scopes = index_of(entry).scopes;
    const auto scope = scopes.find(entry.addr);
    if (scope == scopes.end() || depth >= kDeepestEntry) {
      return name;
    }
    std::string outer = name_of(scope->second, depth + 1);
    if (name.starts_with("operator()") && outer.ends_with(kUnnamedType)) {
      outer.replace(outer.size() - kUnnamedType.size(), kUnnamedType.size(), "{lambda}");
    }
    return outer + "::" + name;
  }

  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
  /// Sorted by `begin`.
  std::vector<EntryRange> unit_ranges_;
  std::unordered_map<const Dwarf_CU*, Unit> units_;
};

std::unique_ptr<DebugInfo> DebugInfo::of(Elf* elf) {
  Dwarf* dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
  if (dwarf == nullptr) {
    return nullptr;
  }
  auto info = std::make_unique<DebugInfo>();
  info->index_ = std::make_unique<Index>(dwarf);
  return info->index_->is_empty() ? nullptr : std::move(info);
}

DebugInfo::~DebugInfo() = default;

std::vector<SourcePlace> DebugInfo::places_at(std::uint64_t address) {
  return index_->places_at(address);
}

}  // namespace ringtail::analysis
