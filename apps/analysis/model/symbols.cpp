#include "apps/analysis/model/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ringtail::analysis {
namespace {

constexpr std::size_t kMaxKnownAddresses = 100'000;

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

std::optional<std::uint64_t> payload_integer(const reader::Event& event, std::string_view name) {
  const reader::Field* field = event.type->find_payload(name);
  return field != nullptr && field->type->kind == reader::Kind::integer
             ? std::optional(event[*field].integer())
             : std::nullopt;
}

struct ByteCollector : reader::Visitor {
  std::string bytes;
  void integer(const reader::Type& /*type*/, std::uint64_t value) {
    bytes += static_cast<char>(value);
  }
};

}  // namespace

bool Symbols::has_objects() {
  read_mappings();
  return !mappings_.empty();
}

void Symbols::read_mappings() {
  if (std::exchange(has_read_, true) ||
      std::ranges::none_of(source_.traces->event_classes(), [](const reader::EventClass* type) {
        return loader_event(*type) == LoaderEvent::load;
      })) {
    return;
  }
  source_.expect_passes(1);
  reader::TraceReader events(*source_.traces, {},
                             {.progress = [&](auto bytes) { source_.progress.advance(bytes); }});
  PerClass<LoaderEvent> kinds;
  const auto is_wanted = [&](const reader::Event& event) {
    return kinds.get(*event.type, loader_event) != LoaderEvent::none;
  };
  while (const reader::Event* event = events.next(is_wanted)) {
    note(*event);
  }
}

void Symbols::note(const reader::Event& event) {
  const std::uint64_t base = payload_integer(event, "baddr").value_or(0);
  std::vector<Mapping>& mappings =
      mappings_[identities_.of(event, IdentityFields(*event.type)).key];
  const auto latest = std::find_if(mappings.rbegin(), mappings.rend(),
                                   [&](const Mapping& mapping) { return mapping.base == base; });
  const LoaderEvent kind = loader_event(*event.type);
  const reader::Field* path = event.type->find_payload("path");
  const reader::Field* build_id = event.type->find_payload("build_id");
  if (kind == LoaderEvent::load && path != nullptr && path->type->is_string()) {
    const bool is_repeat = latest != mappings.rend() && latest->path == event[*path].text() &&
                           latest->loaded.end > event.time;
    if (!is_repeat) {
      mappings.push_back({.base = base,
                          .size = payload_integer(event, "memsz").value_or(0),
                          .loaded = {.begin = event.time},
                          .is_relocated = payload_integer(event, "is_pic").value_or(1) != 0,
                          .path = std::string(event[*path].text())});
    }
  } else if (kind == LoaderEvent::build_id && latest != mappings.rend() && build_id != nullptr) {
    ByteCollector collector;
    event[*build_id].visit(collector);
    latest->build_id = std::move(collector.bytes);
  } else if (kind == LoaderEvent::unload && latest != mappings.rend()) {
    latest->loaded.end = event.time;
  }
}

Symbols::Answer Symbols::find(const Process& process, std::uint64_t address, reader::Time time,
                              bool is_return_address) {
  read_mappings();
  Answer answer;
  const auto found = mappings_.find(process.key);
  if (found == mappings_.end()) {
    return answer;
  }
  // An object runs before the event that tells of it: its constructors do, and so does a program
  // that started before the session. So the next object at an address stands in for none.
  Mapping* best = nullptr;
  for (Mapping& mapping : found->second) {
    if (address - mapping.base >= mapping.size) {
      continue;
    }
    if (mapping.loaded.end < time) {
      answer.holds.begin = mapping.loaded.end + 1;
      best = nullptr;
    } else if (best == nullptr || mapping.loaded.begin <= time) {
      answer.holds.begin = best == nullptr ? answer.holds.begin : mapping.loaded.begin;
      answer.holds.end = mapping.loaded.end;
      best = &mapping;
    } else {
      answer.holds.end = std::min(answer.holds.end, mapping.loaded.begin - 1);
    }
  }
  answer.symbol = best != nullptr ? &symbol_in(*best, address, is_return_address) : nullptr;
  return answer;
}

const Symbol& Symbols::symbol_in(Mapping& mapping, std::uint64_t address, bool is_return_address) {
  if (mapping.object == nullptr) {
    mapping.object = &objects_[{mapping.path, mapping.build_id}];
  }
  Object& object = *mapping.object;
  if (!std::exchange(object.is_tried, true) && mapping.path.starts_with('/')) {
    if (auto opened = ObjectFile::open(mapping.path, mapping.build_id)) {
      object.file = std::move(*opened);
    } else {
      source_.warn("some addresses have no symbols: " + opened.error().message);
    }
  }
  const std::uint64_t offset = address - mapping.base;
  if (object.known.size() >= kMaxKnownAddresses) {
    object.known.clear();
  }
  const auto [entry, is_new] = object.known.try_emplace(offset * 2 + (is_return_address ? 1 : 0));
  Symbol& symbol = entry->second;
  if (is_new && object.file) {
    symbol = object.file->symbol_at(
        mapping.is_relocated ? object.file->first_address() + offset : address, is_return_address);
  }
  if (symbol.description.empty()) {
    symbol.description =
        fmt::format("{}+{:#x}", mapping.path.substr(mapping.path.rfind('/') + 1), offset);
  }
  return symbol;
}

}  // namespace ringtail::analysis
