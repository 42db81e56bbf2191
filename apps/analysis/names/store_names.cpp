#include "apps/analysis/names/store_names.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include "apps/analysis/model/stacks.hpp"

namespace ringtail::analysis {
namespace {

/// The fields of a class for which some command shows a name.
struct AddressFields {
  explicit AddressFields(const reader::EventClass& type) : stack(stack_field(type)) {
    // Blocks of the heap are many, and in no file.
    const bool has_only_code =
        type.name.starts_with("lttng_ust_libc:") || Mappings::is_told_by(type);
    for (const reader::Field& field : type.fields) {
      if (may_be_address(field) && (!has_only_code || field.name() == "ip")) {
        single.emplace_back(&field, is_return_address(type, field));
      }
    }
  }

  const reader::Field* stack;
  std::vector<std::pair<const reader::Field*, bool>> single;
};

/// Gathers, for each directory, the places in files that its events point to.
class PlaceGatherer {
 public:
  using Places = std::set<std::pair<const MappedFile*, FilePlace>>;
  static constexpr std::size_t kMostPlaces = 2'000'000;

  PlaceGatherer(Source& source, const Mappings& mappings)
      : mappings_(mappings),
        threads_(*source.traces),
        of_streams_(source.traces->streams().size()) {}

  void take(const reader::Event& event) {
    const AddressFields& fields = fields_[*event.type];
    if (fields.stack != nullptr) {
      read_addresses(event[*fields.stack], addresses_);
      for (std::size_t index = 1; index < addresses_.size(); ++index) {
        --addresses_[index];
      }
    } else {
      addresses_.clear();
    }
    for (const auto& [field, is_return] : fields.single) {
      addresses_.push_back(event[*field].integer() - (is_return ? 1 : 0));
    }
    if (!addresses_.empty()) {
      add(event, places_for(event));
    }
  }

  std::map<std::string, Places> by_directory;
  std::size_t count = 0;

 private:
  struct OfStream {
    const reader::StreamFile* file = nullptr;
    Places* places = nullptr;
  };

  Places& places_for(const reader::Event& event) {
    const std::vector<reader::StreamFile>& files = event.stream->files;
    const reader::StreamFile& file = *std::prev(std::ranges::upper_bound(
        files.begin() + 1, files.end(), event.time, {}, &reader::StreamFile::begin));
    OfStream& last = of_streams_[event.stream->index];
    if (last.file != &file) {
      last = {&file, &by_directory[file.path.substr(0, file.path.rfind('/'))]};
    }
    return *last.places;
  }

  void add(const reader::Event& event, Places& places) {
    constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;
    const Process& process = *threads_.of(event).process;
    const std::uint64_t whose =
        ((process.index << 32 | mappings_.replacements(process, event.time)) * kMixer ^
         reinterpret_cast<std::uintptr_t>(&places)) *
        kMixer;
    for (const std::uint64_t address : addresses_) {
      const std::uint64_t key = (whose ^ address) * kMixer;
      if (std::exchange(recent_[key >> 48], key) == key || count >= kMostPlaces) {
        continue;
      }
      if (const Mapping* mapping = mappings_.find(process, address, event.time).mapping;
          mapping != nullptr && mapping->file->is_on_disk()) {
        count += places.insert({mapping->file, mapping->place_of(address)}).second ? 1 : 0;
      }
    }
  }

  const Mappings& mappings_;
  Threads threads_;
  PerClass<AddressFields> fields_;
  std::vector<OfStream> of_streams_;
  std::vector<std::uint64_t> addresses_;
  /// Hashes of what was added lately, since nearly every address has come before.
  std::vector<std::uint64_t> recent_ = std::vector<std::uint64_t>(1 << 16);
};

}  // namespace

Result<NamesStored> store_names(Source& source, std::optional<std::chrono::seconds> limit) {
  const std::clock_t began = std::clock();
  const auto is_late = [&] {
    return limit && std::clock() - began > limit->count() * CLOCKS_PER_SEC;
  };
  Symbols symbols(source);
  source.expect_passes(1);
  if (!symbols.has_objects()) {
    return fail(ErrorCode::not_found, kNoObjectsMessage);
  }
  PlaceGatherer gatherer(source, symbols.mappings());
  reader::TraceReader events(*source.traces, {}, source.observer());
  std::uint16_t turn = 0;
  events.next([&](const reader::Event& event) {
    gatherer.take(event);
    return ++turn == 0 && is_late();
  });
  if (gatherer.count >= PlaceGatherer::kMostPlaces) {
    source.warn("the trace has too many different addresses, so not all names are stored");
  }
  std::map<std::string, StoredNames> by_directory;
  std::map<std::pair<const MappedFile*, FilePlace>, bool> is_found;
  for (const auto& [directory, places] : gatherer.by_directory) {
    for (const auto& [file, place] : places) {
      if (is_late()) {
        return fail(ErrorCode::limit_exceeded, "that would take long");
      }
      std::optional<Instruction> instruction = symbols.instruction_at(*file, place);
      is_found[{file, place}] = instruction.has_value();
      if (instruction) {
        by_directory[directory][*file][place] = std::move(*instruction);
      }
    }
  }
  for (const auto& [directory, names] : by_directory) {
    RINGTAIL_TRY(write_stored_names(directory, names));
  }
  return NamesStored{is_found.size(),
                     static_cast<std::uint64_t>(std::ranges::count_if(
                         is_found, [](const auto& each) { return !each.second; }))};
}

}  // namespace ringtail::analysis
