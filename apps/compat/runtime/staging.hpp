#pragma once

// The calls by which a probe hands over its fields: it reserves, writes each, and commits. They
// stage the fields, which then go to libringtail in one piece.

#include "apps/compat/runtime/event_layout.hpp"

namespace ringtail::ust_runtime {

/// What a probe passes to each call.
struct StagedEvent : lttng_ust_event_recorder {
  const EventLayout* layout;
  ringtail_site own_site;
};

/// The one with the quickest calls that suit `layout`. It and its session are always enabled.
lttng_ust_channel_buffer* channel_for(const EventLayout& layout);

/// A probe's filter, for an event with hidden fields. It leaves the verdict to libringtail.
int stage_hidden_fields(const lttng_ust_event_common* event, const char* block,
                        lttng_ust_probe_ctx* probe, void* unused);

}  // namespace ringtail::ust_runtime
