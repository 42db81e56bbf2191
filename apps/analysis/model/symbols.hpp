#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/object_file.hpp"
#include "apps/analysis/model/threads.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

/// Turns addresses into names, by the state dump and the library events of a trace. These are read
/// at the first question, whatever the range and the selection.
class Symbols {
 public:
  struct Answer {
    /// Null if the address is in no object that the trace knows of. Valid until the next question.
    const Symbol* symbol = nullptr;
    /// When the process has the same object at the address.
    reader::TimeRange holds;
  };

  explicit Symbols(Source& source) : source_(source), identities_(*source.traces) {}

  /// Whether the trace says where any object was loaded.
  bool has_objects();

  Answer find(const Process& process, std::uint64_t address, reader::Time time,
              bool is_return_address);

 private:
  struct Object {
    bool is_tried = false;
    std::optional<ObjectFile> file;
    /// By twice the address in the file, plus one for a return address.
    std::unordered_map<std::uint64_t, Symbol> known;
  };
  struct Mapping {
    std::uint64_t base = 0;
    std::uint64_t size = 0;
    reader::TimeRange loaded;
    bool is_relocated = true;
    std::string path;
    std::string build_id;
    Object* object = nullptr;
  };

  void read_mappings();
  void note(const reader::Event& event);
  const Symbol& symbol_in(Mapping& mapping, std::uint64_t address, bool is_return_address);

  Source& source_;
  bool has_read_ = false;
  Identities identities_;
  /// In order of time.
  std::map<ProcessKey, std::vector<Mapping>> mappings_;
  /// By path and build id.
  std::map<std::pair<std::string, std::string>, Object> objects_;
};

}  // namespace ringtail::analysis
