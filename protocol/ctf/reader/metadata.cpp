#include "protocol/ctf/reader/metadata.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "protocol/ctf/edition.hpp"
#include "protocol/ctf/reader/binding.hpp"
#include "protocol/ctf/reader/lexer.hpp"
#include "protocol/ctf/reader/limits.hpp"
#include "protocol/ctf/reader/metadata_packets.hpp"
#include "protocol/ctf/reader/remark_parser.hpp"
#include "protocol/ctf/reader/type_parser.hpp"

namespace ringtail::reader {
namespace {

__extension__ using Wide = __int128;

/// The entries of a top-level block, such as `event { ... };`.
struct Block {
  std::map<std::string, Token> values;
  std::map<std::string, Type> types;

  std::string text(const std::string& key) const {
    const auto found = values.find(key);
    return found == values.end() ? "" : found->second.text;
  }
  std::optional<std::uint64_t> number(const std::string& key) const {
    const auto found = values.find(key);
    return found == values.end() ? std::nullopt : std::optional(found->second.number);
  }
  std::optional<Type> take_type(const std::string& key) {
    const auto found = types.find(key);
    return found == types.end() ? std::nullopt : std::optional(std::move(found->second));
  }
};

class BlockParser {
 public:
  BlockParser(std::string_view text, Metadata& metadata)
      : lexer_(text), types_(lexer_), metadata_(metadata) {}

  std::optional<Fault> parse() {
    while (!lexer_.at_end()) {
      if (lexer_.at("trace") || lexer_.at("env") || lexer_.at("clock") || lexer_.at("stream") ||
          lexer_.at("event") || lexer_.at("callsite")) {
        const std::string keyword = lexer_.take().text;
        Block block = parse_block();
        if (!lexer_.error()) {
          apply(keyword, block);
        }
        lexer_.expect(";");
      } else if (!types_.accept_alias()) {
        types_.parse_type();
        lexer_.expect(";");
      }
    }
    return lexer_.error() ? std::optional(Fault{lexer_.offset(), *lexer_.error()}) : std::nullopt;
  }

 private:
  Block parse_block() {
    Block block;
    types_.enter_block();
    for (lexer_.expect("{"); lexer_.continues_block();) {
      if (types_.accept_alias()) {
        continue;
      }
      if (lexer_.at("struct") || lexer_.at("variant") || lexer_.at("enum")) {
        types_.parse_type();
      } else if (const std::string key = lexer_.expect_path(); lexer_.accept(":=")) {
        const Type& type = block.types[key] = types_.parse_type();
        if (type.kind != Kind::structure) {
          lexer_.reject(quote(key) + " must be a structure");
        }
      } else {
        lexer_.expect("=");
        block.values[key] = lexer_.expect_value();
      }
      lexer_.expect(";");
    }
    types_.leave_block();
    return block;
  }

  void apply(const std::string& keyword, Block& block) {
    if (keyword == "event") {
      metadata_.events.push_back({.name = block.text("name"),
                                  .id = block.number("id").value_or(0),
                                  .stream_id = block.number("stream_id"),
                                  .context = block.take_type("context"),
                                  .payload = block.take_type("fields")});
    } else if (keyword == "stream") {
      add_stream(block);
    } else if (keyword == "clock") {
      add_clock(block);
    } else if (keyword == "trace") {
      add_trace(block);
    } else if (keyword == "env") {
      for (auto& [key, value] : block.values) {
        metadata_.environment[key] = std::move(value.text);
      }
    }
  }

  void add_stream(Block& block) {
    const std::uint64_t id = block.number("id").value_or(0);
    StreamClass stream{id, block.take_type("packet.context"), block.take_type("event.header"),
                       block.take_type("event.context")};
    if (!metadata_.streams.emplace(id, std::move(stream)).second) {
      lexer_.reject("stream " + std::to_string(id) + " is declared twice");
    }
  }

  void add_clock(const Block& block) {
    Clock clock{block.number("freq").value_or(Clock::kNanosecondsPerSecond)};
    if (clock.frequency == 0) {
      return lexer_.reject("a clock's frequency must not be 0");
    }
    const std::uint64_t cycles = block.number("offset").value_or(0);
    const bool is_negative = block.text("offset").starts_with('-');
    clock.offset = block.number("offset_s").value_or(0) * Clock::kNanosecondsPerSecond +
                   (is_negative ? 0 - clock.scaled(0 - cycles) : clock.scaled(cycles));
    metadata_.clocks[block.text("name")] = clock;
  }

  void add_trace(Block& block) {
    if (block.number("major").value_or(1) != 1) {
      return lexer_.reject("only CTF 1.8 is supported", ErrorCode::unsupported);
    }
    metadata_.order = parse_byte_order(lexer_, block.text("byte_order"));
    metadata_.packet_header = block.take_type("packet.header");
    std::string digits = block.text("uuid");
    std::erase(digits, '-');
    metadata_.uuid.clear();
    for (std::size_t at = 0; digits.size() == 32 && at < digits.size(); at += 2) {
      unsigned byte = 0;
      std::from_chars(&digits[at], &digits[at] + 2, byte, 16);
      metadata_.uuid += static_cast<char>(byte);
    }
  }

  Lexer lexer_;
  TypeParser types_;
  Metadata& metadata_;
};

const Field* find_field(const EventClass& event, std::string_view name, bool in_payload) {
  const auto found =
      std::find_if(event.fields.rbegin(), event.fields.rend(), [&](const Field& field) {
        return (field.scope == Scope::payload) == in_payload && field.name() == name;
      });
  return found == event.fields.rend() ? nullptr : &*found;
}

}  // namespace

std::uint64_t Clock::scaled(std::uint64_t cycles) const {
  return static_cast<std::uint64_t>(Wide{cycles} * kNanosecondsPerSecond / frequency);
}

const Field* EventClass::find_payload(std::string_view field_name) const {
  return find_field(*this, field_name, true);
}

const Field* EventClass::find_context(std::string_view field_name) const {
  return find_field(*this, field_name, false);
}

std::string_view Metadata::env(std::string_view key) const {
  const auto found = environment.find(key);
  return found == environment.end() ? std::string_view("") : found->second;
}

bool is_packet_bookkeeping(std::string_view name) {
  constexpr std::array<std::string_view, 6> names = {"timestamp_begin",  "timestamp_end",
                                                     "content_size",     "packet_size",
                                                     "events_discarded", "packet_seq_num"};
  return std::ranges::find(names, name) != names.end();
}

Result<std::unique_ptr<Metadata>> parse_metadata(std::string_view file) {
  if (file.size() > kMaxMetadataBytes) {
    return fail(ErrorCode::limit_exceeded,
                "metadata is larger than " + std::to_string(kMaxMetadataBytes >> 20) + " MiB");
  }
  const auto unpacked = unpack_metadata(file);
  const std::string_view text = unpacked ? unpacked->text : file;
  if (text.starts_with('\x1e')) {
    return fail(ErrorCode::unsupported, "this is CTF 2, and only CTF 1.8 is supported");
  }
  auto metadata = std::make_unique<Metadata>();
  metadata->fault = BlockParser(text, *metadata).parse();
  if (unpacked && unpacked->fault) {
    metadata->fault = unpacked->fault;
  }
  if (metadata->fault && (metadata->order == ByteOrder::of_trace || metadata->streams.empty())) {
    return fail(metadata->fault->error);
  }
  if (metadata->order == ByteOrder::of_trace) {
    return fail(ErrorCode::malformed, "no trace block gives the byte order");
  }
  RINGTAIL_TRY(bind_metadata(*metadata));
  apply_remarks(text, *metadata);
  return metadata;
}

std::string_view Metadata::identity() const {
  const bool is_ours = env("tracer_name") == "ringtail" || env("real_tracer_name") == "ringtail";
  return std::string_view(uuid).substr(0, is_ours ? Edition::kSharedBySnapshots : uuid.size());
}

}  // namespace ringtail::reader
