#include <algorithm>
#include <stdexcept>

#include "actors/app/program.hpp"
#include "protocol/ctf/descriptions.hpp"
#include "protocol/ctf/reader/metadata.hpp"
#include "protocol/ctf/tsdl_writer.hpp"
#include "protocol/rules/filter.hpp"
#include "protocol/rules/filter_compiler.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ringtail {
namespace {

EventSchema declared_order() {
  return {.name = "shop:order",
          .fields = {{.name = "id", .type = ValueType::signed_integer, .size = 4},
                     {.name = "item", .shape = Shape::string}}};
}

/// Whatever the daemon accepts of a program, it must be able to describe to a reader.
void check_metadata_of(const actors::Program& program) {
  ctf::TraceSchema schema{ctf::trace_declaration({.environment = {{"procname", program.name}}}, {}),
                          {ctf::stream_declaration(0, RecordHeader::compact)}};
  std::uint32_t id = 0;
  for (const auto& [index, type] : program.types) {
    schema.declarations.emplace_back(ctf::event_declaration(0, id++, type->schema, {}));
  }
  const std::string text = ctf::to_tsdl(schema);
  const auto parsed = reader::parse_metadata(text);
  if (!parsed || (*parsed)->fault || (*parsed)->events.size() != program.types.size()) {
    throw std::logic_error("the reader refuses this metadata:\n" + text);
  }
  for (const reader::EventClass& event : (*parsed)->events) {
    std::string name = program.types.at(event.id).second->schema.name;
    std::ranges::replace(name, '\0', '#');
    if (event.name != name) {
      throw std::logic_error("a name changed on its way through the metadata:\n" + text);
    }
  }
}

void take_as_daemon(const app::ToDaemon& message) {
  const auto* hello = std::get_if<app::Hello>(&message);
  actors::Program program =
      actors::introduce(1, {.pid = 7}, hello != nullptr ? *hello : app::Hello{}, {1});
  actors::TypePool pool;
  if (const auto* declare = std::get_if<app::Declare>(&message);
      declare != nullptr && !actors::apply(program, *declare, pool)) {
    return;
  }
  static_cast<void>(actors::describe(program));
  check_metadata_of(program);
}

void take_as_program(const app::ToProgram& message) {
  if (const auto* grant = std::get_if<app::Grant>(&message)) {
    static_cast<void>(validate(grant->geometry));
    return;
  }
  const std::array<FieldSlot, 2> slots{{{.offset = 0}, {.offset = 4}}};
  for (const app::ChannelPlan& plan : std::get<app::Update>(message).channels) {
    for (const Context& context : plan.contexts) {
      static_cast<void>(context_field(context));
    }
    for (const app::Binding& binding : plan.bindings) {
      for (const std::string& code : binding.filters) {
        static_cast<void>(Filter::load(code, declared_order(), slots));
      }
    }
  }
}

template <class Decode, class Take>
void take_if_decoded(std::string_view input, Decode decode, Take take) {
  if (const auto message = decode(input)) {
    const std::string canonical = app::encode(*message);
    if (app::encode(decode(canonical).value()) != canonical) {
      throw std::logic_error("a message changed on its way through the codec");
    }
    take(*message);
  }
}

void fuzz_app_protocol(std::string_view input) {
  take_if_decoded(input, app::decode_to_daemon, take_as_daemon);
  take_if_decoded(input, app::decode_to_program, take_as_program);
  // Also as a bare schema, which far more mutations survive.
  take_as_daemon(app::Declare{.added = {{0, std::string(input)}}});
}

std::vector<std::string> app_protocol_seeds() {
  const std::string varied = app::encode_schema(
      {.name = "a\"b\\\0017",
       .fields = {{.name = "x", .shape = Shape::sequence, .size = 2, .display = Display::hex},
                  {.name = "_x_length", .labels = {{"low", 0, 9}, {"", 200, 300}}},
                  {.name = "Bool", .shape = Shape::array, .display = Display::text, .length = 3},
                  {.name = "f", .type = ValueType::floating, .size = 8, .big_endian = true}},
       .model_uri = "urn:x"});
  const std::string filter =
      compile_filter(parse_filter(R"(id > 3 && item == "a*")").value(), declared_order()).value();
  return {varied,
          app::encode(app::Returned{5}),
          app::encode(app::Hello{.name = "shop", .executable = "/bin/shop", .lineage = {7, 3}}),
          app::encode(app::Declare{
              1, {{0, app::encode_schema(declared_order())}, {1, varied}}, {2}, {"a fault"}}),
          app::encode(app::Applied{1, {"a problem"}}),
          app::encode(app::Grant{5, {4096, 2, 2, 4}}),
          app::encode(app::Update{.lineage = {7},
                                  .channels = {{.contexts = {parse_context("vtid").value(),
                                                             parse_context("$app.a:b").value()},
                                                .bindings = {{0, 1, 3, {filter}}}}}})};
}

RINGTAIL_FUZZ(AppProtocol, fuzz_app_protocol, app_protocol_seeds(), 10'000)

}  // namespace
}  // namespace ringtail
