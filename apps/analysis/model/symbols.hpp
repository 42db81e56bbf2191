#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "apps/analysis/model/mappings.hpp"
#include "apps/analysis/model/object_file.hpp"
#include "apps/analysis/model/stored_names.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

inline constexpr std::string_view kUnknownFunction = "[unknown]";
inline constexpr const char* kNoObjectsMessage =
    "the trace has no state dump, so addresses have no symbols; record the events "
    "'lttng_ust_statedump:*' and 'lttng_ust_lib:*' too";

/// Whether a field may point into a program, and whether to the instruction after a call.
bool may_be_address(const reader::Field& field);
bool is_return_address(const reader::EventClass& type, const reader::Field& field);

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

  explicit Symbols(Source& source)
      : source_(source), mappings_(*source.traces), followed_(*source.traces) {}

  /// Whether the trace says where any object was loaded.
  bool has_objects() { return !mappings().empty(); }
  const Mappings& mappings();

  /// A return address is given the line of the call before it.
  Answer find(const Process& process, std::uint64_t address, reader::Time time,
              bool is_return_address);

  /// For a pass that meets the kernel's mappings in order of time, and calls this with each. It
  /// spares the two functions below a pass of their own.
  void follow(const reader::Event& mapping);
  /// As `find` and `Mappings::replacements`, for a time that such a pass has reached.
  const Symbol* find_in_pass(const Process& process, std::uint64_t address, reader::Time time,
                             bool is_return_address);
  std::uint32_t replacements_in_pass(const Process& process, reader::Time time) {
    return (followed_.empty() ? mappings() : followed_).replacements(process, time);
  }

  /// From the names that are stored with the trace, or from the file. Nothing if neither is there.
  std::optional<Instruction> instruction_at(const MappedFile& file, FilePlace place);

 private:
  struct Object {
    bool is_tried = false;
    std::optional<ObjectFile> file;
    /// Why there is no `file`, until the user has been told.
    std::string problem;
  };
  struct Question {
    const MappedFile* file;
    FilePlace place;
    bool is_return_address;

    auto operator<=>(const Question&) const = default;
  };

  const Symbol& symbol_in(const Mapping& mapping, std::uint64_t address, bool is_return_address);
  const Instruction* stored_instruction(const MappedFile& file, FilePlace place);
  Symbol describe(const Question& question, const Instruction& instruction);
  std::string_view keep(std::string text) { return *texts_.insert(std::move(text)).first; }

  Source& source_;
  bool has_read_ = false;
  Mappings mappings_;
  Mappings followed_;
  reader::Time followed_until_ = reader::TimeRange().begin;
  std::map<MappedFile, Object> objects_;
  std::optional<StoredNames> stored_;
  std::map<Question, Symbol> known_;
  std::unordered_set<std::string> texts_;
};

}  // namespace ringtail::analysis
