#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shm/sinks/relay/outbox.hpp"

namespace ringtail::sinks {
namespace {

TEST(SendersLedger, StaysSmallAndExactOnALinkThatIsNeverIdle) {
  const SharedFd file = share(UniqueFd(::memfd_create("ledger", MFD_CLOEXEC)));
  Outbox outbox{SendLog(file)};
  const auto send_one = [&] {
    outbox.push(std::make_shared<Parcel>(
        Parcel{outbox.take_serial(), stream::Packet{.stream = {"ust", "c_0"}, .records = 1}, "x"}));
  };
  for (int packet = 1; packet <= 20'000; ++packet) {
    send_one();
    outbox.confirm(outbox.last_serial() - 3);
    if (packet % 1000 == 0) {
      ASSERT_EQ(Outbox(SendLog(file)).waiting_records(), 3U);
    }
  }
  struct stat facts{};
  ASSERT_EQ(::fstat(file->get(), &facts), 0);
  EXPECT_LT(facts.st_blocks * 512, 256 << 10);

  for (int packet = 0; packet < 5000; ++packet) {
    send_one();
  }
  outbox.confirm(outbox.last_serial());
  send_one();
  EXPECT_EQ(Outbox(SendLog(file)).waiting_records(), 1U);
  EXPECT_LT(::lseek(file->get(), 0, SEEK_END), 8 << 10);
}

}  // namespace
}  // namespace ringtail::sinks
