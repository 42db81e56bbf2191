#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "apps/analysis/model/mappings.hpp"
#include "apps/analysis/model/object_file.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

inline constexpr std::string_view kUnknownFunction = "[unknown]";

/// One call in a stack. Its texts last as long as the `Symbols`, and are the user's: escape them.
struct Frame {
  /// "Store::get". For a function without a name, where it starts, as "gzip+0x4a30".
  std::string_view name;
  /// "Store::get(int) const"; else as `name`.
  std::string_view function;
  /// Without its directory. Empty, and 0, if not known.
  std::string_view file;
  std::uint32_t line = 0;
  /// The file name of the executable or library; empty if not known.
  std::string_view object;
  /// Whether it was inlined in the next frame.
  bool is_inlined = false;
  /// Whether it belongs to the C or C++ runtime or to Ringtail, rather than to the program.
  bool is_runtime = false;

  /// "Store::get (store.cpp:88)", or as much as is known.
  std::string text() const;
};

struct Symbol {
  /// Innermost first; never empty.
  std::vector<Frame> frames;
  /// "function+0x1c at file.c:12", or as much as is known.
  std::string description;
};

/// Turns addresses into names, by what a trace says was mapped. That is read at the first question,
/// whatever the range and the selection.
class Symbols {
 public:
  struct Answer {
    /// Null if the address is in no object that the trace knows of. Valid until the next question.
    const Symbol* symbol = nullptr;
    /// When the process has the same object at the address.
    reader::TimeRange holds;
  };

  explicit Symbols(Source& source) : source_(source), mappings_(*source.traces) {}

  /// Whether the trace says where any object was loaded.
  bool has_objects() { return !mappings().empty(); }
  const Mappings& mappings();

  /// A return address is given the line of the call before it.
  Answer find(const Process& process, std::uint64_t address, reader::Time time,
              bool is_return_address);

 private:
  struct Object {
    bool is_tried = false;
    std::optional<ObjectFile> file;
  };
  /// An instruction of a file, in terms that need no look at the file.
  struct Place {
    const MappedFile* file;
    Mapping::Origin origin;
    std::uint64_t offset;
    bool is_return_address;

    auto operator<=>(const Place&) const = default;
  };

  Instruction instruction_at(const Place& place);
  Symbol describe(const Place& place, const Instruction& instruction);
  std::string_view keep(std::string text) { return *texts_.insert(std::move(text)).first; }

  Source& source_;
  bool has_read_ = false;
  Mappings mappings_;
  std::unordered_map<const MappedFile*, Object> objects_;
  std::map<Place, Symbol> known_;
  std::unordered_set<std::string> texts_;
};

}  // namespace ringtail::analysis
