#include <gmock/gmock.h>

#include "protocol/ctf/descriptions.hpp"
#include "protocol/ctf/reader/metadata.hpp"
#include "protocol/ctf/reader/schema_parser.hpp"
#include "protocol/ctf/tsdl_writer.hpp"

namespace ringtail::test {
namespace {

ctf::TraceSchema schema_of_every_kind() {
  const EventSchema event{
      .name = "a:\"b\"\n",
      .level = 3,
      .fields = {{.name = "mode",
                  .type = ValueType::signed_integer,
                  .labels = {{"low", ~std::uint64_t{2}, 0}, {"compact", 1, 1}, {"out", 300, 400}}},
                 {.name = "größe", .shape = Shape::sequence, .size = 2, .display = Display::hex},
                 {.name = "tag", .shape = Shape::array, .display = Display::text, .length = 4},
                 {.name = "ratio", .type = ValueType::floating, .size = 4, .big_endian = true},
                 {.name = "hidden", .filter_only = true},
                 {.name = "string", .shape = Shape::string}},
      .model_uri = "urn:a"};
  const std::vector contexts{parse_context("procname").value(), parse_context("$app.a:b").value()};
  return {ctf::trace_declaration(
              {{1, 2, 255}, {{"tracer_name", "ringtail"}, {"b", -7}, {"a", "7"}}}, {"boot", -1}),
          {ctf::stream_declaration(1, RecordHeader::large),
           ctf::event_declaration(1, 0, {.name = "a:c"}, {}),
           ctf::stream_declaration(0, RecordHeader::compact),
           ctf::event_declaration(0, 0, event, contexts, 2)},
          {{2, 1, 500, 0xabc, 4000, "init"}}};
}

void expect_same_type(const ctf::Type& left, const ctf::Type& right) {
  const auto traits = [](const ctf::Type& of) {
    return std::tuple(of.declared_name, of.kind, of.order, of.bits, of.base, of.is_signed,
                      of.is_text, of.alignment, of.length, of.reference, of.slot, of.source_slot,
                      of.labels ? of.labels->size() : 0, of.choices.size(), of.members.size());
  };
  ASSERT_TRUE(traits(left) == traits(right)) << left.declared_name;
  for (std::size_t place = 0; place < left.members.size(); ++place) {
    expect_same_type(left.members[place], right.members[place]);
  }
}

TEST(TraceSchema, ItsTextParsesIntoASchemaWithTheSameText) {
  const std::string text = ctf::to_tsdl(schema_of_every_kind());
  const reader::ParsedSchema parsed = reader::parse_schema(text).value();
  EXPECT_FALSE(parsed.fault);
  EXPECT_TRUE(parsed.schema.trace.is_written_by_ringtail());
  EXPECT_EQ(ctf::to_tsdl(parsed.schema), text);
}

TEST(TraceSchema, IsDecodedAlikeWithAndWithoutItsText) {
  const auto direct = reader::prepare_metadata(schema_of_every_kind()).value();
  const auto parsed = reader::parse_metadata(ctf::to_tsdl(schema_of_every_kind())).value();
  EXPECT_EQ(direct->uuid, parsed->uuid);
  EXPECT_EQ(direct->environment, parsed->environment);
  EXPECT_EQ(direct->streams.at(0).layout, reader::HeaderLayout::compact);
  EXPECT_EQ(direct->streams.at(1).layout, reader::HeaderLayout::large);
  EXPECT_EQ(direct->streams.at(0).clock->time_at(10), 9);
  expect_same_type(*direct->packet_header, *parsed->packet_header);
  expect_same_type(*direct->streams.at(0).packet_context, *parsed->streams.at(0).packet_context);
  const reader::EventClass& event = direct->events.at(1);
  expect_same_type(*event.own_context, *parsed->events.at(1).own_context);
  expect_same_type(*event.payload, *parsed->events.at(1).payload);
  EXPECT_NE(event.find_payload("größe"), nullptr);
  EXPECT_EQ(event.space, 2U);
  EXPECT_EQ(direct->processes.holder(1, 2, 600).remark->name, "init");
}

TEST(TraceSchema, ACutTextStillSaysWhichTraceItIsOf) {
  const std::string text = ctf::to_tsdl(schema_of_every_kind());
  const reader::ParsedSchema parsed =
      reader::parse_schema(text.substr(0, text.find("freq"))).value();
  EXPECT_TRUE(parsed.fault);
  EXPECT_EQ(parsed.schema.trace.uuid, schema_of_every_kind().trace.uuid);
  EXPECT_TRUE(parsed.schema.trace.is_written_by_ringtail());
}

}  // namespace
}  // namespace ringtail::test
