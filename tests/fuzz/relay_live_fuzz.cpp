#include <endian.h>

#include <stdexcept>

#include "apps/relay/intake.hpp"
#include "apps/relay/viewer.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/relay_streams.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail {
namespace {

constexpr std::size_t kLiveCommandSize = 36;
constexpr std::size_t kLiveSubjectOffset = 16;

/// A session that has been sent once, and whose packets are then shown to each new viewer.
struct FuzzedRelay {
  FuzzedRelay() {
    std::string answers;
    intake.input().add(test::sample_greeting() + test::sample_stream());
    if (const Result<> taken = intake.work(answers); !taken) {
      throw std::logic_error(taken.error().message);
    }
  }

  void replay() const {
    relay::LiveFeed& feed = *intake.claim()->session->feed;
    stream::FrameDecoder frames;
    frames.allow_bodies();
    frames.add(sample);
    while (const auto frame = frames.next().value()) {
      const auto* packet = std::get_if<stream::Packet>(&frame->message);
      packet != nullptr ? feed.add(*packet, frame->body, {packet->sequence}) : feed.follow(*frame);
    }
  }

  const std::string sample = test::sample_stream();
  test::TempDirectory directory;
  relay::Sessions sessions{directory.path(), relay::Grouping::by_host};
  relay::Intake intake{sessions};
};

void fuzz_relay_live(std::string_view input) {
  static FuzzedRelay relay;
  relay::Viewer viewer(relay.sessions);
  // Ids differ from run to run, so in the input 0 is the session and the next few are the newest.
  const std::uint64_t newest = relay::new_live_id();
  for (std::size_t at = 0; at < input.size(); at += kLiveCommandSize) {
    std::string command(input.substr(at, kLiveCommandSize));
    if (command.size() == kLiveCommandSize && command[kLiveSubjectOffset] == '#') {
      const auto step = static_cast<unsigned char>(command[kLiveSubjectOffset + 1]);
      const std::uint64_t id =
          htobe64(step == 0 ? relay.intake.claim()->session->feed->id : newest + step);
      command.replace(kLiveSubjectOffset, sizeof id, reinterpret_cast<const char*>(&id), sizeof id);
    }
    viewer.receive(command);
    Result<std::string> answer = viewer.answer();
    while (answer && !answer->empty()) {
      answer = viewer.answer();
    }
    if (!answer) {
      return;
    }
    if (at == 3 * kLiveCommandSize) {
      relay.replay();
    }
  }
}

std::vector<std::string> relay_live_seeds() {
  const auto command = [](char code, char subject = 0) {
    std::string bytes(kLiveCommandSize, '\0');
    bytes[7] = kLiveCommandSize - kLiveSubjectOffset;
    bytes[11] = code;
    bytes[kLiveSubjectOffset] = '#';
    bytes[kLiveSubjectOffset + 1] = subject;
    bytes.back() = 2;
    return bytes;
  };
  std::string visit = command(1) + command(8) + command(2) + command(3) + command(7);
  for (int round = 0; round < 4; ++round) {
    for (char subject = 2; subject <= 5; ++subject) {
      visit += command(6, subject) + command(4, subject) + command(5, subject);
    }
  }
  return {visit + command(7) + command(9)};
}

RINGTAIL_FUZZ(RelayLive, fuzz_relay_live, relay_live_seeds(), 1'500)

}  // namespace
}  // namespace ringtail
