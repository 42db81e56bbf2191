#pragma once

namespace ringtail::test {

/// The `./app` of the manual's commands, and what builds it from `app.c`.
inline constexpr const char* kShop = R"(#include <ringtail/ringtail.h>
int main(void) {
  RINGTAIL_EVENT(shop, order, (item, "teapot"), (price, 120.5));
  RINGTAIL_EVENT(shop, order, (item, "spoon"), (price, 1.5));
  RINGTAIL_EVENT_AT(RINGTAIL_ERR, shop, failure, (code, 7));
}
)";
inline constexpr const char* kBuildApp =
    "cc -Wall -Wextra -Werror app.c -o app $(pkg-config --cflags --libs ringtail ringtail-ctl)\n";

}  // namespace ringtail::test
