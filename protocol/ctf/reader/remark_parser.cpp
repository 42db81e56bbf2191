#include "protocol/ctf/reader/remark_parser.hpp"

#include "protocol/ctf/reader/lexer.hpp"

namespace ringtail::reader {
namespace {

/// Reads the ids of a stream and an event; null if there is no such event.
EventClass* remarked_event(Lexer& words, Metadata& metadata) {
  const auto stream = metadata.streams.find(words.expect_number());
  if (stream == metadata.streams.end()) {
    return nullptr;
  }
  const auto event = stream->second.events.find(words.expect_number());
  return event != stream->second.events.end() ? const_cast<EventClass*>(event->second) : nullptr;
}

void apply_remark(Lexer& words, Metadata& metadata) {
  if (words.accept("process")) {
    const ProcessRemark process{static_cast<std::uint32_t>(words.expect_number()),
                                static_cast<std::int32_t>(words.expect_number()),
                                words.expect_number(),
                                words.expect_number(),
                                static_cast<std::int32_t>(words.expect_number()),
                                words.expect_value().text};
    if (!words.error()) {
      metadata.processes.add(process);
    }
  } else if (words.accept("space")) {
    if (EventClass* event = remarked_event(words, metadata)) {
      event->space = static_cast<std::uint32_t>(words.expect_number());
    }
  } else if (words.accept("field")) {
    EventClass* event = remarked_event(words, metadata);
    const std::uint64_t place = words.expect_number();
    const std::string name = words.expect_value().text;
    if (!words.error() && event != nullptr && event->payload &&
        place < event->payload->members.size()) {
      event->payload->members[place].declared_name = "_" + name;
    }
  }
}

}  // namespace

void apply_remarks(std::string_view text, Metadata& metadata) {
  for (std::size_t at = 0; (at = text.find(kRemarkOpening)) != std::string_view::npos;) {
    text.remove_prefix(at + kRemarkOpening.size());
    Lexer words(text.substr(0, text.find('\n')));
    apply_remark(words, metadata);
  }
}

}  // namespace ringtail::reader
