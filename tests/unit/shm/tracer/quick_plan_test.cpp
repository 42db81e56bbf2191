// The quick routes against `record`, the portable reference: random events go through each into a
// buffer of its own, under a clock that the test sets, and the rings must come out the same.

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>

#include "shm/drain/buffer.hpp"
#include "shm/ring/reader.hpp"
#include "shm/tracer/arming.hpp"
#include "shm/tracer/record.hpp"
#include "shm/tracer/short_cuts.hpp"

namespace ringtail::tracer {
namespace {

using Random = std::mt19937_64;

/// A buffer as the daemon and a program have it.
struct MappedRings {
  explicit MappedRings(Allocation allocation)
      : geometry(drain::geometry_of({.subbuffer_size = 4096,
                                     .subbuffer_count = 4,
                                     .allocation = allocation,
                                     .thread_rings = 1})),
        buffer(drain::Buffer::create(geometry, "", false).value()),
        mapped(MappedBuffer::map({.geometry = geometry}, buffer->fd()->get(),
                                 ring::create_sealed_memory("doorbell", 4096).value().get(), false)
                   .value()) {
    buffer->set_recording(true);
  }

  void set_time(std::uint64_t ns) const {
    ring::publish(*buffer->view().header, {.base_ns = ns, .span_ticks = UINT64_MAX});
  }

  /// What is new in the ring: its bytes, and the count and last time after each chunk of them.
  std::string take(std::uint32_t index) {
    const ring::Reader reader(buffer->view(), index);
    std::string found;
    std::string scratch;
    while (const auto chunk = reader.read(cursor, ring::Take::everything, scratch).value()) {
      cursor = chunk->end;
      found += std::string(chunk->bytes) + "|" + std::to_string(cursor.records) + "@" +
               std::to_string(cursor.time);
      reader.release(cursor);
    }
    return found;
  }

  Geometry geometry;
  std::shared_ptr<drain::Buffer> buffer;
  std::shared_ptr<MappedBuffer> mapped;
  ring::Cursor cursor;
};

/// Two pages of text and then one that faults, so that reading too far is noticed.
class GuardedPages {
 public:
  static constexpr std::size_t kSize = 8192;

  GuardedPages() { ::mprotect(end(), kSize, PROT_NONE); }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() { ::munmap(start_, 2 * kSize); }

  char* end() const { return start_ + kSize; }

 private:
  char* start_ = static_cast<char*>(
      ::mmap(nullptr, 2 * kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

/// An event type with random scalars and strings.
struct RandomSite {
  explicit RandomSite(Random& random) {
    static constexpr std::array kNames{"a", "b", "c", "d", "e", "f", "g", "h"};
    fields.resize(random() % (random() % 2 == 0 ? 4 : kNames.size() + 1));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const auto form = static_cast<std::uint8_t>(random() % 3 == 0 ? 1 + random() % 2 : 0);
      fields[i] = {
          .name = kNames[i],
          .shape = form,
          .size = static_cast<std::uint8_t>(form == 0 ? 1 << random() % 4 : 1),
          .flags = static_cast<std::uint8_t>(random() % 10 == 0 ? RINGTAIL_FLAG_FILTER_ONLY : 0)};
    }
    shape = std::make_shared<SiteShape>(
        shape_of({.field_count = static_cast<std::uint8_t>(fields.size()),
                  .name = "random:event",
                  .fields = fields.data()})
            .value());
  }

  /// `text` ends with a zero byte at `text_end`, and has others before it.
  std::string stage(Random& random, const char* text_end) const {
    std::string staged;
    const auto put = [&](std::uint64_t bits, std::size_t size) {
      staged.append(reinterpret_cast<const char*>(&bits), size);
    };
    for (const ringtail_field& field : fields) {
      if (field.shape == RINGTAIL_SHAPE_SCALAR) {
        put(random(), field.size);
        continue;
      }
      const char* text = text_end - random() % (random() % 8 == 0 ? 80 : GuardedPages::kSize);
      put(random() % 30 == 0 ? 0 : reinterpret_cast<std::uintptr_t>(text), sizeof text);
      if (field.shape == RINGTAIL_SHAPE_SIZED_STRING) {
        put(random() % 10 == 0 ? SIZE_MAX : random() % 3 * (random() % 150), sizeof(std::size_t));
      }
    }
    return staged;
  }

  std::vector<ringtail_field> fields;
  std::shared_ptr<const SiteShape> shape;
};

class QuickRoutes : public testing::TestWithParam<Allocation> {
 protected:
  void SetUp() override {
    if (!ring::kHasCycleCounter ||
        (GetParam() == Allocation::per_cpu && !quick_.mapped->writer().per_cpu())) {
      GTEST_SKIP() << "this process has no cycle counter, or no restartable sequences";
    }
    const int cpu = ::sched_getcpu();
    ring_ = GetParam() == Allocation::per_cpu ? static_cast<std::uint32_t>(cpu) : 0;
    cpu_set_t one{};
    CPU_SET(cpu, &one);
    ASSERT_EQ(::sched_getaffinity(0, sizeof allowed_, &allowed_), 0);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
  }
  void TearDown() override { ::sched_setaffinity(0, sizeof allowed_, &allowed_); }

  MappedRings quick_{GetParam()};
  MappedRings reference_{GetParam()};
  std::uint32_t ring_ = 0;
  cpu_set_t allowed_{};
};

app::ChannelPlan random_channel(Random& random) {
  app::ChannelPlan plan{.header = random() % 2 == 0 ? RecordHeader::compact : RecordHeader::large};
  for (const ContextKind kind : {ContextKind::vpid, ContextKind::vtid, ContextKind::procname,
                                 ContextKind::pthread_id, ContextKind::vuid}) {
    if (random() % 4 != 0) {
      plan.contexts.push_back({.kind = kind});
    }
  }
  return plan;
}

TEST_P(QuickRoutes, WriteTheSameRecordsAsTheGeneralPath) {
  Random random(7);
  const GuardedPages text;
  std::generate(text.end() - GuardedPages::kSize, text.end() - 1,
                [&] { return random() % 90 == 0 ? '\0' : static_cast<char>(1 + random() % 255); });
  const GuardedPages staging;
  std::map<Route::Kind, int> routes;
  int committed_by_steps = 0;
  std::uint64_t now = 1'000'000;
  for (int type = 0; type < 400; ++type) {
    const RandomSite site(random);
    const app::ChannelPlan plan = random_channel(random);
    const app::Binding binding{.event_id = static_cast<std::uint32_t>(random() % 34),
                               .contexts = random() % 2 == 0 ? ~0U : 0};
    const Target expected =
        make_target({plan, reference_.mapped}, binding, *site.shape, {}).value();
    std::vector<Target> targets;
    targets.push_back(make_target({plan, quick_.mapped}, binding, *site.shape, {}).value());
    const auto armed = make_armed(std::move(targets), {}, site.shape);
    const Target& target = armed->targets.front();
    ringtail_site call_site{};
    route_to(armed.get()).publish(call_site);
    ++routes[Route(call_site).kind()];

    for (int event = 0; event < 50; ++event) {
      // Now and then the clock is behind the last record, or too far on for a short header.
      now += random() % 20 == 0 ? random() % 5'000'000'000 - 1000 : random() % 1000;
      quick_.set_time(now);
      reference_.set_time(now);
      const std::string bytes = site.stage(random, text.end() - 1);
      char* const place = staging.end() - bytes.size() - random() % 4 * 9;
      bytes.copy(place, bytes.size());
      const auto* staged = reinterpret_cast<const std::byte*>(place);
      std::array words{random(), random()};
      bytes.copy(reinterpret_cast<char*>(words.data()), sizeof words);

      record(expected, staged, nullptr);
      if (event % 3 == 0 && target.quick.is_usable() && is_within_reach(target, staged) &&
          try_steps(target, staged)) {
        ++committed_by_steps;
      } else if (bytes.size() <= sizeof words && event % 5 != 0) {
        ringtail_emit_words(&call_site, words[0], words[1]);
      } else {
        ringtail_emit(&call_site, staged);
      }
      ASSERT_EQ(quick_.take(ring_), reference_.take(ring_))
          << "type " << type << " event " << event;
    }
  }
  EXPECT_EQ(quick_.cursor.records, 400U * 50);
  if (GetParam() == Allocation::per_thread) {
    EXPECT_GT(routes[Route::words_per_thread], 10);
  } else {
    EXPECT_GT(committed_by_steps, 1000);
    for (const Route::Kind kind : {Route::words, Route::identity_and_words, Route::steps}) {
      EXPECT_GT(routes[kind], 10) << "route " << int{kind};
    }
  }
}

TEST(WordsTest, AgreesWithTheRangeTestThatItIsMadeFrom) {
  Random random(11);
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 20'000; ++round) {
    const auto size = static_cast<std::uint8_t>(1 << random() % 4);
    const std::uint64_t width = UINT64_MAX >> (64 - 8 * size);
    const RangeTest test{.mask = random() % 2 == 0 ? UINT64_MAX : random(),
                         .low = random(),
                         .span = random() & width,
                         .offset = static_cast<std::uint16_t>(random() % (17 - size)),
                         .size = size};
    std::array words{random(), random()};
    if (round % 2 == 0) {
      const std::uint64_t near_an_end = test.low + random() % 2 * test.span + random() % 3 - 1;
      std::memcpy(reinterpret_cast<char*>(words.data()) + test.offset, &near_an_end, size);
    }
    const bool holds = test.holds(reinterpret_cast<const std::byte*>(words.data()));
    ASSERT_EQ(in_words(test).holds(words[0], words[1]), holds) << "round " << round;
    ++outcomes.at(holds ? 1 : 0);
  }
  EXPECT_GT(std::ranges::min(outcomes), 5000);
  EXPECT_TRUE(in_words({}).holds(1, 2));
}

INSTANTIATE_TEST_SUITE_P(Rings, QuickRoutes,
                         testing::Values(Allocation::per_cpu, Allocation::per_thread),
                         [](const auto& rings) {
                           return rings.param == Allocation::per_cpu ? "PerCpu" : "PerThread";
                         });

}  // namespace
}  // namespace ringtail::tracer
