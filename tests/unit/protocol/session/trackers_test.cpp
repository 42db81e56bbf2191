#include "protocol/session/trackers.hpp"

#include "tests/unit/protocol/session/session_model.hpp"

namespace ringtail::test {
namespace {

const ProgramIdentity kWorker{900, 7, 1000, 100, "/opt/shop/bin/worker", {800, 1}};

Result<Done> track(ModelSession& session, TrackerKind kind, std::vector<std::string> values) {
  return session(request::Track{.changes = {{kind, values.empty(), std::move(values)}}});
}

Result<Done> untrack(ModelSession& session, TrackerKind kind, std::vector<std::string> values) {
  return session(request::Untrack{.changes = {{kind, values.empty(), std::move(values)}}});
}

bool admits_worker(TrackerKind kind, const char* value) {
  return admits({{kind, false, {value}}}, kWorker);
}

TEST(Trackers, EachKindLooksAtItsOwnPartOfTheProgram) {
  EXPECT_TRUE(admits_worker(TrackerKind::vpid, "7"));
  EXPECT_FALSE(admits_worker(TrackerKind::vpid, "900"));
  EXPECT_TRUE(admits_worker(TrackerKind::vuid, "1000"));
  EXPECT_FALSE(admits_worker(TrackerKind::vuid, "100"));
  EXPECT_TRUE(admits_worker(TrackerKind::vgid, "100"));
  EXPECT_TRUE(admits_worker(TrackerKind::descendants, "900"));
  EXPECT_TRUE(admits_worker(TrackerKind::descendants, "800"));
  EXPECT_FALSE(admits_worker(TrackerKind::descendants, "7"));
  EXPECT_TRUE(admits_worker(TrackerKind::executable, "work*"));
  EXPECT_FALSE(admits_worker(TrackerKind::executable, "*shop*"));
  EXPECT_TRUE(admits_worker(TrackerKind::executable, "/opt/*/worker"));
  EXPECT_FALSE(admits_worker(TrackerKind::executable, "/bin/worker"));
}

TEST(Trackers, StartAsAllAndAreAnded) {
  ModelSession session;
  const auto admitted = [&] { return admits(session.config.trackers, kWorker); };
  EXPECT_TRUE(admitted());
  ASSERT_TRUE(track(session, TrackerKind::vpid, {"5"}));
  EXPECT_FALSE(admitted());
  ASSERT_TRUE(track(session, TrackerKind::vpid, {"007"}));
  EXPECT_TRUE(admitted());
  ASSERT_TRUE(track(session, TrackerKind::vuid, {"0"}));
  EXPECT_FALSE(admitted());
  ASSERT_TRUE(track(session, TrackerKind::vuid, {}));
  EXPECT_TRUE(admitted());
  ASSERT_TRUE(untrack(session, TrackerKind::vpid, {"7"}));
  EXPECT_FALSE(admitted());
  EXPECT_THAT(session.config.trackers[0].values, testing::ElementsAre("5"));
}

TEST(Trackers, UntrackingAllAdmitsNothingAndSaysSo) {
  ModelSession session;
  EXPECT_THAT(untrack(session, TrackerKind::vgid, {})->warnings,
              testing::ElementsAre(testing::HasSubstr("records no program")));
  EXPECT_FALSE(admits(session.config.trackers, kWorker));
}

TEST(Trackers, RefuseChangesThatMeanNothing) {
  constexpr auto vpid = TrackerKind::vpid;
  ModelSession session;
  EXPECT_TRUE(fails_with(untrack(session, vpid, {"5"}), ErrorCode::not_tracked, "every vpid"));
  ASSERT_TRUE(track(session, vpid, {"5"}));
  EXPECT_TRUE(fails_with(track(session, vpid, {"05"}), ErrorCode::already_tracked, "'5'"));
  EXPECT_TRUE(fails_with(untrack(session, vpid, {"6"}), ErrorCode::not_tracked, "'6'"));
  for (const char* value : {"", "0", "-1", "5x", " 5", "2147483648"}) {
    EXPECT_TRUE(fails_with(track(session, vpid, {value}), ErrorCode::invalid_argument, "number"));
  }
  EXPECT_TRUE(fails_with(track(session, TrackerKind::executable, {"./worker"}),
                         ErrorCode::invalid_argument, "absolute"));
  EXPECT_FALSE(session(request::Track{}));
  EXPECT_FALSE(session(request::Track{.changes = {{vpid, true, {"9"}}}}));
  EXPECT_FALSE(session(request::Track{.changes = {{vpid, false}}}));
  EXPECT_TRUE(fails_with(track(session, TrackerKind::vuid, numbered("", kMaxTrackerValues + 1)),
                         ErrorCode::limit_exceeded, "4096"));
}

}  // namespace
}  // namespace ringtail::test
