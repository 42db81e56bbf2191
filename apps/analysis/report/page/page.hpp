#pragma once

// The report's page: the other files of this directory, joined by the build.

#include <string_view>

namespace ringtail::analysis {

/// The report's data, as JSON, goes between these two.
std::string_view page_before_data();
std::string_view page_after_data();

}  // namespace ringtail::analysis
