#include "apps/analysis/model/mappings.hpp"

#include <algorithm>

#include "apps/analysis/model/object_file.hpp"
#include "apps/analysis/source/source.hpp"
#include "protocol/ctf/causes.hpp"
#include "shm/symbols/debug_file.hpp"

namespace ringtail::analysis {
namespace {

enum class LoaderEvent : std::uint8_t { none, load, build_id, unload };

LoaderEvent loader_event(const reader::EventClass& type) {
  const std::string& name = type.name;
  if (name == "lttng_ust_statedump:bin_info" || name == "lttng_ust_lib:load" ||
      name == "lttng_ust_dl:dlopen" || name == "lttng_ust_dl:dlmopen") {
    return LoaderEvent::load;
  }
  if (name.starts_with("lttng_ust_") && name.ends_with(":build_id")) {
    return LoaderEvent::build_id;
  }
  // Not dlclose, after which a library may well stay loaded.
  return name == "lttng_ust_lib:unload" ? LoaderEvent::unload : LoaderEvent::none;
}

std::uint64_t payload_integer(const reader::Event& event, std::string_view name) {
  const reader::Field* field = event.type->find_payload(name);
  return field != nullptr && field->type->kind == reader::Kind::integer ? event[*field].integer()
                                                                        : 0;
}

std::string payload_string(const reader::Event& event, std::string_view name) {
  const reader::Field* field = event.type->find_payload(name);
  return std::string(field != nullptr && field->type->is_string() ? event[*field].text() : "");
}

struct ByteCollector : reader::Visitor {
  std::string bytes;
  void integer(const reader::Type& /*type*/, std::uint64_t value) {
    bytes += static_cast<char>(value);
  }
};

}  // namespace

bool Mappings::is_told_by(const reader::EventClass& type) {
  return type.name == kMappingEvent || loader_event(type) != LoaderEvent::none;
}

void Mappings::take(const reader::Event& event) {
  if (event.type->name == kMappingEvent) {
    take_from_kernel(event);
  } else {
    take_from_program(event);
  }
}

const MappedFile* Mappings::file(MappedFile file) { return &*files_.insert(std::move(file)).first; }

void Mappings::take_from_kernel(const reader::Event& event) {
  const auto host_pid = static_cast<std::int64_t>(payload_integer(event, kPidField));
  const IdentityFields context(*event.type);
  const bool is_own = context.host_pid != nullptr &&
                      static_cast<std::int64_t>(event[*context.host_pid].integer()) == host_pid;
  const auto pid = is_own ? static_cast<std::int64_t>(event[*context.pid].integer()) : host_pid;
  of_kernel_[{host_of(*event.stream), pid}][host_pid].add(
      {.start = payload_integer(event, kStartField),
       .size = payload_integer(event, kLengthField),
       .first = {FilePlace::Base::start_of_file, payload_integer(event, kOffsetField)},
       .loaded = {.begin = event.time},
       .file = file({payload_string(event, kPathField), payload_string(event, kBuildIdField)})});
}

void Mappings::take_from_program(const reader::Event& event) {
  const std::uint64_t start = payload_integer(event, "baddr");
  AddressSpace& space = of_programs_[identities_.of(event, IdentityFields(*event.type)).key];
  const auto latest = std::find_if(space.mappings.rbegin(), space.mappings.rend(),
                                   [&](const Mapping& mapping) { return mapping.start == start; });
  const bool is_known = latest != space.mappings.rend();
  const LoaderEvent kind = loader_event(*event.type);
  const reader::Field* build_id = event.type->find_payload("build_id");
  if (std::string path = payload_string(event, "path"); kind == LoaderEvent::load) {
    if (!is_known || latest->file->path != path || latest->loaded.end <= event.time) {
      space.add({.start = start,
                 .size = payload_integer(event, "memsz"),
                 .loaded = {.begin = event.time},
                 .file = file({std::move(path)})});
    }
  } else if (kind == LoaderEvent::build_id && is_known && build_id != nullptr) {
    ByteCollector collector;
    event[*build_id].visit(collector);
    latest->file = file({latest->file->path, hexadecimal(collector.bytes)});
  } else if (kind == LoaderEvent::unload && is_known) {
    latest->loaded.end = event.time;
  }
}

void Mappings::AddressSpace::add(const Mapping& mapping) {
  const auto overlapped = std::find_if(mappings.rbegin(), mappings.rend(), [&](const Mapping& old) {
    return old.start - mapping.start < mapping.size || mapping.start - old.start < old.size;
  });
  // A compiler at run time maps without end. That matters only where a file has been.
  if (mapping.file->is_anonymous()) {
    if (overlapped != mappings.rend() && !overlapped->file->is_anonymous()) {
      replaced.insert(std::ranges::upper_bound(replaced, mapping.loaded.begin),
                      mapping.loaded.begin);
      Mapping cover = *overlapped;
      cover.loaded = mapping.loaded;
      cover.file = mapping.file;
      mappings.push_back(cover);
    }
    return;
  }
  if (overlapped != mappings.rend()) {
    // Each snapshot and each chunk tells of the same mappings again.
    if (overlapped->file == mapping.file && overlapped->start == mapping.start &&
        overlapped->size == mapping.size && overlapped->first == mapping.first &&
        overlapped->loaded.end > mapping.loaded.begin) {
      return;
    }
    const reader::Time time = std::min(mapping.loaded.begin, overlapped->loaded.end);
    replaced.insert(std::ranges::upper_bound(replaced, time), time);
  }
  mappings.push_back(mapping);
}

Mappings::Found Mappings::AddressSpace::find(std::uint64_t address, reader::Time time) const {
  // An object runs before the event that tells of it: its constructors do, and so does a program
  // that started before the session. So the next object at an address stands in for none.
  Found found;
  for (const Mapping& mapping : mappings) {
    if (address - mapping.start >= mapping.size) {
      continue;
    }
    if (mapping.loaded.end < time) {
      found.holds.begin = mapping.loaded.end + 1;
      found.mapping = nullptr;
    } else if (found.mapping == nullptr || mapping.loaded.begin <= time) {
      found.holds.begin = found.mapping == nullptr ? found.holds.begin : mapping.loaded.begin;
      found.holds.end = mapping.loaded.end;
      found.mapping = &mapping;
    } else {
      found.holds.end = std::min(found.holds.end, mapping.loaded.begin - 1);
    }
  }
  return found;
}

std::array<const Mappings::AddressSpace*, 2> Mappings::spaces_of(const Process& process) const {
  std::array<const AddressSpace*, 2> spaces{};
  if (const auto own = of_programs_.find(process.key); own != of_programs_.end()) {
    spaces[1] = &own->second;
  }
  if (const auto namesakes = of_kernel_.find({process.key.host, process.pid});
      namesakes != of_kernel_.end()) {
    const auto& by_host_pid = namesakes->second;
    // A process of a container that has not registered has its id on the host as its instance.
    const auto found =
        by_host_pid.size() == 1
            ? by_host_pid.begin()
            : by_host_pid.find(process.space == 0
                                   ? process.pid
                                   : static_cast<std::int64_t>(process.key.instance));
    spaces[0] = found != by_host_pid.end() ? &found->second : nullptr;
  }
  return spaces;
}

Mappings::Found Mappings::find(const Process& process, std::uint64_t address,
                               reader::Time time) const {
  const auto [of_kernel, of_program] = spaces_of(process);
  const Found own = of_program != nullptr ? of_program->find(address, time) : Found{};
  const Found other = of_kernel != nullptr ? of_kernel->find(address, time) : Found{};
  // The kernel tells of a mapping at once, and a program only if it loads it in the usual way.
  return other.mapping != nullptr ? other : own;
}

std::uint32_t Mappings::replacements(const Process& process, reader::Time time) const {
  std::uint32_t count = 0;
  for (const AddressSpace* space : spaces_of(process)) {
    if (space != nullptr) {
      count += std::ranges::upper_bound(space->replaced, time) - space->replaced.begin();
    }
  }
  return count;
}

}  // namespace ringtail::analysis
