#include "apps/analysis/ui/page_file.hpp"

#include "apps/lib/client/installation.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::analysis::ui {

Result<PageFile> PageFile::read() {
  constexpr std::string_view kPlaceOfData = "%DATA%";
  RINGTAIL_LET(path, installed_library_file("ringtail/timeline.html"));
  RINGTAIL_LET(page, read_file(path));
  const std::size_t place = page.find(kPlaceOfData);
  if (place == std::string::npos) {
    return fail(ErrorCode::malformed, quote(path) + " is not Ringtail's page");
  }
  return PageFile{page.substr(0, place), page.substr(place + kPlaceOfData.size())};
}

}  // namespace ringtail::analysis::ui
