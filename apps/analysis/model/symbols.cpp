#include "apps/analysis/model/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "shm/symbols/function_names.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::size_t kMaxKnownAddresses = 100'000;
constexpr std::string_view kOwnPrefix = "ringtail_detail";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_runtime(const Frame& frame) {
  return starts_with_any(frame.object,
                         {"libc.so", "libpthread.so", "libstdc++.so", "libc++.so", "libc++abi.so",
                          "libgcc_s.so", "ld-linux", "[vdso]", "libringtail.so", "liblttng-ust"}) ||
         starts_with_any(frame.name,
                         {"std::", "__gnu_cxx::", "__gthread_", "operator new", kOwnPrefix}) ||
         frame.name == "_start";
}

bool has_line(const Instruction& instruction) {
  return !instruction.places.empty() && instruction.places.front().line != 0;
}

Result<ObjectFile> open_object(const MappedFile& file, const OtherPlaces& others) {
  std::vector<std::string> paths;
  paths.reserve(others.roots.size());
  for (const std::string& root : others.roots) {
    paths.push_back(root + file.path);
  }
  for (auto [copy, end] = others.copies.equal_range(file.path); copy != end; ++copy) {
    // Without a build id nothing tells them apart, and a copy is what a process had mapped.
    paths.insert(file.build_id.empty() ? paths.begin() : paths.end(), copy->second);
  }
  for (const std::string& path : paths) {
    if (auto opened = ObjectFile::open(path, file.build_id, others.roots)) {
      return opened;
    }
  }
  return ObjectFile::open(file.path, file.build_id, others.roots);
}

}  // namespace

bool may_be_address(const reader::Field& field) {
  const reader::Type& type = *field.type;
  return type.kind == reader::Kind::integer && !type.labels && type.bits >= 32 &&
         field.name() != "baddr" && (type.base == 16 || field.name() == "ip");
}

bool is_return_address(const reader::EventClass& type, const reader::Field& field) {
  // The ip of a function event is the function itself.
  return field.name() == "call_site" ||
         (field.name() == "ip" && !type.name.starts_with("lttng_ust_cyg_profile"));
}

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
  const auto [mapping, holds] =
      mappings().find(process, address - (is_return_address ? 1 : 0), time);
  return {mapping != nullptr ? &symbol_in(*mapping, address, is_return_address) : nullptr, holds};
}

void Symbols::follow(const reader::Event& mapping) {
  // A later pass meets them all again.
  if (mapping.time >= followed_until_) {
    followed_until_ = mapping.time;
    followed_.take(mapping);
  }
}

const Symbol* Symbols::find_in_pass(const Process& process, std::uint64_t address,
                                    reader::Time time, bool is_return_address) {
  const Mapping* mapping =
      followed_.find(process, address - (is_return_address ? 1 : 0), time).mapping;
  return mapping != nullptr ? &symbol_in(*mapping, address, is_return_address)
                            : find(process, address, time, is_return_address).symbol;
}

const Symbol& Symbols::symbol_in(const Mapping& mapping, std::uint64_t address,
                                 bool is_return_address) {
  const Question question{mapping.file, mapping.place_of(address - (is_return_address ? 1 : 0)),
                          is_return_address};
  if (const auto found = known_.find(question); found != known_.end()) {
    return found->second;
  }
  if (known_.size() >= kMaxKnownAddresses) {
    known_.clear();
  }
  const std::optional<Instruction> found = instruction_at(*question.file, question.place);
  return known_[question] = describe(question, found.value_or(Instruction{}));
}

const Instruction* Symbols::stored_instruction(const MappedFile& file, FilePlace place) {
  if (!stored_) {
    stored_.emplace();
    std::set<std::string> directories;
    for (const reader::Stream& stream : source_.traces->streams()) {
      for (const reader::StreamFile& each : stream.files) {
        directories.insert(each.path.substr(0, each.path.rfind('/')));
      }
    }
    for (const std::string& directory : directories) {
      if (const Result<> read = read_stored_names(directory, *stored_); !read) {
        source_.warn("stored names are left out: " + read.error().message);
      }
    }
  }
  const auto& of_file = (*stored_)[file];
  const auto found = of_file.find(place);
  return found != of_file.end() ? &found->second : nullptr;
}

std::optional<Instruction> Symbols::instruction_at(const MappedFile& file, FilePlace place) {
  const Instruction* stored = stored_instruction(file, place);
  // Debugging information may have been installed since, but only a build id shows that it fits.
  if (stored != nullptr && (has_line(*stored) || file.build_id.empty())) {
    return *stored;
  }
  Object& object = objects_[file];
  if (!std::exchange(object.is_tried, true) && file.is_on_disk()) {
    if (auto opened = open_object(file, source_.options.other_places)) {
      object.file = std::move(*opened);
    } else {
      object.problem = opened.error().message;
    }
  }
  if (!object.file) {
    if (stored == nullptr && !object.problem.empty()) {
      source_.warn("some addresses have no symbols: " + std::exchange(object.problem, ""));
    }
    return stored != nullptr ? std::optional(*stored) : std::nullopt;
  }
  const std::optional<std::uint64_t> address = place.base == FilePlace::Base::start_of_file
                                                   ? object.file->address_of_offset(place.offset)
                                                   : object.file->first_address() + place.offset;
  const Instruction found = address ? object.file->instruction_at(*address) : Instruction{};
  return stored != nullptr && found.places.empty() ? *stored : found;
}

Symbol Symbols::describe(const Question& question, const Instruction& instruction) {
  const FilePlace& place = question.place;
  const std::string& path = question.file->path;
  const std::string_view object = keep(path.substr(path.rfind('/') + 1));
  const std::uint64_t back = question.is_return_address ? 1 : 0;
  Symbol symbol;
  for (const SourcePlace& each : instruction.places) {
    symbol.frames.push_back({keep(short_name(each.function)), keep(each.function), keep(each.file),
                             each.line, object, &each != &instruction.places.back()});
  }
  // Ringtail's macros leave these in the program.
  std::erase_if(symbol.frames, [](const Frame& frame) {
    return frame.is_inlined && frame.name.starts_with(kOwnPrefix);
  });
  if (symbol.frames.empty()) {
    // Code without a file, such as a virtual machine makes, has no functions to tell apart.
    const std::string_view name =
        question.file->is_on_disk()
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
