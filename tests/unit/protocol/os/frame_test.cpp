#include "protocol/os/frame.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>

namespace ringtail {
namespace {

class Frames : public testing::Test {
 protected:
  Frames() {
    std::array<int, 2> ends{};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data());
    near.reset(ends[0]);
    far.reset(ends[1]);
  }
  UniqueFd near;
  UniqueFd far;
  FrameWriter writer;
};

TEST_F(Frames, KeepDescriptorsWithTheirFrameWhenTheSocketFills) {
  const std::string large(3 << 20, 'x');
  writer.push(large);
  writer.push("small", {share(UniqueFd(::open("/dev/null", O_RDONLY)))});
  FrameReader reader(large.size());
  std::vector<Frame> frames;
  while (frames.size() < 2) {
    ASSERT_TRUE(writer.flush(near.get()));
    if (auto frame = reader.read(far.get()).value()) {
      frames.push_back(std::move(*frame));
    }
  }
  EXPECT_TRUE(frames[0].payload == large);
  EXPECT_TRUE(frames[0].descriptors.empty());
  EXPECT_EQ(frames[1].payload, "small");
  EXPECT_EQ(frames[1].descriptors.size(), 1U);
}

TEST_F(Frames, AreRefusedByTheirHeaderWhenOversized) {
  ASSERT_EQ(::write(near.get(), "\xff\xff\xff\xff\x01\0\0\0", 8), 8);
  EXPECT_EQ(FrameReader(1024).read(far.get()).error().code, ErrorCode::limit_exceeded);
}

TEST_F(Frames, ReportAClosedPeer) {
  near.reset();
  EXPECT_EQ(FrameReader(1024).read(far.get()).error().code, ErrorCode::not_found);
}

}  // namespace
}  // namespace ringtail
