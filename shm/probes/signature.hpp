#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <vector>

#include "shm/probes/probed_file.hpp"

namespace ringtail::probes {

/// What debugging information says of the integers and pointers that a function takes and returns.
struct Signature {
  /// Unnamed. The list stops at a parameter whose place is not plain, such as a structure.
  std::vector<FieldSchema> arguments;
  /// It takes no more of them.
  bool is_complete = false;
  /// The compiler has changed what it takes and returns, so neither is as in the source.
  bool is_altered = false;
  /// Nothing if it returns anything else, or nothing at all.
  std::optional<FieldSchema> returned = FieldSchema{.type = ValueType::signed_integer, .size = 8};
};

class Signatures {
 public:
  /// `file` must outlive it.
  explicit Signatures(ProbedFile& file);

  /// For a function that it knows nothing of, it is as `Signature` begins.
  Signature of(std::uint64_t function, std::string_view name);

 private:
  /// Or libdw would open, with the daemon's rights, whatever path the file names.
  bool add_shared_part(ProbedFile& file);

  OpenElf shared_file_;
  std::shared_ptr<Dwarf> shared_dwarf_;
  std::shared_ptr<Dwarf> dwarf_;
  /// The ranges of each unit's code, by their starts.
  std::map<std::uint64_t, std::pair<std::uint64_t, Dwarf_Die>> units_;
};

}  // namespace ringtail::probes
