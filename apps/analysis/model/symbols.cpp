#include "apps/analysis/model/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/model/function_names.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::size_t kMaxKnownAddresses = 100'000;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_runtime(const Frame& frame) {
  return starts_with_any(frame.object,
                         {"libc.so", "libpthread.so", "libstdc++.so", "libc++.so", "libc++abi.so",
                          "libgcc_s.so", "ld-linux", "[vdso]", "libringtail.so", "liblttng-ust"}) ||
         starts_with_any(frame.name, {"std::", "__gnu_cxx::", "__gthread_", "operator new"}) ||
         frame.name == "_start";
}

}  // namespace

std::string Frame::text() const {
  return line != 0 ? fmt::format("{} ({}:{})", name, file, line) : std::string(name);
}

const Mappings& Symbols::mappings() {
  if (std::exchange(has_read_, true) ||
      std::ranges::none_of(source_.traces->event_classes(), [](const reader::EventClass* type) {
        return Mappings::is_told_by(*type);
      })) {
    return mappings_;
  }
  source_.expect_passes(1);
  reader::TraceReader events(*source_.traces, {},
                             {.progress = [&](auto bytes) { source_.progress.advance(bytes); }});
  PerClass<bool> wanted;
  const auto is_wanted = [&](const reader::Event& event) {
    return wanted.get(*event.type, Mappings::is_told_by);
  };
  while (const reader::Event* event = events.next(is_wanted)) {
    mappings_.take(*event);
  }
  return mappings_;
}

Symbols::Answer Symbols::find(const Process& process, std::uint64_t address, reader::Time time,
                              bool is_return_address) {
  const std::uint64_t instruction = address - (is_return_address ? 1 : 0);
  const auto [mapping, holds] = mappings().find(process, instruction, time);
  if (mapping == nullptr) {
    return {nullptr, holds};
  }
  const Place place{mapping->file, mapping->origin, instruction - mapping->start + mapping->offset,
                    is_return_address};
  if (const auto found = known_.find(place); found != known_.end()) {
    return {&found->second, holds};
  }
  if (known_.size() >= kMaxKnownAddresses) {
    known_.clear();
  }
  return {&(known_[place] = describe(place, instruction_at(place))), holds};
}

Instruction Symbols::instruction_at(const Place& place) {
  Object& object = objects_[place.file];
  // The kernel calls memory without a file "//anon".
  if (const std::string& path = place.file->path;
      !std::exchange(object.is_tried, true) && path.starts_with('/') && !path.starts_with("//")) {
    if (auto opened = ObjectFile::open(path, place.file->build_id)) {
      object.file = std::move(*opened);
    } else {
      source_.warn("some addresses have no symbols: " + opened.error().message);
    }
  }
  if (!object.file) {
    return {};
  }
  const std::optional<std::uint64_t> address = place.origin == Mapping::Origin::start_of_file
                                                   ? object.file->address_of_offset(place.offset)
                                                   : object.file->first_address() + place.offset;
  return address ? object.file->instruction_at(*address) : Instruction{};
}

Symbol Symbols::describe(const Place& place, const Instruction& instruction) {
  const std::string& path = place.file->path;
  const std::string_view object = keep(path.substr(path.rfind('/') + 1));
  const std::uint64_t back = place.is_return_address ? 1 : 0;
  Symbol symbol;
  for (const SourcePlace& each : instruction.places) {
    symbol.frames.push_back({keep(short_name(each.function)), keep(each.function), keep(each.file),
                             each.line, object, &each != &instruction.places.back()});
  }
  if (symbol.frames.empty()) {
    // Code without a file, such as a virtual machine makes, has no functions to tell apart.
    const std::string_view name =
        path.starts_with('/') && !path.starts_with("//")
            ? keep(fmt::format("{}+{:#x}", object, place.offset - instruction.offset))
        : path.starts_with('[') ? object
                                : kUnknownFunction;
    symbol.frames.push_back({.name = name, .function = name, .object = object});
    symbol.description = fmt::format("{}+{:#x}", object, place.offset + back);
  } else {
    symbol.description = symbol.frames.back().function;
    if (instruction.offset + back != 0) {
      symbol.description += fmt::format("+{:#x}", instruction.offset + back);
    }
    if (const Frame& innermost = symbol.frames.front(); innermost.line != 0) {
      symbol.description += fmt::format(" at {}:{}", innermost.file, innermost.line);
    }
  }
  for (Frame& frame : symbol.frames) {
    frame.is_runtime = is_runtime(frame);
  }
  return symbol;
}

}  // namespace ringtail::analysis
