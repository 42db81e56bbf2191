#pragma once

#include <string>

#include "protocol/wire/result.hpp"

namespace ringtail::analysis::ui {

/// The installed page. A report's data goes between its halves; without any, it asks its server.
struct PageFile {
  static Result<PageFile> read();

  std::string before_data;
  std::string after_data;
};

}  // namespace ringtail::analysis::ui
