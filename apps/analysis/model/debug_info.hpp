#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Elf;

namespace ringtail::analysis {

/// A place in the source. What is not known is empty or 0.
struct SourcePlace {
  /// Demangled.
  std::string function;
  /// Without its directory.
  std::string file;
  std::uint32_t line = 0;
};

/// The DWARF of one file. libdw's own searches need .debug_aranges, which Clang does not write,
/// and walk a whole compilation unit for each address; so this keeps indexes of its own.
class DebugInfo {
 public:
  /// Null if the file has none. `elf` must outlive the result.
  static std::unique_ptr<DebugInfo> of(Elf* elf);
  ~DebugInfo();

  /// The functions that were inlined at an address, innermost first, and last the one that holds
  /// them. Empty if the address is not described.
  std::vector<SourcePlace> places_at(std::uint64_t address);

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace ringtail::analysis
