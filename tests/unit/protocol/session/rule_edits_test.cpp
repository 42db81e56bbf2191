#include "tests/unit/protocol/session/session_model.hpp"

namespace ringtail::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Done> enable_rules(ModelSession& session, std::vector<Rule> rules,
                          const char* channel = "") {
  return session(request::EnableRules{.channel = channel, .rules = std::move(rules)});
}

Result<Done> disable_rules(ModelSession& session, std::vector<std::string> patterns) {
  return session(request::DisableRules{.patterns = std::move(patterns)});
}

/// A "+" or "-" for each rule of the first channel.
std::string rule_states(const ModelSession& session) {
  std::string states;
  for (const RuleConfig& entry : session.config.channels.at(0).rules) {
    states += entry.enabled ? '+' : '-';
  }
  return states;
}

TEST(Rules, MakeTheDefaultChannelOnlyInASessionWithoutAny) {
  ModelSession fresh({.mode = SessionMode::snapshot});
  ASSERT_TRUE(enable_rules(fresh, {{"a"}}));
  EXPECT_EQ(fresh.config.channels.at(0).name, kDefaultChannel);
  EXPECT_EQ(fresh.config.channels.at(0).settings.mode, LossMode::overwrite);

  ModelSession named;
  EXPECT_TRUE(fails_with(disable_rules(named, {}), ErrorCode::channel_not_found, "no channel"));
  EXPECT_TRUE(fails_with(enable_rules(named, {{"a"}}, "a/b"), ErrorCode::invalid_argument, "a/b"));
  ASSERT_TRUE(enable_rules(named, {{"a"}}, "mine"));
  EXPECT_TRUE(fails_with(enable_rules(named, {{"a"}}), ErrorCode::channel_not_found, "'mine'"));
}

TEST(Rules, AreToldApartByPatternLevelFilterAndExclusions) {
  ModelSession session;
  ASSERT_TRUE(enable_rules(session, {{"a*"},
                                     {"a*", {"a1", "a2"}},
                                     {"a*", {}, LevelMatch::at_least, 3},
                                     {"a*", {}, LevelMatch::exactly, 3},
                                     {.pattern = "a*", .filter = "x > 1"},
                                     {"a\\**"}}));
  for (const Rule& same : {Rule{"a**"}, Rule{"a*", {"a2", "a1", "a2"}}, Rule{"a*", {}, {}, 7}}) {
    EXPECT_TRUE(fails_with(enable_rules(session, {same}), ErrorCode::rule_exists, "already"));
  }
  ASSERT_TRUE(disable_rules(session, {"a*"}));
  EXPECT_EQ(rule_states(session), "-----+");
  ASSERT_TRUE(enable_rules(session, {{.pattern = "a*", .filter = "x > 1"}}));
  EXPECT_EQ(rule_states(session), "----++");
  ASSERT_TRUE(disable_rules(session, {}));
  EXPECT_EQ(rule_states(session), "------");
}

TEST(Rules, DisablingOneThatIsNotThereSaysWhatIs) {
  ModelSession session;
  ASSERT_TRUE(enable_rules(session, {{"shop:order"}, {"db:*"}}));
  EXPECT_TRUE(fails_with(disable_rules(session, {"shop:ordr"}), ErrorCode::rule_not_found,
                         "did you mean 'shop:order'?"));
  EXPECT_TRUE(fails_with(disable_rules(session, {"db:query"}), ErrorCode::rule_not_found,
                         "disable 'db:*' and enable it with an exclusion"));
}

TEST(Rules, WarnWhenTheyCannotDoWhatTheySeemTo) {
  ModelSession session;
  EXPECT_THAT(enable_rules(session, {{"a*", {"a1", "*b"}}})->warnings, ElementsAre());
  EXPECT_THAT(enable_rules(session, {{"b*", {"c"}}, {"cd*", {"c*"}}})->warnings,
              ElementsAre(HasSubstr("removes no event"), HasSubstr("removes every event")));
  ASSERT_TRUE(session(request::DisableChannels{.channels = {kDefaultChannel}}));
  EXPECT_THAT(enable_rules(session, {{"d"}})->warnings, ElementsAre(HasSubstr("is disabled")));
}

TEST(Rules, AFilterThatNoEventCouldPassIsRefused) {
  ModelSession session;
  const auto with_filter = [&](const char* filter) {
    return enable_rules(session, {{.filter = filter}});
  };
  EXPECT_TRUE(fails_with(with_filter("x ="), ErrorCode::invalid_filter, "^"));
  EXPECT_TRUE(fails_with(with_filter("$ctx.vtdi == 1"), ErrorCode::invalid_filter, "'vtid'"));
  EXPECT_TRUE(fails_with(with_filter("$ctx.procname == 1"), ErrorCode::invalid_filter, "compare"));
  EXPECT_TRUE(with_filter("$ctx.procname == name && $app.a:b == other"));
}

TEST(Rules, AreLimitedInNumberAndInSize) {
  std::vector<Rule> rules;
  for (const std::string& pattern : numbered("e", kMaxChannelRules)) {
    rules.push_back({pattern});
  }
  ModelSession many;
  EXPECT_TRUE(fails_with(enable_rules(many, {}), ErrorCode::invalid_argument, "no event"));
  ASSERT_TRUE(enable_rules(many, rules));
  EXPECT_TRUE(fails_with(enable_rules(many, {{"x"}}), ErrorCode::limit_exceeded, "4096 rules"));

  rules.resize(kMaxSessionConfigSize / 60'000 + 1);
  for (Rule& rule : rules) {
    rule.filter = "x" + std::string(60'000, ' ');
  }
  ModelSession large;
  EXPECT_TRUE(fails_with(enable_rules(large, rules), ErrorCode::limit_exceeded, "bytes"));
}

}  // namespace
}  // namespace ringtail::test
