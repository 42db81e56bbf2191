#pragma once

namespace ringtail::tracer {

/// In a child with a copy of the memory, which would otherwise give the same ids as its parent.
void forget_ids();

}  // namespace ringtail::tracer
