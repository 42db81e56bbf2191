#include "apps/compat/runtime/recorder.hpp"

#include <lttng/ust-ringbuffer-context.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "apps/compat/runtime/readers.hpp"

namespace ringtail::ust_runtime {
namespace {

using Context = lttng_ust_ring_buffer_ctx;

const Recorder& recorder_in(const void* pointer) {
  return static_cast<const Recorder&>(*static_cast<const lttng_ust_event_recorder*>(pointer));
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

/// An event of at most 16 bytes of numbers is staged in the probe's context, in members that the
/// probe does not read again: `priv` and `data_size` are the two words, and `largest_align` counts
/// their bits.
namespace in_words {

bool suits(const EventLayout& layout) {
  return layout.hidden.empty() && layout.staged_size <= 2 * sizeof(std::uint64_t) &&
         std::ranges::all_of(layout.written, [](Step step) { return step.kind == Step::scalar; });
}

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

void commit(Context* context) {
  ringtail_emit_words_from(recorder_in(context->client_priv).site,
                           reinterpret_cast<std::uintptr_t>(context->priv), context->data_size,
                           context->probe_ctx->ip);
}

}  // namespace in_words

/// Any other event is staged in its thread's scratch.
namespace in_scratch {

/// No sub-buffer holds more. Such an event is counted as lost, and its data is never read.
constexpr std::size_t kLargestCopy = 512 << 20;

/// The staged bytes follow it.
struct Staging {
  std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }

  Scratch* scratch;
  Scratch::Mark mark;
  const Step* next;
  const Step* end;
  const ringtail_site* site;
  const void* ip;
};

Staging* begin_staging(const Recorder& recorder, const void* ip) {
  Scratch* scratch = this_reader().scratch;
  if (scratch == nullptr) [[unlikely]] {
    return nullptr;
  }
  const EventLayout& layout = recorder.layout();
  const Scratch::Mark mark = scratch->mark();
  void* memory = scratch->take(sizeof(Staging) + layout.staged_size);
  if (memory == nullptr) [[unlikely]] {
    return nullptr;
  }
  const Step* steps = layout.written.data();
  auto* staging =
      new (memory) Staging{scratch, mark, steps, steps + layout.written.size(), recorder.site, ip};
  if (!layout.hidden.empty()) {
    // A filter may come after the probe has looked for one.
    std::memset(staging->bytes(), 0, layout.staged_size);
  }
  return staging;
}

void stage_pointer(Staging& staging, const Step& step, const void* data, std::size_t count) {
  std::byte* to = staging.bytes() + step.offset;
  std::memcpy(to, &data, sizeof data);
  if (step.has_count()) {
    std::memcpy(to + sizeof data, &count, sizeof count);
  }
}

/// The probe calls this as its filter, and hands the same `probe` to `reserve`. A size of 0 there
/// says that `ip` leads to the staging.
int stage_hidden_fields(const lttng_ust_event_common* event, const char* block,
                        lttng_ust_probe_ctx* probe, void* /*filter*/) {
  const Recorder& recorder = recorder_in(event->child);
  Staging* staging = begin_staging(recorder, probe->ip);
  if (staging == nullptr) {
    return LTTNG_UST_EVENT_FILTER_REJECT;
  }
  for (const auto& [step, offset_in_block] : recorder.layout().hidden) {
    const char* from = block + offset_in_block;
    if (step.kind == Step::scalar || step.kind == Step::string) {
      std::memcpy(staging->bytes() + step.offset, from,
                  step.kind == Step::scalar ? step.size : sizeof(void*));
    } else {
      stage_pointer(*staging, step, load<const void*>(from + sizeof(std::size_t)),
                    load<std::size_t>(from));
    }
  }
  *probe = {0, staging};
  return LTTNG_UST_EVENT_FILTER_ACCEPT;
}

int reserve(Context* context) {
  const lttng_ust_probe_ctx& probe = *context->probe_ctx;
  void* staging = probe.struct_size == 0
                      ? probe.ip
                      : begin_staging(recorder_in(context->client_priv), probe.ip);
  context->priv = static_cast<lttng_ust_ring_buffer_ctx_private*>(staging);
  return staging != nullptr ? 0 : -ENOMEM;
}

Staging& staging_of(Context* context) { return *reinterpret_cast<Staging*>(context->priv); }

void emit(Staging& staging) { ringtail_emit_from(staging.site, staging.bytes(), staging.ip); }

/// The first `size` bytes of `data`, and zeros up to `room`. Without memory it gives null, which is
/// recorded as nothing.
const void* copy_of(Staging& staging, const void* data, std::size_t size, std::size_t room) {
  if (room > kLargestCopy || data == nullptr) [[unlikely]] {
    return data;
  }
  std::byte* copy = staging.scratch->take(room);
  if (copy != nullptr) [[likely]] {
    std::memcpy(copy, data, size);
    if (size < room) {
      std::memset(copy + size, 0, room - size);
    }
  }
  return copy;
}

// The data of a field may change or vanish as soon as its call returns. So each is copied, but for
// the last, whose call records the event.

void write(Context* context, const void* data, std::size_t size, std::size_t /*alignment*/) {
  Staging& staging = staging_of(context);
  const Step& step = *staging.next++;
  const bool is_last = staging.next == staging.end;
  if (step.kind == Step::scalar) {
    std::byte* to = staging.bytes() + step.offset;
    if (size == 8) {
      std::memcpy(to, data, 8);
    } else if (size == 4) {
      std::memcpy(to, data, 4);
    } else if (size == 2) {
      std::memcpy(to, data, 2);
    } else {
      std::memcpy(to, data, 1);
    }
  } else if (step.kind != Step::length) {
    stage_pointer(staging, step, is_last ? data : copy_of(staging, data, size, size),
                  size >> std::countr_zero(step.size));
  }
  if (is_last) {
    emit(staging);
  }
}

/// `size` counts the zero byte. The text may be another than the one that was measured.
void write_string(Context* context, const char* text, std::size_t size) {
  Staging& staging = staging_of(context);
  const Step& step = *staging.next++;
  if (staging.next == staging.end) {
    stage_pointer(staging, step, text, 0);
    return emit(staging);
  }
  const std::size_t length = ::strnlen(text, size - 1);
  stage_pointer(staging, step, copy_of(staging, text, length, length + 1), 0);
}

/// Nothing after a zero byte may be read.
void write_text(Context* context, const char* text, std::size_t size) {
  Staging& staging = staging_of(context);
  const Step& step = *staging.next++;
  const bool is_last = staging.next == staging.end;
  const std::size_t length = text != nullptr && size <= kLargestCopy ? ::strnlen(text, size) : 0;
  const std::size_t count = step.kind == Step::text_array ? length : size;
  stage_pointer(staging, step,
                is_last && length == count ? text : copy_of(staging, text, length, count), count);
  if (is_last) {
    emit(staging);
  }
}

void commit(Context* context) {
  Staging& staging = staging_of(context);
  if (recorder_in(context->client_priv).layout().written.empty()) [[unlikely]] {
    emit(staging);
  }
  staging.scratch->release(staging.mark);
}

}  // namespace in_scratch

// A probe also tests its session and its channel. Ours are always on.
constinit lttng_ust_session any_session{.struct_size = sizeof(lttng_ust_session), .active = 1};
constinit lttng_ust_channel_common any_channel{
    .struct_size = sizeof(lttng_ust_channel_common), .enabled = 1, .session = &any_session};

constinit lttng_ust_channel_buffer_ops words_calls{
    .struct_size = sizeof(lttng_ust_channel_buffer_ops),
    .event_reserve = in_words::reserve,
    .event_commit = in_words::commit,
    .event_write = in_words::write};
constinit lttng_ust_channel_buffer_ops scratch_calls{
    .struct_size = sizeof(lttng_ust_channel_buffer_ops),
    .event_reserve = in_scratch::reserve,
    .event_commit = in_scratch::commit,
    .event_write = in_scratch::write,
    .event_strcpy = in_scratch::write_string,
    .event_pstrcpy_pad = in_scratch::write_text};

constinit lttng_ust_channel_buffer words_channel{
    .struct_size = sizeof(lttng_ust_channel_buffer), .parent = &any_channel, .ops = &words_calls};
constinit lttng_ust_channel_buffer scratch_channel{
    .struct_size = sizeof(lttng_ust_channel_buffer), .parent = &any_channel, .ops = &scratch_calls};

}  // namespace

Recorder::Recorder(const EventLayout& layout, lttng_ust_tracepoint& tracepoint)
    : lttng_ust_event_recorder{.struct_size = sizeof(lttng_ust_event_recorder),
                               .parent = &common_,
                               .chan = in_words::suits(layout) ? &words_channel : &scratch_channel},
      ringtail_event{.struct_size = sizeof(ringtail_event),
                     .level = layout.level,
                     // Too many fields must stay too many, so that the event is refused by name.
                     .field_count = static_cast<std::uint8_t>(
                         std::min<std::size_t>(layout.fields.size(), UINT8_MAX)),
                     .site = &site_,
                     .name = layout.name.c_str(),
                     .fields = layout.fields.data(),
                     .model_uri = layout.model_uri},
      layout_(layout),
      tracepoint_(tracepoint),
      common_{.struct_size = sizeof(lttng_ust_event_common),
              .type = LTTNG_UST_EVENT_TYPE_RECORDER,
              .child = static_cast<lttng_ust_event_recorder*>(this),
              .run_filter = in_scratch::stage_hidden_fields} {}

void Recorder::follow_use(const ringtail_event& event, tracer::SiteUse use) noexcept {
  auto& recorder = const_cast<Recorder&>(static_cast<const Recorder&>(event));
  const bool needs_hidden = use == tracer::SiteUse::inspected && !recorder.layout_.hidden.empty();
  __atomic_store_n(&recorder.common_.eval_filter, needs_hidden ? 1 : 0, __ATOMIC_RELAXED);
  const int enabled = use != tracer::SiteUse::none ? 1 : 0;
  const int before = __atomic_exchange_n(&recorder.common_.enabled, enabled, __ATOMIC_RELEASE);
  count_wanting_probes(recorder.tracepoint_, enabled - before);
}

}  // namespace ringtail::ust_runtime
