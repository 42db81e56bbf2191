#pragma once

// Each adds to an index that is being filled, and returns the new number.

#include "apps/analysis/ui/index/index.hpp"

namespace ringtail::analysis::ui {

inline std::uint32_t add_shape(Index& index, StoreWriter& writer, Shape shape) {
  return writer.add_table(index.shapes.emplace_back(std::move(shape)).layout());
}

inline std::uint32_t add_name(Index& index, Name name) {
  index.names.push_back(std::move(name));
  return static_cast<std::uint32_t>(index.names.size() - 1);
}

}  // namespace ringtail::analysis::ui
