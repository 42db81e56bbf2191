#pragma once

#include <map>
#include <string>

#include "apps/analysis/ui/index/index.hpp"

namespace ringtail::analysis::ui {

using Parameters = std::map<std::string, std::string>;

/// The JSON for one of the page's questions: picture, rows, chart, flame or why.
Result<std::string> answer(const Index& index, std::string_view question,
                           const Parameters& untrusted);

}  // namespace ringtail::analysis::ui
