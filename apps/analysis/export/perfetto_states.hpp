#pragma once

// Threads' states, what each CPU ran, and samples, as Perfetto's tracks.

#include "apps/analysis/export/perfetto_tracks.hpp"
#include "apps/analysis/model/model.hpp"
#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

/// States go with `sched_switch` and samples with their event: a pattern chooses both or neither.
bool has_chosen_states(Source& source);

/// Whether `write_perfetto_states` shows the events of a class in its own way.
bool is_shown_with_states(Source& source, const reader::EventClass& type);

/// Reads the model twice, since a track needs the last name of its thread.
void write_perfetto_states(Model& model, PerfettoPackets& packets, PerfettoTracks& tracks,
                           BufferedWriter& output);

}  // namespace ringtail::analysis
