#pragma once

#include <cstdint>

#include "apps/analysis/otlp/batches.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis::otlp {

/// Gives `take` the chosen spans that the model vouches for, with the chosen events inside them,
/// and warns of what is left out.
void encode_spans(Source& source, std::uint64_t spans_per_batch, TakeBatch take);

}  // namespace ringtail::analysis::otlp
