#include "shm/sinks/relay/destinations.hpp"

#include <fcntl.h>

#include <array>
#include <climits>

#include "protocol/os/credentials.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/system.hpp"
#include "protocol/os/umask.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/edits.hpp"
#include "shm/sinks/relay/relay_sink.hpp"

namespace ringtail::sinks {
namespace {

stream::Hello hello_of(const store::SessionRecord& record, const Destination& destination) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), HOST_NAME_MAX);
  const bool is_usable = check_file_name(host.data(), "host name", HOST_NAME_MAX).has_value();
  return {.id = record.id,
          .host = is_usable ? host.data() : "unnamed",
          .session = record.config.settings.name,
          .created = date_time_stamp(record.config.created),
          .path = parse_relay_url(destination.url).value_or(RelayUrl{}).path,
          .live_timer_us = record.config.settings.live_timer_us,
          .clock = record.clock,
          .umask = thread_umask()};
}

struct LedgerFile {
  SharedFd fd;
  bool is_new = false;
};

/// It is the daemon's own file, whoever the thread acts for.
Result<LedgerFile> open_ledger(const std::string& directory) {
  RINGTAIL_LET(rights, ActingAs::user(::getuid() == 0 ? Credentials{} : Credentials::current()));
  const std::string path = directory + store::kSendLogFile;
  const bool is_new = ::access(path.c_str(), F_OK) != 0;
  RINGTAIL_TRY(make_directories(directory, 0700));
  RINGTAIL_LET(fd, open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600));
  return LedgerFile{share(std::move(fd)), is_new};
}

/// Each snapshot is a session of its own to the receiver.
Result<std::unique_ptr<RelaySink>> open_for_snapshot(const store::SessionRecord& record,
                                                     const Destination& destination,
                                                     const std::string& name) {
  stream::Hello hello = hello_of(record, destination);
  hello.id = random_id();
  hello.snapshot = name;
  RINGTAIL_LET(sender, Sender::start(destination, std::move(hello), SendLog(nullptr)));
  RINGTAIL_TRY(sender->reach());
  // The whole of it is in memory already, and must not be thinned out.
  auto output =
      std::make_unique<RelaySink>(std::move(sender), RelaySink::Options{.backlog = SIZE_MAX / 2});
  output->set_active(true);
  return output;
}

}  // namespace

Result<ActiveSink> open_destination(const store::SessionRecord& record,
                                    const std::string& state_directory, Reach reach,
                                    std::function<void(const std::string&)> on_chunk) {
  const SessionSettings& settings = record.config.settings;
  RINGTAIL_LET(file, open_ledger(state_directory));
  RINGTAIL_LET(sender, Sender::start(settings.destination, hello_of(record, settings.destination),
                                     SendLog(file.fd), std::move(on_chunk)));
  if (reach == Reach::now || file.is_new) {
    RINGTAIL_TRY(sender->reach());
  }
  // A daemon may have been killed between a rotation and storing the record.
  const std::uint64_t chunk = std::max(record.chunk, sender->chunk());
  return ActiveSink{
      .sink = std::make_unique<RelaySink>(
          std::move(sender),
          RelaySink::Options{.live_timer_us = settings.live_timer_us,
                             .makes_files = is<place::Relay>(place_of("", settings.destination))}),
      .chunk = chunk,
      // What the earlier daemon sent of the chunk is not known, but it must not pass for empty.
      .chunk_bytes = file.is_new || record.chunk_began == 0 ? 0U : 1U};
}

Result<> try_destination(const SessionConfig& config, const Destination& destination) {
  RINGTAIL_LET(output, open_for_snapshot({.config = config}, destination, "trial"));
  // A relay keeps no directory for a session that ends empty.
  if (is<place::Relay>(place_of("", destination))) {
    finish_and_wait(*output);
  }
  return {};
}

Result<SentSnapshot> send_snapshot(const store::SessionRecord& record,
                                   const drain::CaptureList& captures, const SnapshotOutput& target,
                                   const std::string& name) {
  RINGTAIL_LET(output, open_for_snapshot(record, target.destination, name));
  const Sender& sender = output->sender();
  ActiveSink into{std::move(output)};
  const Result<Counts> counts = drain::write_snapshot(captures, into, target.max_size);
  const Shortfall shortfall = finish_and_wait(*into.sink);
  RINGTAIL_TRY(counts);
  if (!shortfall.undelivered.empty()) {
    return fail(ErrorCode::system, "the snapshot is not whole: " + shortfall.warnings.front());
  }
  return SentSnapshot{sender.location(), *counts};
}

}  // namespace ringtail::sinks
