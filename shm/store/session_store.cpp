#include "shm/store/session_store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <fmt/format.h>
#include "protocol/os/file.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail::store {
namespace {

constexpr std::string_view kRecordMagic = "ringtail session 1\n";
constexpr const char* kRecordFile = "/session";
constexpr const char* kJournalFile = "/journal";

}  // namespace

std::vector<std::string> directories_of(const Home& home, const SessionRecord& record) {
  std::vector directories{fmt::format("{}/{:016x}", home.state_directory(), record.id)};
  if (!record.config.settings.shm_path.empty()) {
    directories.push_back(record.config.settings.shm_path);
  }
  return directories;
}

bool holds_session(const std::string& directory) {
  struct stat facts{};
  return ::stat((directory + kRecordFile).c_str(), &facts) == 0 && S_ISREG(facts.st_mode);
}

Result<StoredSession> load_session(const std::string& directory) {
  RINGTAIL_LET(bytes, read_file(directory + kRecordFile));
  Result<SessionRecord> record = fail(ErrorCode::malformed, "");
  if (bytes.starts_with(kRecordMagic)) {
    record = wire::decode<SessionRecord>(std::string_view(bytes).substr(kRecordMagic.size()));
  }
  if (!record) {
    return fail(ErrorCode::malformed,
                quote(directory + kRecordFile) + " is damaged, or from a newer release");
  }
  Result<std::string> journal = read_file(directory + kJournalFile);
  if (!journal && journal.error().code != ErrorCode::not_found) {
    return fail(journal.error());
  }
  return StoredSession{std::move(*record), journal.value_or("")};
}

Result<UniqueFd> lock_rings(const std::string& shm_path) {
  RINGTAIL_LET(fd, open_file(shm_path, O_RDONLY | O_DIRECTORY));
  if (::flock(fd.get(), LOCK_EX | LOCK_NB) != 0) {
    return fail(ErrorCode::already_exists,
                "a running daemon is still reading the rings in " + quote(shm_path));
  }
  return std::move(fd);
}

Result<> SessionStore::save(const SessionRecord& record) {
  pending_record_ = std::string(kRecordMagic) + wire::encode(record);
  return write_pending();
}

Result<> SessionStore::append(std::string_view facts) {
  pending_facts_ += facts;
  return write_pending();
}

Result<> SessionStore::replace_journal(std::string journal) {
  journal_size_ = 0;
  pending_facts_ = std::move(journal);
  return write_pending();
}

Result<ActingAs> SessionStore::rights_for(const std::string& directory) const {
  return ActingAs::user(&directory == &directories_.front() ? Credentials::current() : owner_);
}

Result<> SessionStore::write_pending() {
  for (const std::string& directory : directories_) {
    RINGTAIL_LET(rights, rights_for(directory));
    // The record first: facts refer to its channels.
    if (!pending_record_.empty()) {
      RINGTAIL_TRY(make_directories(directory, 0700));
      RINGTAIL_TRY(replace_file(directory + kRecordFile, pending_record_, 0600));
    }
    if (!pending_facts_.empty() && journal_size_ == 0) {
      RINGTAIL_TRY(replace_file(directory + kJournalFile, pending_facts_, 0600));
    } else if (!pending_facts_.empty()) {
      RINGTAIL_LET(fd, open_file(directory + kJournalFile, O_WRONLY | O_NOFOLLOW));
      if (!write_at(fd.get(), pending_facts_, journal_size_)) {
        return fail_errno("cannot write " + quote(directory + kJournalFile));
      }
    }
  }
  journal_size_ += pending_facts_.size();
  pending_record_.clear();
  std::string().swap(pending_facts_);
  return {};
}

void SessionStore::remove() const {
  for (const std::string& directory : directories_) {
    if (const Result<ActingAs> rights = rights_for(directory)) {
      // The last two are the drafts of `replace_file`, which a killed daemon may have left.
      for (const char* file :
           {kRecordFile, kJournalFile, kSendLogFile, "/.session.new", "/.journal.new"}) {
        ::unlink((directory + file).c_str());
      }
      ::rmdir(directory.c_str());
    }
  }
}

}  // namespace ringtail::store
