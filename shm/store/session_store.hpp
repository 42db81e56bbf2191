#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/ctf/descriptions.hpp"
#include "protocol/os/credentials.hpp"
#include "protocol/os/home.hpp"
#include "protocol/os/unique_fd.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::store {

/// The part of a session that changes by command. Stored, so only append.
struct SessionRecord {
  /// Random; names the session's state directory.
  std::uint64_t id = 0;
  SessionConfig config;
  ClockDescription clock;
  std::int32_t creator_pid = 0;
  std::uint32_t snapshots_taken = 0;
  /// Counts starts and requests for a state dump.
  std::uint64_t state_dumps = 0;
  /// Whatever is done for the session outside the daemon's home is done with these rights.
  Credentials owner;
  /// The chunk that is being written, and when it began in seconds since the epoch; 0 until the
  /// session first starts.
  std::uint64_t chunk = 0;
  std::int64_t chunk_began = 0;
  RINGTAIL_WIRE(id, config, clock, creator_pid, snapshots_taken, state_dumps, owner, chunk,
                chunk_began)
};

/// Beside the record of a session that streams to a destination; see sinks/relay/send_log.hpp.
inline constexpr const char* kSendLogFile = "/ledger";

struct StoredSession {
  SessionRecord record;
  std::string journal;
};

/// Where a session's SessionStore keeps its files.
std::vector<std::string> directories_of(const Home& home, const SessionRecord& record);

bool holds_session(const std::string& directory);

/// Reads the files that a SessionStore keeps in `directory`.
Result<StoredSession> load_session(const std::string& directory);

/// Makes the caller the only consumer of the rings in `shm_path`, for as long as it keeps the
/// descriptor.
Result<UniqueFd> lock_rings(const std::string& shm_path);

/// Keeps a session's record and its catalog's journal in files, for a daemon that follows a killed
/// one and for `ringtail recover`. It blocks, so only one worker thread uses it.
class SessionStore {
 public:
  /// The same files go in each of `directories`. The first is the daemon's own; the others are
  /// written with the rights of `owner`. Their journals, which a killed daemon can leave unequal or
  /// cut short, are replaced with `journal` at the first write.
  explicit SessionStore(std::vector<std::string> directories,
                        Credentials owner = Credentials::current(), std::string journal = {})
      : directories_(std::move(directories)),
        owner_(std::move(owner)),
        pending_facts_(std::move(journal)) {}

  /// What cannot be written now is kept, and tried again at the next call of any of these.
  Result<> save(const SessionRecord& record);
  Result<> append(std::string_view facts);
  /// In one step, so that a crash leaves the old journal or the new one.
  Result<> replace_journal(std::string journal);

  /// Also removes each directory, if that leaves it empty.
  void remove() const;

 private:
  Result<ActingAs> rights_for(const std::string& directory) const;
  Result<> write_pending();

  std::vector<std::string> directories_;
  /// What `pending_facts_` follow.
  std::uint64_t journal_size_ = 0;
  Credentials owner_;
  std::string pending_record_;
  std::string pending_facts_;
};

}  // namespace ringtail::store
