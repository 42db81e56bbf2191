#pragma once

// A Perfetto export of a hand-written trace, as lines of text.

#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {

/// A message's fields by number. Perfetto's are all numbers or bytes.
struct Decoded {
  explicit Decoded(const std::string& message) {
    for (protozero::pbf_reader field(message); field.next();) {
      const unsigned tag = field.tag();
      if (field.wire_type() == protozero::pbf_wire_type::length_delimited) {
        bytes[tag] = field.get_string();
      } else {
        const bool is_fixed = field.wire_type() == protozero::pbf_wire_type::fixed64;
        numbers[tag] = is_fixed ? field.get_fixed64() : field.get_uint64();
      }
    }
  }
  std::map<unsigned, std::string> bytes;
  std::map<unsigned, std::uint64_t> numbers;
};

/// What Perfetto would show, which pairs each end with the last beginning on its track. Tracks of
/// no thread or counter are called "async", unless `is_named_by_track`.
inline Lines perfetto_items(const std::string& path, bool is_named_by_track = false) {
  const std::string file = read_file(path).value();
  std::map<std::uint64_t, std::string> names;
  std::map<std::uint64_t, std::string> tracks;
  std::map<std::uint64_t, Lines> open;
  Lines items;
  for (protozero::pbf_reader packets(file); packets.next();) {
    Decoded packet(packets.get_string());
    Decoded name(Decoded(packet.bytes[12]).bytes[2]);
    names[name.numbers[1]] = name.bytes[2];
    Decoded track(packet.bytes[60]);
    tracks[track.numbers[1]] = track.bytes.contains(4)   ? Decoded(track.bytes[4]).bytes[5]
                               : track.bytes.contains(8) ? "counter " + track.bytes[2]
                               : is_named_by_track       ? track.bytes[2]
                                                         : "async";
    Decoded event(packet.bytes[11]);
    const std::string time = std::to_string(packet.numbers[8] - kSyntheticOrigin);
    const std::string what = tracks[event.numbers[11]] + ": " + names[event.numbers[10]];
    const std::string flow =
        event.numbers.contains(47) ? " flow " + std::to_string(event.numbers[47]) : "";
    Lines& stack = open[event.numbers[11]];
    if (const std::uint64_t type = event.numbers[9]; type == 1) {
      stack.push_back(fmt::format("{}{} {}", what, flow, time));
    } else if (type == 2) {
      items.push_back(stack.at(stack.size() - 1) + "-" + time);
      stack.pop_back();
    } else if (type == 3 && names[event.numbers[10]] != "lost") {
      items.push_back(fmt::format("{} {}", what, time));
    } else if (type == 4) {
      items.push_back(fmt::format("{}{} at {}", what, event.numbers[30], time));
    }
  }
  for (const auto& [track, stack] : open) {
    EXPECT_THAT(stack, testing::IsEmpty());
  }
  return items;
}

}  // namespace ringtail::test
