#pragma once

// Which file each process had at which addresses, and when.

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "apps/analysis/model/threads.hpp"

namespace ringtail::analysis {

struct MappedFile {
  std::string path;
  /// In hexadecimal, or empty.
  std::string build_id;

  /// Other memory is called such as "[vdso]".
  bool is_on_disk() const { return path.starts_with('/') && !path.starts_with("//"); }
  bool is_anonymous() const { return path == "[anonymous]"; }
  auto operator<=>(const MappedFile&) const = default;
};

/// An instruction or a variable, in terms that need no look at its file.
struct FilePlace {
  /// What `offset` counts from.
  enum class Base : std::uint8_t { first_loaded_byte, start_of_file };

  Base base = Base::first_loaded_byte;
  std::uint64_t offset = 0;

  auto operator<=>(const FilePlace&) const = default;
};

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  /// What is at `start`.
  FilePlace first;
  reader::TimeRange loaded;
  /// The same object for the same file.
  const MappedFile* file = nullptr;

  FilePlace place_of(std::uint64_t address) const {
    return {first.base, address - start + first.offset};
  }
};

/// Learns from the kernel's `ringtail_mapping`, and from programs' state dumps and library events.
class Mappings {
 public:
  struct Found {
    /// Null if the trace knows of nothing at the address. Valid until the next event is taken.
    const Mapping* mapping = nullptr;
    /// When the process has the same at the address.
    reader::TimeRange holds;
  };

  explicit Mappings(const reader::TraceSet& traces) : identities_(traces) {}

  static bool is_told_by(const reader::EventClass& type);

  /// Takes such events in order of time.
  void take(const reader::Event& event);

  bool empty() const { return files_.empty(); }
  Found find(const Process& process, std::uint64_t address, reader::Time time) const;

  /// How often by then one file had taken another's addresses. While this is the same, an address
  /// means the same.
  std::uint32_t replacements(const Process& process, reader::Time time) const;

 private:
  struct AddressSpace {
    /// Both in order of time.
    std::vector<Mapping> mappings;
    std::vector<reader::Time> replaced;

    void add(const Mapping& mapping);
    Found find(std::uint64_t address, reader::Time time) const;
  };

  void take_from_kernel(const reader::Event& event);
  void take_from_program(const reader::Event& event);
  const MappedFile* file(MappedFile file);
  /// What the kernel and the program itself have told. Either may be null.
  std::array<const AddressSpace*, 2> spaces_of(const Process& process) const;

  Identities identities_;
  std::set<MappedFile> files_;
  std::map<ProcessKey, AddressSpace> of_programs_;
  /// By host and by the id that the process sees; then by its id on the host. The kernel maps a
  /// program before it has the identity that its own events have.
  std::map<std::pair<std::string_view, std::int64_t>, std::map<std::int64_t, AddressSpace>>
      of_kernel_;
};

}  // namespace ringtail::analysis
