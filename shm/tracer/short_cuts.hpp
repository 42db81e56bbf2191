#pragma once

// Decides, when a call site is armed, how much of the general path its events can skip.

#include "shm/tracer/armed.hpp"

namespace ringtail::tracer {

/// The same test, or one that always holds if its field is not in the two words.
WordsTest in_words(const RangeTest& test);

/// Fills in the quick plan and the guard, from the target's pieces and filters.
void plan_short_cuts(Target& target);

/// The quickest route that does all that `armed`, which may be null, asks for.
Route route_to(const Armed* armed);

}  // namespace ringtail::tracer
