#include "shm/store/catalog.hpp"

#include <gtest/gtest.h>

namespace ringtail::store {
namespace {

class Catalogs : public testing::Test {
 protected:
  Catalogs() {
    catalog.record(fact::TraceAdded{owner, "ust/uid/7/64-bit"});
    catalog.record(fact::StreamClassAdded{owner, 0});
    catalog.record(fact::BufferAdded{.id = 99, .owner = owner});
  }

  /// A process that comes and goes, with one event recorded.
  void pass(std::int32_t pid) {
    const Owner process{Ownership::process, 7, pid};
    catalog.record(fact::TraceAdded{process, "ust/pid/" + std::to_string(pid)});
    catalog.record(fact::StreamClassAdded{process, 0});
    catalog.record(fact::BufferAdded{.id = 1, .owner = process});
    catalog.event_id(process, 0, first, {});
    catalog.record(fact::BufferRetired{1, {.recorded = 1}});
  }

  const Owner owner{.uid = 7};
  const SessionConfig config{.channels = {{.name = "channel0"}}};
  const std::string first = app::encode_schema({.name = "a:first"});
  const std::string second = app::encode_schema({.name = "a:second"});
  Catalog catalog{{}};
};

TEST_F(Catalogs, GiveAnEventANewIdForOtherContexts) {
  EXPECT_EQ(catalog.event_id(owner, 0, first, {}), 0U);
  EXPECT_EQ(catalog.event_id(owner, 0, first, {parse_context("vtid").value()}), 1U);
  EXPECT_EQ(catalog.event_id(owner, 0, first, {}), 0U);
}

/// Process 1 of a namespace of its own, whose pid is one that Linux does not give out.
Registration contained(std::uint64_t number) {
  return {{.vpid = 1, .instance = number, .pid = INT32_MAX}, number};
}

TEST_F(Catalogs, NeedOnlyAsManyIdSpacesAsNamespacesLiveAtOnce) {
  EXPECT_EQ(catalog.space_of(owner, contained(1), 10), 1U);
  for (std::uint64_t number = 2; number < 1000; ++number) {
    ASSERT_EQ(catalog.space_of(owner, contained(number), 10 * number), 2U);
    catalog.namesakes().release(number);
  }
  EXPECT_EQ(catalog.space_of(owner, {{.vpid = 2, .instance = 5000, .pid = 9}, 1}, 20'000), 1U);
  EXPECT_NE(catalog.event_id(owner, 0, first, {}, 1), catalog.event_id(owner, 0, first, {}, 2));

  const auto metadata = [](const Catalog& of) { return of.traces().at(0)->metadata(); };
  Catalog restored{{}};
  ASSERT_TRUE(restored.replay(catalog.compact(), config));
  EXPECT_EQ(metadata(restored), metadata(catalog));

  // An ended process may still have events in the chunk after the one in which it ended.
  catalog.archive_finished();
  EXPECT_NE(metadata(catalog).find("process 2 1 9990 "), std::string::npos);
  catalog.archive_finished();
  EXPECT_EQ(metadata(catalog).find("process 2 "), std::string::npos);
  EXPECT_NE(metadata(catalog).find("process 1 1 0 "), std::string::npos);
}

TEST_F(Catalogs, SayNothingOfAProcessUntilItsPidIsUsedAgain) {
  catalog.take_journal();
  const std::shared_ptr<sinks::Trace> trace = catalog.traces().at(0);
  const std::uint64_t version = trace->version();
  EXPECT_EQ(catalog.space_of(owner, {{.vpid = 5, .instance = 1, .pid = 5}}, 10), 0U);
  EXPECT_EQ(catalog.take_journal(), "");
  EXPECT_EQ(trace->version(), version);

  constexpr std::uint64_t kUses = 20'000;
  for (std::uint64_t instance = 2; instance <= kUses; ++instance) {
    ASSERT_EQ(catalog.space_of(owner, {{.vpid = 5, .instance = instance, .pid = 5}}, instance), 0U);
  }
  // Large metadata is not written anew for each.
  EXPECT_LT(trace->version(), kUses / 10);
  EXPECT_NE(trace->metadata().find("process 0 5 20000 "), std::string::npos);
}

TEST_F(Catalogs, AreRebuiltFromTheWholeFactsOfACutJournal) {
  catalog.event_id(owner, 0, first, {});
  const std::string whole = catalog.take_journal();
  catalog.event_id(owner, 0, second, {});
  const std::string last = catalog.take_journal();
  for (std::size_t kept = 0; kept < last.size(); ++kept) {
    Catalog restored{{}};
    ASSERT_TRUE(restored.replay(whole + last.substr(0, kept), config));
    EXPECT_EQ(restored.event_id(owner, 0, first, {}), 0U);
    EXPECT_EQ(restored.take_journal(), "");
    EXPECT_EQ(restored.spec_of(99, config).trace->path(), "ust/uid/7/64-bit");
  }
}

TEST_F(Catalogs, RefuseAJournalThatDoesNotFit) {
  const std::string journal = catalog.take_journal();
  EXPECT_FALSE(Catalog{{}}.replay(journal, {}));
  EXPECT_FALSE(Catalog{{}}.replay(journal + journal, config));
}

TEST_F(Catalogs, AreRebuiltFromACompactedJournal) {
  const std::vector contexts{parse_context("vtid").value()};
  catalog.event_id(owner, 0, second, contexts);
  catalog.event_id(owner, 0, first, {});
  catalog.record(fact::BufferAdded{.id = 100, .owner = owner, .generation = 1});
  catalog.record(fact::BufferRetired{100, {.recorded = 10}});
  pass(1);
  catalog.archive_finished();
  pass(2);
  std::string journal = catalog.compact();
  pass(3);
  journal += catalog.take_journal();

  Catalog restored{{}};
  ASSERT_TRUE(restored.replay(journal, config));
  EXPECT_EQ(restored.spec_of(99, config).trace->metadata(),
            catalog.spec_of(99, config).trace->metadata());
  EXPECT_EQ(restored.event_id(owner, 0, second, contexts), 0U);
  EXPECT_EQ(restored.event_id(owner, 0, first, {}), 1U);
  EXPECT_EQ(restored.stream_class(owner, 0)->generations, 2U);
  EXPECT_EQ(restored.buffers().size(), 1U);
  EXPECT_EQ(restored.retired_counts(0).recorded, 13U);
  EXPECT_EQ(restored.finished_paths(), (std::vector<std::string>{"ust/pid/2", "ust/pid/3"}));
  EXPECT_TRUE(restored.has_path("ust/pid/2"));
}

TEST_F(Catalogs, RememberOnlyTheLatestFinishedTraces) {
  for (std::size_t pid = 1; pid <= Catalog::kMostFinishedPaths + 5; ++pid) {
    pass(static_cast<std::int32_t>(pid));
  }
  ASSERT_TRUE(catalog.wants_compacting());
  Catalog restored{{}};
  ASSERT_TRUE(restored.replay(catalog.compact(), config));
  EXPECT_FALSE(catalog.wants_compacting());
  EXPECT_FALSE(catalog.has_path("ust/pid/5"));
  EXPECT_EQ(restored.finished_paths().front(), "ust/pid/6");
  EXPECT_EQ(restored.forgotten_paths(), 5U);
  EXPECT_EQ(restored.retired_counts(0).recorded, Catalog::kMostFinishedPaths + 5);
}

}  // namespace
}  // namespace ringtail::store
