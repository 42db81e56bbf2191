#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/analysis/model/debug_info.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::analysis {

/// What an object file says of one instruction.
struct Instruction {
  /// Innermost first; all but the last were inlined. Empty if the function has no name.
  std::vector<SourcePlace> places;
  /// How far it is from the start of its function, named or not; 0 if that is unknown.
  std::uint64_t offset = 0;
};

/// An executable or shared library on this machine, with its debugging information. That may be in
/// a separate file, found by build id or by debug link. No server is ever asked for one.
class ObjectFile {
 public:
  /// Fails if the file has not this `build_id`, in hexadecimal, unless that is empty. A debug
  /// file is looked for below `roots` too.
  static Result<ObjectFile> open(const std::string& path, const std::string& build_id,
                                 const std::vector<std::string>& roots = {});

  /// The address that the file gives to its first loaded byte.
  std::uint64_t first_address() const;
  /// And to the code at an offset in the file.
  std::optional<std::uint64_t> address_of_offset(std::uint64_t offset) const;

  Instruction instruction_at(std::uint64_t address);

 private:
  struct Segment {
    std::uint64_t offset;
    std::uint64_t address;
    std::uint64_t size;
  };
  struct Function {
    std::uint64_t address;
    std::uint64_t size;
    const char* name;
    /// Of several names for an address, the lowest is the one that callers use.
    std::uint64_t rank;
  };
  /// An entry of .eh_frame_hdr, which lists even the functions of a stripped file.
  struct UnwindEntry {
    std::int32_t function;
    std::int32_t rules;
  };

  void read_segments();
  void add_functions(Elf* elf);
  std::uint64_t offset_in_unnamed(std::uint64_t address) const;

  std::shared_ptr<Elf> elf_;
  std::shared_ptr<Elf> debug_elf_;
  std::shared_ptr<DebugInfo> debug_info_;
  std::vector<Segment> segments_;
  /// Sorted by address, with one for each.
  std::vector<Function> functions_;
  std::uint64_t unwind_base_ = 0;
  std::span<const UnwindEntry> unwind_entries_;
};

}  // namespace ringtail::analysis
