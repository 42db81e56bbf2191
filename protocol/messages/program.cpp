#include "protocol/messages/program.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::app {

std::string encode(const ToDaemon& message) { return wire::encode(message); }

std::string encode(const ToProgram& message) { return wire::encode(message); }

std::string encode_schema(const EventSchema& schema) { return wire::encode(schema); }

Result<ToDaemon> decode_to_daemon(std::string_view untrusted) {
  return wire::decode<ToDaemon>(untrusted);
}

Result<ToProgram> decode_to_program(std::string_view untrusted) {
  return wire::decode<ToProgram>(untrusted);
}

Result<EventSchema> decode_schema(std::string_view untrusted) {
  RINGTAIL_LET(schema, wire::decode<EventSchema>(untrusted));
  RINGTAIL_TRY(validate(schema));
  return std::move(schema);
}

std::string wake_socket_prefix(const Home& home) {
  // FNV-1a rather than std::hash, which two builds need not agree on.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : home.run_directory) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  }
  return "ringtail-" + std::to_string(hash) + "-";
}

}  // namespace ringtail::app
