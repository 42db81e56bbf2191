#include "apps/compat/runtime/staging.hpp"

#include <lttng/ust-ringbuffer-context.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "apps/compat/runtime/readers.hpp"
#include "shm/tracer/hosted_events.hpp"

namespace ringtail::ust_runtime {
namespace {

/// A probe does not read its context after `reserve`, so the calls keep their state there.
using Context = lttng_ust_ring_buffer_ctx;

/// A probe hands the same lttng_ust_probe_ctx to its filter and to `reserve`. This size in it says
/// that the filter has begun the staging, and has put its address in `ip`.
constexpr std::uint32_t kHoldsStaging = 0;

const StagedEvent& event_in(const void* recorder) {
  return static_cast<const StagedEvent&>(*static_cast<const lttng_ust_event_recorder*>(recorder));
}

template <class Value>
Value load(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

std::uint64_t load_scalar(const void* from, std::size_t size) {
  if (size == 8) {
    return load<std::uint64_t>(from);
  }
  if (size == 4) {
    return load<std::uint32_t>(from);
  }
  return size == 2 ? load<std::uint16_t>(from) : load<std::uint8_t>(from);
}

/// For at most 16 bytes of numbers, of which the last may be a string's address. `priv` and
/// `data_size` are the two words, and `largest_align` counts their bits.
namespace in_words {

int reserve(Context* context) {
  context->data_size = 0;
  context->largest_align = 0;
  return 0;
}

void write(Context* context, const void* data, std::size_t size, std::size_t /*alignment*/) {
  const std::uint64_t value = load_scalar(data, size);
  const int bits = context->largest_align;
  context->largest_align = bits + static_cast<int>(8 * size);
  if (bits >= 64) {
    context->data_size |= value << (bits - 64);
    return;
  }
  context->priv = reinterpret_cast<lttng_ust_ring_buffer_ctx_private*>(
      reinterpret_cast<std::uintptr_t>(context->priv) | value << bits);
  context->data_size = value >> 1 >> (63 - bits);
}

void write_string(Context* context, const char* text, std::size_t /*size*/) {
  write(context, static_cast<const void*>(&text), sizeof text, 1);
}

void commit(Context* context) {
  ringtail_emit_words_from(&event_in(context->client_priv).own_site,
                           reinterpret_cast<std::uintptr_t>(context->priv), context->data_size,
                           context->probe_ctx->ip);
}

}  // namespace in_words

/// For any event. `priv` leads to its Staging in the thread's scratch, `data_size` is the address
/// of the next byte to stage, and `largest_align` is the index of the next Step.
///
/// A field's data may change or vanish when the next field is worked out, so all but the last are
/// copied.
namespace in_scratch {

/// No sub-buffer holds more. Such an event is counted as lost, and its data is never read.
constexpr std::size_t kLargestCopy = 512 << 20;

/// The staged bytes follow it.
struct Staging {
  std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }

  Scratch* scratch;
  Scratch::Mark mark;
  /// Null once the event is recorded, or counted as lost.
  const ringtail_site* site;
  const void* ip;
};

[[gnu::always_inline]] inline Staging* begin_staging(const StagedEvent& event, const void* ip) {
  Scratch* scratch = this_reader().scratch;
  const Scratch::Mark mark = scratch != nullptr ? scratch->mark() : Scratch::Mark{};
  void* memory =
      scratch != nullptr ? scratch->take(sizeof(Staging) + event.layout->staged_size) : nullptr;
  if (memory == nullptr) [[unlikely]] {
    ringtail_count_unstaged(&event.own_site);
    return nullptr;
  }
  return new (memory) Staging{scratch, mark, &event.own_site, ip};
}

int continue_with(Context* context, Staging* staging) {
  if (staging == nullptr) [[unlikely]] {
    return -ENOMEM;
  }
  context->priv = reinterpret_cast<lttng_ust_ring_buffer_ctx_private*>(staging);
  context->data_size = reinterpret_cast<std::uintptr_t>(staging->bytes());
  context->largest_align = 0;
  return 0;
}

Staging& staging_of(Context* context) { return *reinterpret_cast<Staging*>(context->priv); }
const EventLayout& layout_in(Context* context) { return *event_in(context->client_priv).layout; }

int reserve(Context* context) {
  return continue_with(context,
                       begin_staging(event_in(context->client_priv), context->probe_ctx->ip));
}

int reserve_with_hidden(Context* context) {
  if (const lttng_ust_probe_ctx& probe = *context->probe_ctx; probe.struct_size == kHoldsStaging) {
    return continue_with(context, static_cast<Staging*>(probe.ip));
  }
  const int result = reserve(context);
  if (result == 0) {
    // A filter may come after the probe has looked for one.
    std::memset(staging_of(context).bytes(), 0, layout_in(context).staged_size);
  }
  return result;
}

template <class Value>
void append(Context* context, Value value) {
  const std::uintptr_t at = context->data_size;
  context->data_size = at + sizeof value;
  std::memcpy(reinterpret_cast<void*>(at), static_cast<const void*>(&value), sizeof value);
}

void write_number(Context* context, const void* data, std::size_t size, std::size_t /*alignment*/) {
  if (size == 8) {
    append(context, load<std::uint64_t>(data));
  } else if (size == 4) {
    append(context, load<std::uint32_t>(data));
  } else if (size == 2) {
    append(context, load<std::uint16_t>(data));
  } else {
    append(context, load<std::uint8_t>(data));
  }
}

/// Whether the field that stages the next `size` bytes is the last.
bool is_last(Context* context, std::size_t size) {
  return reinterpret_cast<std::byte*>(context->data_size + size) ==
         staging_of(context).bytes() + layout_in(context).written_size;
}

/// A copy of `size` bytes. Without memory the event is lost. In text, nothing after a zero byte is
/// read.
[[gnu::always_inline]] inline const void* copy_of(Context* context, const void* data,
                                                  std::size_t size, bool is_text) {
  if (size > kLargestCopy || data == nullptr) [[unlikely]] {
    return data;
  }
  auto* copy = reinterpret_cast<char*>(staging_of(context).scratch->take(size + 1));
  if (copy == nullptr) [[unlikely]] {
    if (const ringtail_site* site = std::exchange(staging_of(context).site, nullptr)) {
      ringtail_count_unstaged(site);
    }
    return nullptr;
  }
  copy[size] = '\0';
  return is_text ? std::strncpy(copy, static_cast<const char*>(data), size)
                 : std::memcpy(copy, data, size);
}

/// `size` counts the zero byte, but the text may be another than the one that was measured. No
/// expression runs between the last string and the commit.
void write_string(Context* context, const char* text, std::size_t size) {
  append(context, is_last(context, sizeof text) ? text : copy_of(context, text, size - 1, true));
}

void emit(Staging& staging) {
  if (const ringtail_site* site = std::exchange(staging.site, nullptr)) {
    ringtail_emit_from(site, staging.bytes(), staging.ip);
  }
}

/// For all but strings. The last elements may vanish before the commit, so their call records.
void write_step(Context* context, const void* data, std::size_t size) {
  const Step step = layout_in(context).steps[static_cast<std::size_t>(context->largest_align++)];
  if (step.kind == Step::scalar) {
    return write_number(context, data, size, 1);
  }
  if (step.kind == Step::length) {
    return;
  }
  const bool ends_event = is_last(context, step.staged_size());
  // A sequence of text is recorded whole, so one that ends early is filled up.
  const bool is_short = step.kind == Step::text_sequence && size <= kLargestCopy &&
                        data != nullptr && ends_event &&
                        ::strnlen(static_cast<const char*>(data), size) < size;
  const bool is_text = step.kind == Step::text_sequence || step.kind == Step::text_array;
  append(context, ends_event && !is_short ? data : copy_of(context, data, size, is_text));
  if (step.has_count()) {
    append(context, size >> std::countr_zero(step.size));
  }
  if (ends_event) {
    emit(staging_of(context));
  }
}

void commit(Context* context) {
  Staging& staging = staging_of(context);
  emit(staging);
  staging.scratch->release(staging.mark);
}

}  // namespace in_scratch

constinit lttng_ust_session any_session{.struct_size = sizeof(lttng_ust_session), .active = 1};
constinit lttng_ust_channel_common any_channel{
    .struct_size = sizeof(lttng_ust_channel_common), .enabled = 1, .session = &any_session};

struct Channel {
  constexpr explicit Channel(const lttng_ust_channel_buffer_ops& given) : calls(given) {
    calls.struct_size = sizeof calls;
  }

  lttng_ust_channel_buffer_ops calls;
  lttng_ust_channel_buffer buffer{
      .struct_size = sizeof(lttng_ust_channel_buffer), .parent = &any_channel, .ops = &calls};
};

constinit Channel for_words({.event_reserve = in_words::reserve,
                             .event_commit = in_words::commit,
                             .event_write = in_words::write,
                             .event_strcpy = in_words::write_string});
constinit Channel for_numbers_and_strings({.event_reserve = in_scratch::reserve,
                                           .event_commit = in_scratch::commit,
                                           .event_write = in_scratch::write_number,
                                           .event_strcpy = in_scratch::write_string});
constinit Channel for_anything(
    {.event_reserve = in_scratch::reserve_with_hidden,
     .event_commit = in_scratch::commit,
     .event_write = [](Context* context, const void* data, std::size_t size,
                       std::size_t /*alignment*/) { in_scratch::write_step(context, data, size); },
     .event_strcpy = in_scratch::write_string,
     .event_pstrcpy_pad = [](Context* context, const char* text,
                             std::size_t size) { in_scratch::write_step(context, text, size); }});

}  // namespace

lttng_ust_channel_buffer* channel_for(const EventLayout& layout) {
  if (!layout.hidden.empty() ||
      std::ranges::any_of(layout.steps, [](Step step) { return step.kind != Step::scalar; })) {
    return &for_anything.buffer;
  }
  const auto string =
      std::ranges::find(layout.fields, RINGTAIL_SHAPE_STRING, &ringtail_field::shape);
  const bool needs_copy = layout.fields.end() - string > 1;
  return !needs_copy && layout.staged_size <= 2 * sizeof(std::uint64_t)
             ? &for_words.buffer
             : &for_numbers_and_strings.buffer;
}

int stage_hidden_fields(const lttng_ust_event_common* event, const char* block,
                        lttng_ust_probe_ctx* probe, void* /*unused*/) {
  const EventLayout& layout = *event_in(event->child).layout;
  in_scratch::Staging* staging = in_scratch::begin_staging(event_in(event->child), probe->ip);
  if (staging == nullptr) {
    return LTTNG_UST_EVENT_FILTER_REJECT;
  }
  std::byte* to = staging->bytes() + layout.written_size;
  for (const auto& [step, offset_in_block] : layout.hidden) {
    const char* from = block + offset_in_block;
    if (step.kind == Step::scalar || step.kind == Step::string) {
      std::memcpy(to, from, step.staged_size());
    } else {
      // There the count comes before the address.
      const std::uint64_t swapped[] = {load<std::uint64_t>(from + 8), load<std::uint64_t>(from)};
      std::memcpy(to, swapped, step.staged_size());
    }
    to += step.staged_size();
  }
  *probe = {kHoldsStaging, staging};
  return LTTNG_UST_EVENT_FILTER_ACCEPT;
}

}  // namespace ringtail::ust_runtime
