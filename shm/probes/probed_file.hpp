#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "shm/probes/operand.hpp"
#include "shm/symbols/debug_file.hpp"
#include "shm/unwind/binary.hpp"

namespace ringtail::probes {

/// Opens a regular file for reading. Unless `root` is empty, `path` and its links stay within that.
Result<UniqueFd> open_in_root(const std::string& root, const std::string& path);

/// The same, with the rights of the user who named the file.
using OpenFile = std::function<Result<UniqueFd>(const std::string& root, const std::string& path)>;

/// One site of a USDT probe.
struct UsdtNote {
  /// PROVIDER:PROBE.
  std::string name;
  std::uint64_t address = 0;
  /// These count from the start of the file. The semaphore is 0 if there is none.
  std::uint64_t offset = 0;
  std::uint64_t semaphore = 0;
  /// Such as "-4@8(%rbx)".
  std::vector<std::string> arguments;
};

struct FunctionSymbol {
  /// Mangled, but without its version.
  std::string name;
  unwind::CodeRange code;
  /// It only chooses an implementation.
  bool is_indirect = false;
};

/// An untrusted program or library. Its parts are read when they are first needed.
class ProbedFile {
 public:
  /// `path` is what a process with this `root` calls it.
  static Result<std::shared_ptr<ProbedFile>> read(UniqueFd fd, std::string root, std::string path,
                                                  OpenFile open);

  /// Equal for one version of a file, also through two overlay mounts. It ends in "@DEVICE", or
  /// in "@" for an overlay, which hides that.
  static std::string identity_of(int fd);

  int fd() const { return own_.fd.get(); }
  const std::string& path() const { return path_; }
  const std::string& identity() const { return identity_; }
  bool is_relocatable() const { return is_relocatable_; }
  bool is_go() const { return is_go_; }
  bool is_dynamic() const;

  const std::vector<UsdtNote>& notes() const { return notes_; }
  /// With the size and type that the note states.
  Result<Operand> argument_of(const UsdtNote& note, std::size_t index);

  /// With those of its debug file, in order of address.
  const std::vector<FunctionSymbol>& functions();
  /// Whether it or its debug file names more than what it exports.
  bool has_all_symbols();
  /// One for each version of the name.
  std::vector<FunctionSymbol> exports_called(const std::string& name) const;
  /// The function whose address the dynamic linker puts at `slot`; empty if there is none.
  std::string import_at(std::uint64_t slot);
  /// The function, or the part of one, that has the address. Its name is empty if it has none.
  std::optional<FunctionSymbol> function_at(std::uint64_t address);
  /// Whether the stack is as at a function's entry there, or may be for all that is known.
  bool has_no_frame_at(std::uint64_t address);

  /// Fewer bytes if they are not all code.
  std::string code(const unwind::CodeRange& range) const;
  /// 0 unless a segment with these rights maps `address` from the file.
  std::uint64_t offset_of(std::uint64_t address, std::uint32_t rights = PF_X) const;

  Elf* elf() const { return own_.elf.get(); }
  /// Null if there is none.
  Elf* debug_elf();
  /// What several debug files have in common, as one of them names it. It has no `elf` if missing.
  OpenElf open_shared_debug_file(const std::string& path, const std::string& build_id);

 private:
  void read_sections();
  void read_symbols();
  const unwind::FrameTable* frames();

  OpenElf own_;
  std::string root_;
  std::string path_;
  std::string identity_;
  OpenFile open_;
  bool is_relocatable_ = true;
  bool is_go_ = false;
  std::vector<Elf64_Phdr> segments_;
  std::vector<UsdtNote> notes_;

  std::optional<OpenElf> debug_;
  std::optional<std::vector<FunctionSymbol>> functions_;
  /// Nothing for a name that several symbols have.
  std::map<std::string, std::optional<std::uint64_t>, std::less<>> addresses_;
  std::optional<std::map<std::uint64_t, std::string>> imports_;
  std::optional<unwind::Binary> binary_;
};

using ProbedFiles = std::vector<std::shared_ptr<ProbedFile>>;

/// The size and type before the '@' of a USDT probe's argument.
Operand stated_type(std::string_view argument);

}  // namespace ringtail::probes
