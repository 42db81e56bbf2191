#include "actors/model/captures.hpp"

#include <bit>

#include "protocol/ctf/reader/header_visitor.hpp"

namespace ringtail::actors {
namespace {

void capture_number(const reader::Value& value, CapturedValue& captured) {
  captured.numbers.push_back(value.type->kind == reader::Kind::real
                                 ? std::bit_cast<std::uint64_t>(value.real())
                                 : value.integer());
}

CapturedValue::Kind kind_of_number(const reader::Type& type) {
  using enum CapturedValue::Kind;
  return type.kind == reader::Kind::real ? real
         : type.is_signed                ? signed_integer
                                         : unsigned_integer;
}

void capture_value(const reader::Value& value, CapturedValue& captured) {
  const reader::Type& type = *value.type;
  if (type.is_number()) {
    captured.kind = kind_of_number(type);
    capture_number(value, captured);
  } else if (type.is_string()) {
    captured.kind = CapturedValue::Kind::text;
    captured.text = value.text();
  } else if (type.is_list() && type.element().is_number()) {
    captured.kind = kind_of_number(type.element());
    captured.is_array = true;
    while (const auto element = value.element(captured.numbers.size())) {
      capture_number(*element, captured);
    }
  }
}

}  // namespace

PacketRecords::PacketRecords(std::shared_ptr<const reader::Metadata> metadata,
                             const PacketHeader& header, std::string_view untrusted)
    : metadata_(std::move(metadata)),
      bytes_(std::string(untrusted).append(reader::kSlackBytes, '\0')),
      slots_(metadata_->slot_count),
      anchors_(metadata_->anchor_count) {
  const auto found = metadata_->streams.find(header.stream_class);
  if (found == metadata_->streams.end()) {
    return;
  }
  const reader::StreamClass& stream = found->second;
  const reader::Bits all = bits();
  reader::HeaderVisitor head{.cycles = header.begin_time};
  for (std::uint64_t position = 0; position < all.end && stream.event_header && stream.clock;) {
    if (walk(*stream.event_header, all, position, head) != reader::Outcome::whole ||
        !stream.events.contains(head.id)) {
      return;
    }
    const Record record{stream.clock->time_at(head.cycles), stream.events.at(head.id), position};
    if (record.type->plan.run(all, position, anchors_.data()) != reader::Outcome::whole) {
      return;
    }
    records_.push_back(record);
  }
}

reader::Bits PacketRecords::bits() {
  return {reinterpret_cast<std::uintptr_t>(bytes_.data()),
          (bytes_.size() - reader::kSlackBytes) * 8, slots_.data()};
}

std::vector<CapturedValue> PacketRecords::capture(const Record& record,
                                                  const std::vector<FieldCapture>& wanted) {
  const reader::Event event{.type = record.type, .bits = bits(), .anchors = anchors_.data()};
  std::uint64_t position = record.position;
  record.type->plan.run(event.bits, position, anchors_.data());
  std::vector<CapturedValue> values;
  for (const FieldCapture& capture : wanted) {
    CapturedValue& captured = values.emplace_back(CapturedValue{capture.descriptor});
    if (const reader::Field* field = find_field(*record.type, capture)) {
      const reader::Value whole = event[*field].chosen();
      if (const auto value = capture.index ? whole.element(*capture.index) : whole) {
        capture_value(*value, captured);
      }
    }
  }
  return values;
}

const reader::Field* find_field(const reader::EventClass& type, const FieldCapture& capture) {
  const bool is_payload = !capture.context || capture.context->kind == ContextKind::application;
  const reader::Field* field =
      is_payload ? type.find_payload(capture.field) : type.find_context(capture.field);
  return field != nullptr && field->scope != reader::Scope::packet_context ? field : nullptr;
}

}  // namespace ringtail::actors
