#include "shm/kernel/cause_events.hpp"

#include "protocol/ctf/causes.hpp"

namespace ringtail::kernel {
namespace {

/// Each field has a slot in the record. That of a text or a stack holds the place of its bytes.
constexpr std::uint32_t kSlotSize = 8;

FieldSchema id_called(std::string_view name) {
  return {.name = std::string(name), .type = ValueType::signed_integer, .size = 4};
}

FieldSchema number_called(std::string_view name, Display display = Display::decimal) {
  return {.name = std::string(name), .size = 8, .display = display};
}

FieldSchema text_called(std::string_view name) {
  return {.name = std::string(name), .shape = Shape::string};
}

EventTypePtr type_with_slots(std::string_view name, const std::vector<FieldSchema>& fields) {
  EventType type{{.name = std::string(name)}};
  for (const FieldSchema& field : fields) {
    const auto offset = static_cast<std::uint32_t>(kSlotSize * type.sources.size());
    const FieldSource::Kind measured =
        field.shape == Shape::string ? FieldSource::Kind::text : FieldSource::Kind::elements;
    type.add(field, field.shape == Shape::scalar ? FieldSource{.offset = offset, .size = field.size}
                                                 : FieldSource{measured, offset, 4});
  }
  return std::make_shared<const EventType>(std::move(type));
}

}  // namespace

const CauseTypes& cause_types() {
  static const CauseTypes types = [] {
    FieldSchema stack = number_called(kStackField, Display::hex);
    stack.shape = Shape::sequence;
    return CauseTypes{
        type_with_slots(kSampleEvent,
                        {stack, text_called(kActivityField), number_called(kPeriodField)}),
        type_with_slots(kWaitEvent, {id_called(kTidField), number_called(kBeganAgoField),
                                     text_called(kCallField), stack}),
        type_with_slots(kMappingEvent,
                        {id_called(kPidField), number_called(kStartField, Display::hex),
                         number_called(kLengthField), number_called(kOffsetField, Display::hex),
                         text_called(kPathField), text_called(kBuildIdField)}),
        type_with_slots(kOwnThreadEvent, {id_called(kTidField)}),
        type_with_slots(kDetachEvent, {})};
  }();
  return types;
}

template <class... Values>
Bytes CauseRecords::make(const Values&... values) {
  constexpr std::size_t kLongestValue = 8 << 10;
  record_.assign(kSlotSize * sizeof...(values), std::byte{0});
  std::size_t slot = 0;
  const auto put = [&]<class Value>(const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      std::memcpy(&record_[slot], &value, sizeof value);
    } else {
      const Bytes all = std::as_bytes(std::span(value));
      const Bytes bytes = all.first(std::min(all.size(), kLongestValue));
      const auto place = static_cast<std::uint32_t>(bytes.size() << 16 | record_.size());
      std::memcpy(&record_[slot], &place, sizeof place);
      record_.insert(record_.end(), bytes.begin(), bytes.end());
    }
    slot += kSlotSize;
  };
  (put(values), ...);
  return record_;
}

Bytes CauseRecords::sample(Addresses stack, std::string_view activity, std::uint64_t period_ns) {
  return make(stack, activity, period_ns);
}

Bytes CauseRecords::wait(std::int32_t tid, std::uint64_t began_ns_ago, std::string_view call,
                         Addresses stack) {
  return make(tid, began_ns_ago, call, stack);
}

Bytes CauseRecords::mapping(std::int32_t pid, const unwind::Mapping& mapping) {
  return make(pid, mapping.start, mapping.length, mapping.offset, mapping.file->name.path,
              mapping.file->name.build_id);
}

Bytes CauseRecords::own_thread(std::int32_t tid) { return make(tid); }

}  // namespace ringtail::kernel
