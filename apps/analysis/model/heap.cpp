#include "apps/analysis/model/heap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace ringtail::analysis {

std::optional<HeapRole> HeapRole::of(const reader::EventClass& type) {
  if (!type.name.starts_with("lttng_ust_libc:")) {
    return std::nullopt;
  }
  const auto if_integer = [](const reader::Field* field) {
    return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
  };
  const auto argument = [&](std::string_view name) { return if_integer(type.find_payload(name)); };
  if (type.name.ends_with(":free")) {
    return HeapRole{.released = argument("ptr")};
  }
  return HeapRole{.released = argument("in_ptr"),
                  .obtained = argument(type.name.ends_with(":posix_memalign") ? "out_ptr" : "ptr"),
                  .size = argument("size"),
                  .count = argument("nmemb"),
                  .error = argument("result"),
                  .caller = if_integer(type.find_context("ip"))};
}

void Heap::take(const reader::Event& event, const HeapRole& role, const Thread& thread) {
  const auto read = [&](const reader::Field* field, std::uint64_t otherwise = 0) {
    return field != nullptr ? event[*field].integer() : otherwise;
  };
  const std::uint64_t size = read(role.size) * read(role.count, 1);
  const std::uint64_t obtained = read(role.error) == 0 ? read(role.obtained) : 0;
  // A realloc that fails keeps its block, and one to size 0 frees it.
  if (const std::uint64_t released = read(role.released);
      released != 0 && (obtained != 0 || size == 0)) {
    const auto found = live_.find(released);
    // The event of a realloc follows the call, so another thread can have the old address by then.
    if (found != live_.end() && role.obtained != nullptr && found->second.thread != &thread &&
        std::exchange(found->second.has_displaced, false)) {
      ++frees;
    } else if (found != live_.end()) {
      ++frees;
      live_bytes -= found->second.size;
      live_.erase(found);
    } else {
      ++unknown_frees;
    }
  }
  if (obtained == 0) {
    return;
  }
  ++allocations;
  allocated_bytes += size;
  Block& block = live_[obtained];
  live_bytes += size - block.size;  // A block that was here was freed without an event.
  block = {size, read(role.caller), event.time, &thread, block.thread != nullptr};
  if (live_bytes > peak_bytes) {
    peak_bytes = live_bytes;
    peak_time = event.time;
  }
}

std::vector<Unfreed> Heap::unfreed(const Process& process, Symbols& symbols) const {
  std::map<std::pair<std::uint64_t, std::uint64_t>, Unfreed> groups;
  for (const auto& [address, block] : live_) {
    Unfreed& group = groups[{block.caller, block.caller == 0 ? block.size : 0}];
    if (group.blocks++ == 0 ||
        std::pair(block.time, address) < std::pair(group.first_time, group.first_address)) {
      group.first_time = block.time;
      group.first_address = address;
    }
    group.bytes += block.size;
  }
  std::vector<Unfreed> result;
  for (auto& [key, group] : groups) {
    const auto [caller, size] = key;
    if (caller == 0) {
      group.origin = "size " + std::to_string(size);
    } else if (const Symbol* symbol =
                   symbols.find(process, caller, group.first_time, true).symbol) {
      group.origin = symbol->description;
    } else {
      group.origin = fmt::format("{:#x}", caller);
    }
    result.push_back(std::move(group));
  }
  std::ranges::sort(result, {}, [](const Unfreed& group) {
    return std::tuple(~group.bytes, group.first_time, group.first_address);
  });
  return result;
}

void Heaps::take(const reader::Event& event, const HeapRole& role, const Thread& thread,
                 bool is_selected) {
  Entry& entry = by_process_[thread.process];
  entry.is_selected |= is_selected;
  entry.heap.take(event, role, thread);
}

Heaps::Rows Heaps::selected(Source& source) const {
  Rows rows;
  for (const auto& [process, entry] : by_process_) {
    if (entry.is_selected) {
      rows.emplace_back(process, &entry.heap);
    }
  }
  std::ranges::sort(rows, {}, [](const auto& row) {
    return std::pair(~row.second->peak_bytes, row.first->index);
  });
  if (!rows.empty() && std::ranges::count(source.traces->event_classes(), "lttng_ust_libc:free",
                                          &reader::EventClass::name) == 0) {
    rows.clear();
    source.warn("there are no heap figures, since 'lttng_ust_libc:free' was not recorded");
  }
  if (std::ranges::any_of(rows, [](const auto& row) { return row.first->pid == kUnknownId; })) {
    source.warn(
        "allocations have no process id and are taken for one process's, which is wrong if "
        "there were several; record with the context vpid");
  }
  return rows;
}

}  // namespace ringtail::analysis
