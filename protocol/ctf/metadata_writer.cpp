#include "protocol/ctf/metadata_writer.hpp"
#include "protocol/ctf/member_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace ringtail {
namespace {

constexpr const char* kPreamble = R"(/* CTF 1.8 */

typealias integer {{ size = 5; align = 1; signed = false; }} := uint5_t;
typealias integer {{ size = 8; align = 8; signed = false; }} := uint8_t;
typealias integer {{ size = 16; align = 8; signed = false; }} := uint16_t;
typealias integer {{ size = 32; align = 8; signed = false; }} := uint32_t;
typealias integer {{ size = 64; align = 8; signed = false; }} := uint64_t;
typealias integer {{ size = 32; align = 8; signed = true; }} := int32_t;

trace {{
	major = 1;
	minor = 8;
	uuid = "{uuid}";
	byte_order = le;
	packet.header := struct {{
		uint32_t magic;
		uint8_t uuid[16];
		uint32_t stream_id;
		uint64_t stream_instance_id;
	}};
}};

env {{
{environment}}};

clock {{
	name = "monotonic";
{clock_uuid}	description = "CLOCK_MONOTONIC";
	freq = 1000000000;
	offset_s = {offset_s};
	offset = {offset_ns};
	absolute = true;
}};

typealias integer {{ size = 27; align = 1; signed = false; map = clock.monotonic.value; }} := time27_t;
typealias integer {{ size = 32; align = 8; signed = false; map = clock.monotonic.value; }} := time32_t;
typealias integer {{ size = 64; align = 8; signed = false; map = clock.monotonic.value; }} := time64_t;
)";

constexpr const char* kStream = R"(
stream {{
	id = {id};
	event.header := struct {{
		enum : {id_type} {{ compact = 0 ... {last_short}, extended = {escape} }} id;
		variant <id> {{
			struct {{ {time_type} timestamp; }} compact;
			struct {{ uint32_t id; time64_t timestamp; }} extended;
		}} v;
	}} align(8);
	packet.context := struct {{
		time64_t timestamp_begin;
		time64_t timestamp_end;
		uint64_t content_size;
		uint64_t packet_size;
		uint64_t packet_seq_num;
		uint64_t events_discarded;
		int32_t cpu_id;
	}};
}};
)";

/// In the order of ValueTag.
constexpr const char* kApplicationContext =
    R"(		enum : uint8_t {{ "_none" = 0, "_int64" = 1, "_uint64" = 2, "_double" = 3, "_string" = 4 }} {tag};
		variant <{tag}> {{
			struct {{ }} _none;
			integer {{ size = 64; align = 8; signed = true; }} _int64;
			uint64_t _uint64;
			floating_point {{ exp_dig = 11; mant_dig = 53; align = 8; }} _double;
			string _string;
		}} {name};
)";

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '"' || byte == '\\') {
      literal += {'\\', character};
    } else if (byte == 0) {
      literal += '#';
    } else if (byte < 0x20) {
      literal += fmt::format("\\{:03o}", byte);
    } else {
      literal += character;
    }
  }
  return literal + '"';
}

/// The labels, cut to the values that the field can hold, as the inside of an enumeration.
template <class Number>
std::string enumerators(const FieldSchema& field) {
  const int unused = 64 - 8 * field.size;
  const Number lowest = std::numeric_limits<Number>::min() >> unused;
  const Number highest = std::numeric_limits<Number>::max() >> unused;
  std::string text;
  for (const Label& label : field.labels) {
    const Number first = std::max(static_cast<Number>(label.first), lowest);
    const Number last = std::min(static_cast<Number>(label.last), highest);
    if (first <= last) {
      text += fmt::format("\t\t\t{} = {}{},\n", string_literal(label.name), first,
                          first == last ? "" : fmt::format(" ... {}", last));
    }
  }
  return text;
}

std::string element_type(const FieldSchema& field) {
  if (field.shape == Shape::string) {
    return "string";
  }
  const char* order = field.big_endian ? " byte_order = be;" : "";
  if (field.type == ValueType::floating) {
    return fmt::format("floating_point {{ exp_dig = {}; mant_dig = {}; align = 8;{} }}",
                       field.size == 4 ? 8 : 11, field.size == 4 ? 24 : 53, order);
  }
  const bool is_signed = field.type == ValueType::signed_integer;
  const bool is_text = field.display == Display::text && field.shape != Shape::scalar;
  std::string integer =
      fmt::format("integer {{ size = {}; align = 8; signed = {};{}{}{} }}", field.size * 8,
                  is_signed, field.display == Display::hex ? " base = 16;" : "",
                  is_text ? " encoding = UTF8;" : "", order);
  const std::string labels =
      is_signed ? enumerators<std::int64_t>(field) : enumerators<std::uint64_t>(field);
  return labels.empty() || is_text ? integer
                                   : fmt::format("enum : {} {{\n{}\t\t}}", integer, labels);
}

/// The members of an event's context or of its fields.
class Members {
 public:
  void reserve(const std::string& name) { names_.reserve(name); }

  void add(const FieldSchema& field) {
    const MemberNames::Name name = names_.take(field.name);
    std::string size;
    if (field.shape == Shape::array) {
      size = fmt::format("[{}]", field.length);
    } else if (field.shape == Shape::sequence) {
      const std::string length = place(names_.make_up("_" + name.name + "_length"));
      text += fmt::format("\t\tuint32_t {};\n", length);
      size = "[" + length + "]";
    }
    text += fmt::format("\t\t{} {}{};\n", element_type(field), place(name), size);
  }

  void add_application_context(const std::string& name) {
    const std::string tag = place(names_.make_up(name + "_tag"));
    text += fmt::format(kApplicationContext, fmt::arg("tag", tag),
                        fmt::arg("name", place(names_.make_up(name))));
  }

  std::string text;
  /// The names that `text` cannot spell, by their places.
  std::vector<std::pair<std::size_t, std::string>> true_names;

 private:
  std::string place(const MemberNames::Name& name) {
    if (!name.is_exact()) {
      true_names.emplace_back(count_, name.name);
    }
    ++count_;
    return name.identifier;
  }

  MemberNames names_;
  std::size_t count_ = 0;
};

std::string remark_line(const std::string& words) {
  return fmt::format("{}{}\n", kRemarkOpening.substr(1), words);
}

std::string uuid_text(const Uuid& uuid) {
  std::string text = fmt::format("{:02x}", fmt::join(uuid, ""));
  for (const std::size_t dash : {8, 13, 18, 23}) {
    text.insert(dash, 1, '-');
  }
  return text;
}

}  // namespace

std::string metadata_preamble(const TraceDescription& trace, const ClockDescription& clock) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  std::string environment;
  for (const auto& [key, value] : trace.environment) {
    const auto* text = std::get_if<std::string>(&value);
    environment += fmt::format(
        "\t{} = {};\n", key,
        text != nullptr ? string_literal(*text) : std::to_string(std::get<std::int64_t>(value)));
  }
  // The part below a second is unsigned, also on a machine whose wall clock is near the epoch.
  const std::int64_t rest = (clock.epoch_offset_ns % kSecond + kSecond) % kSecond;
  return fmt::format(
      kPreamble, fmt::arg("uuid", uuid_text(trace.uuid)), fmt::arg("environment", environment),
      fmt::arg("clock_uuid",
               clock.boot_id.empty() ? "" : "\tuuid = " + string_literal(clock.boot_id) + ";\n"),
      fmt::arg("offset_s", (clock.epoch_offset_ns - rest) / kSecond), fmt::arg("offset_ns", rest));
}

std::string stream_declaration(std::uint32_t stream_class, RecordHeader header) {
  const bool compact = header == RecordHeader::compact;
  const std::uint32_t escape = compact ? kCompactExtendedId : kLargeExtendedId;
  return fmt::format(kStream, fmt::arg("id", stream_class),
                     fmt::arg("id_type", compact ? "uint5_t" : "uint16_t"),
                     fmt::arg("last_short", escape - 1), fmt::arg("escape", escape),
                     fmt::arg("time_type", compact ? "time27_t" : "time32_t"));
}

std::string event_declaration(std::uint32_t stream_class, std::uint32_t id,
                              const EventSchema& event, const std::vector<Context>& contexts,
                              std::uint32_t space) {
  std::string text =
      fmt::format("\nevent {{\n\tname = {};\n\tid = {};\n\tstream_id = {};\n\tloglevel = {};\n",
                  string_literal(event.name), id, stream_class, event.level);
  if (!event.model_uri.empty()) {
    text += fmt::format("\tmodel.emf.uri = {};\n", string_literal(event.model_uri));
  }
  Members context_members;
  Members fields;
  for (const FieldSchema& field : event.fields) {
    if (!field.filter_only) {
      fields.reserve(field.name);
    }
  }
  for (const Context& context : contexts) {
    // babeltrace2 2.0 aborts on a variant in an event's context, so these lead the fields.
    if (context.kind == ContextKind::application) {
      fields.add_application_context(context_field(context).name);
    } else {
      context_members.add(context_field(context));
    }
  }
  if (!context_members.text.empty()) {
    text += fmt::format("\tcontext := struct {{\n{}\t}};\n", context_members.text);
  }
  for (const FieldSchema& field : event.fields) {
    if (!field.filter_only) {
      fields.add(field);
    }
  }
  text += "\tfields := struct {\n" + fields.text + "\t};\n};\n";
  for (const auto& [place, name] : fields.true_names) {
    text += remark_line(
        fmt::format("field {} {} {} {}", stream_class, id, place, string_literal(name)));
  }
  if (space != 0) {
    text += remark_line(fmt::format("space {} {} {}", stream_class, id, space));
  }
  return text;
}

std::string process_declaration(const ProcessRemark& process) {
  return remark_line(fmt::format("process {} {} {} {:#x} {} {}", process.space, process.vpid,
                                 process.since, process.instance, process.pid,
                                 string_literal(process.name)));
}

}  // namespace ringtail
