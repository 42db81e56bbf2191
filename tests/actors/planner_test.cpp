#include "actors/catalog/planner.hpp"

#include <gtest/gtest.h>

#include "protocol/session/edits.hpp"

namespace ringtail::actors {
namespace {

class Planning : public testing::Test {
 protected:
  Program program_with(std::uint32_t uid, int types) {
    Program program{.peer = {.pid = 10, .uid = uid}, .name = "app"};
    app::Declare declare;
    for (int index = 0; index < types; ++index) {
      declare.added.push_back({static_cast<app::TypeIndex>(index),
                               app::encode_schema({.name = "a:e" + std::to_string(index),
                                                   .fields = {{.name = "n", .size = 4}}})});
    }
    EXPECT_TRUE(apply(program, declare, pool));
    return program;
  }

  void start_with(std::vector<Rule> rules) {
    ASSERT_TRUE(ringtail::apply(record.config, request::EnableRules{.rules = std::move(rules)}));
    ASSERT_TRUE(ringtail::apply(record.config, request::Start{}));
  }

  std::vector<app::ChannelPlan> plan(const Program& program) {
    const ProgramSelection selection = Selector(record.config.channels.at(0), true).select(program);
    const auto planned = Planner(record, catalog, missing).plan(program, 0, selection);
    return planned ? std::vector{*planned} : std::vector<app::ChannelPlan>{};
  }

  TypePool pool;
  store::SessionRecord record{.config = make_session({.name = "s"}, Home::below("/h"), 0).value()};
  store::Catalog catalog{{}};
  std::set<app::BufferId> missing;
};

TEST_F(Planning, RulesInAChannelGiveOneRecord) {
  start_with({{.pattern = "a:*", .filter = "n > 1"},
              {.pattern = "a:e0"},
              {.pattern = "a:e1", .filter = "n == 0"}});
  const std::vector<app::Binding> bindings = plan(program_with(1, 2)).at(0).bindings;
  ASSERT_EQ(bindings.size(), 2U);
  EXPECT_EQ(bindings[0].filters.size(), 0U);
  EXPECT_EQ(bindings[1].filters.size(), 2U);
}

TEST_F(Planning, NothingIsMadeForAProgramWithNothingToRecord) {
  start_with({{.pattern = "b:*"}, {.pattern = "a:*", .filter = "absent > 1"}});
  EXPECT_TRUE(plan(program_with(1, 2)).empty());
  EXPECT_TRUE(catalog.buffers().empty());
}

TEST_F(Planning, AUsersProgramsShareABufferAndItsFirstChoosesTheHeader) {
  start_with({{}});
  const app::ChannelPlan few = plan(program_with(1, 31)).at(0);
  const app::ChannelPlan same_user = plan(program_with(1, 32)).at(0);
  const app::ChannelPlan other_user = plan(program_with(2, 32)).at(0);
  EXPECT_EQ(few.buffer, same_user.buffer);
  EXPECT_NE(few.buffer, other_user.buffer);
  EXPECT_EQ(same_user.header, RecordHeader::compact);
  EXPECT_EQ(other_user.header, RecordHeader::large);
}

TEST_F(Planning, ABufferThatWasNotReturnedGetsASuccessor) {
  start_with({{}});
  missing.insert(plan(program_with(1, 1)).at(0).buffer);
  EXPECT_EQ(catalog.buffers().at(plan(program_with(1, 1)).at(0).buffer).generation, 1U);
}

}  // namespace
}  // namespace ringtail::actors
