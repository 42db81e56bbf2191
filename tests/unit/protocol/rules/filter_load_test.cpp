#include <gtest/gtest.h>

#include "protocol/rules/filter_code.hpp"
#include "protocol/wire/encoding.hpp"
#include "tests/unit/protocol/rules/staged_event.hpp"

namespace ringtail {
namespace {

constexpr FilterInstruction kOne{.argument = 1};
constexpr FilterInstruction kBitOr{FilterOpcode::operate, FilterOperator::bit_or};

FilterInstruction branch_to(std::uint32_t target) {
  return {FilterOpcode::branch, FilterOperator::logical_or, target};
}

Result<Filter> load_instructions(const test::StagedEvent& event,
                                 std::vector<FilterInstruction> instructions) {
  return event.load(wire::encode(FilterCode{kFilterCodeVersion, std::move(instructions)}));
}

TEST(FilterLoad, RefusesCodeThatCouldGoWrong) {
  test::StagedEvent event;
  event.scalar("number", 1);
  event.array<int>("numbers", {1});
  const std::map<std::string, std::vector<FilterInstruction>> programs{
      {"empty", {}},
      {"two results", {kOne, kOne}},
      {"underflow", {kOne, kBitOr}},
      {"loop", {kOne, branch_to(0), kOne}},
      {"jump to itself", {kOne, branch_to(1), kOne}},
      {"jump past the end", {kOne, branch_to(4), kOne}},
      {"paths of two depths", {kOne, branch_to(4), kOne, kOne, kBitOr}},
      {"branch on another operator", {kOne, {FilterOpcode::branch, FilterOperator::less, 3}, kOne}},
      {"missing field", {{FilterOpcode::field, {}, 2}}},
      {"array as a number", {{FilterOpcode::field, {}, 1}}},
      {"number as a pointer", {{FilterOpcode::element, {}, 0}}},
      {"length of a number", {{FilterOpcode::length, {}, 0}}},
      {"missing text", {{FilterOpcode::text_constant}}},
      {"missing context", {{FilterOpcode::context}}},
  };
  for (const auto& [fault, instructions] : programs) {
    EXPECT_FALSE(load_instructions(event, instructions)) << fault;
  }
  EXPECT_TRUE(load_instructions(event, {kOne, branch_to(3), kOne}));
  EXPECT_FALSE(event.load(wire::encode(FilterCode{kFilterCodeVersion + 1, {kOne}})));
  EXPECT_FALSE(event.load(wire::encode(FilterCode{kFilterCodeVersion, {kOne}, {}, {"bogus"}})));
  EXPECT_FALSE(event.load(""));
  EXPECT_FALSE(Filter::load(event.compile("number").value(), event.schema, {}));
}

TEST(FilterLoad, AllowsAFullStackAndNoMore) {
  test::StagedEvent event;
  event.scalar("number", 1);
  for (const std::size_t depth : {kFilterStackSize, kFilterStackSize + 1}) {
    std::vector<FilterInstruction> instructions(depth, {FilterOpcode::field});
    instructions.insert(instructions.end(), depth - 1, kBitOr);
    const auto filter = load_instructions(event, instructions);
    EXPECT_EQ(filter && event.passes(*filter), depth == kFilterStackSize);
  }
}

}  // namespace
}  // namespace ringtail
