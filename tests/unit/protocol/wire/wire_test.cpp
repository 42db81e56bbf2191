#include "protocol/wire/encoding.hpp"

#include <gtest/gtest.h>

namespace ringtail {
namespace {

struct Older {
  std::int32_t number = 0;
  RINGTAIL_WIRE(number)
};

struct Newer {
  std::int32_t number = 0;
  std::vector<std::string> names{"default"};
  std::optional<std::variant<bool, ErrorCode>> choice;
  RINGTAIL_WIRE(number, names, choice)
  bool operator==(const Newer&) const = default;
};

TEST(Wire, RoundTripsEveryKind) {
  const Newer sent{-5, {"", std::string(300, 'x')}, ErrorCode::timed_out};
  EXPECT_TRUE(wire::decode<Newer>(wire::encode(sent)).value() == sent);
  EXPECT_EQ(wire::decode<std::uint64_t>(wire::encode(UINT64_MAX)).value(), UINT64_MAX);
}

TEST(Wire, RoundTripsStructsWhoseSizesTakeOneToThreeBytes) {
  std::vector<Newer> sent;
  for (const std::size_t boundary : {128, 16384}) {
    for (std::size_t length = boundary - 10; length <= boundary; ++length) {
      sent.push_back({1, {std::string(length, 'x')}});
    }
  }
  EXPECT_TRUE(wire::decode<std::vector<Newer>>(wire::encode(sent)).value() == sent);
}

TEST(Wire, OlderAndNewerStructsReadEachOther) {
  EXPECT_TRUE(wire::decode<Newer>(wire::encode(Older{7})).value() == Newer{7});
  EXPECT_EQ(wire::decode<Older>(wire::encode(Newer{9, {"a"}, true})).value().number, 9);
}

TEST(Wire, RefusesEveryTruncation) {
  const std::string bytes = wire::encode(Newer{1, {"abc"}, true});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(wire::decode<Newer>(bytes.substr(0, size))) << size;
  }
}

TEST(Wire, RefusesValuesOutOfRange) {
  EXPECT_FALSE(wire::decode<ErrorCode>(wire::encode(200U)));
  EXPECT_FALSE(wire::decode<bool>(wire::encode(2U)));
  EXPECT_FALSE(wire::decode<std::vector<std::string>>(wire::encode(std::uint64_t{1} << 40)));
}

}  // namespace
}  // namespace ringtail
