#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "apps/analysis/model/source_lines.hpp"
#include "protocol/wire/result.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace ringtail::analysis {

struct Symbol {
  /// Demangled; empty if no symbol covers the address.
  std::string function;
  /// "function+0x1c at file.c:12", or as much as is known.
  std::string description;
};

/// An executable or shared library on this machine, with its debugging information.
class ObjectFile {
 public:
  /// Fails if the file has not this `build_id`, unless that is empty.
  static Result<ObjectFile> open(const std::string& path, const std::string& build_id);

  /// The address that the file gives to its first loaded byte.
  std::uint64_t first_address() const;

  /// A return address is given the line of the call before it.
  Symbol symbol_at(std::uint64_t address, bool is_return_address);

 private:
  std::shared_ptr<Dwfl> session_;
  Dwfl_Module* module_ = nullptr;
  std::optional<SourceLines> lines_;
};

}  // namespace ringtail::analysis
