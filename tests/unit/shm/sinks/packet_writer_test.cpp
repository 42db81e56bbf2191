#include "shm/sinks/files/packet_writer.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <cstring>

#include "protocol/os/file.hpp"
#include "shm/sinks/files/packet_index.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::sinks {
namespace {

TEST(PacketWriter, PadsSoThatNoHeaderCrossesAPage) {
  constexpr std::uint64_t kHeader = sizeof(PacketHeader);
  for (std::uint64_t bytes = 0; bytes < 9000; ++bytes) {
    const std::uint64_t size = padded_packet_size(100, bytes);
    const std::uint64_t in_page = (100 + size) % 4096;
    ASSERT_TRUE(in_page == 0 || (in_page >= kHeader && in_page <= 4096 - kHeader)) << bytes;
    ASSERT_TRUE(size >= kHeader + bytes && size < 2 * kHeader + bytes) << bytes;
  }
}

TEST(PacketWriter, WritesWholePacketsOfAnySizeByEitherMethod) {
  const test::TempDirectory directory;
  const UniqueFd fd = open_file(directory / "stream", O_WRONLY | O_CREAT).value();
  std::uint64_t offset = 0;
  PacketHeader header;
  for (const std::size_t size : {0, 10, 3900, 4096, 5000, 70'000, 5 << 20}) {
    for (const OutputMethod method : {OutputMethod::mmap, OutputMethod::splice}) {
      const PacketHeader previous = header;
      const std::string records(size, static_cast<char>('a' + ++header.sequence));
      ASSERT_TRUE(append_packet(fd.get(), offset, previous, header, records, method));
      const std::string file = read_file(directory / "stream").value();
      ASSERT_EQ(file.size(), offset + header.packet_bits / 8);
      EXPECT_EQ(std::memcmp(file.data() + offset, &header, sizeof header), 0);
      EXPECT_TRUE(file.substr(offset + sizeof header, size) == records);
      offset = file.size();
    }
  }
  EXPECT_EQ(mend_stream_file(directory.path(), "stream").value().count, 14U);
}

}  // namespace
}  // namespace ringtail::sinks
