#include "actors/service/session_loader.hpp"

#include <algorithm>

#include "protocol/session/saved/replay.hpp"

namespace ringtail::actors {
namespace {

/// Makes one session for one user.
class SessionBuilder {
 public:
  SessionBuilder(Sessions& sessions, Peer peer, request::CreateSession create)
      : sessions_(sessions), peer_(std::move(peer)), create_(std::move(create)) {}

  Result<SessionEntry> find() const {
    return sessions_.table().find_own(peer_.uid, create_.settings.name);
  }

  Task<Reply> command(Request request) {
    RINGTAIL_LET(session, find());
    return sessions_.command(session, {peer_, std::move(request)});
  }

  Task<SessionStatus> status() {
    RINGTAIL_CO_LET(reply, command(request::GetStatus{}));
    co_return reply_to<request::GetStatus>(std::move(reply));
  }

  Task<SessionStatus> destroy() {
    RINGTAIL_LET(session, find());
    return sessions_.destroy(session);
  }

  /// `warnings` go into the status, with those of each step.
  Task<SessionStatus> build(saved::Replay replay, std::vector<std::string> warnings) {
    create_.settings = std::move(replay.settings);
    warnings_ = std::move(warnings);
    RINGTAIL_CO_TRY(create());
    const Result<SessionStatus> built = RINGTAIL_AWAIT(apply(std::move(replay.edits)));
    if (!built) {
      RINGTAIL_AWAIT(destroy());
    }
    co_return built;
  }

 private:
  /// Beside the saved output, if that holds another trace.
  Task<> create() {
    constexpr int kMostAttempts = 100;
    const std::time_t now = std::time(nullptr);
    request::CreateSession wanted = create_;
    for (int attempt = 1;; ++attempt) {
      const Result<SessionStatus> created = RINGTAIL_AWAIT(sessions_.create(peer_, wanted));
      if (created) {
        break;
      }
      if (created.error().code != ErrorCode::already_exists || wanted.settings.output.empty() ||
          attempt > kMostAttempts) {
        co_return fail(created.error());
      }
      wanted.settings.output = saved::spare_output(create_.settings, now, attempt);
    }
    if (wanted.settings.output != create_.settings.output) {
      warnings_.push_back(quote(create_.settings.output) + " holds another trace, so session " +
                          quote(wanted.settings.name) + " writes to " +
                          quote(wanted.settings.output));
    }
    co_return {};
  }

  Task<SessionStatus> apply(std::vector<Edit> edits) {
    constexpr std::size_t kMostWarnings = 100;
    for (const Edit& edit : edits) {
      RINGTAIL_CO_LET(reply, command(as_request(edit)));
      if (const auto* done = std::get_if<Done>(&reply)) {
        std::ranges::copy(done->warnings, std::back_inserter(warnings_));
      }
    }
    RINGTAIL_CO_LET(last, status());
    for (const std::string& line : warnings_) {
      if (last.warnings.size() < kMostWarnings && std::ranges::count(last.warnings, line) == 0) {
        last.warnings.push_back(line);
      }
    }
    co_return std::move(last);
  }

  static Request as_request(const Edit& edit) {
    return std::visit([](const auto& known) { return Request(known); }, edit);
  }

  Sessions& sessions_;
  Peer peer_;
  request::CreateSession create_;
  std::vector<std::string> warnings_;
};

}  // namespace

Task<SessionStatus> load_session(Sessions* sessions, Home home, Peer peer,
                                 request::LoadSession untrusted) {
  saved::Replay replay = saved::replay_of(untrusted.config);
  RINGTAIL_CO_TRY(saved::rehearse(replay, home, std::time(nullptr)));
  const request::CreateSession create{replay.settings, untrusted.trace_directory, untrusted.umask};
  SessionBuilder builder(*sessions, std::move(peer), create);

  Result<SessionStatus> earlier = fail(ErrorCode::session_not_found, "");
  std::vector<std::string> warnings;
  if (untrusted.replace) {
    earlier = RINGTAIL_AWAIT(builder.status());
  }
  if (earlier) {
    const Result<SessionStatus> last = RINGTAIL_AWAIT(builder.destroy());
    for (const std::string& warning : last.value_or({}).warnings) {
      warnings.push_back("the session that it replaces: " + warning);
    }
  }
  const Result<SessionStatus> loaded =
      RINGTAIL_AWAIT(builder.build(std::move(replay), std::move(warnings)));
  if (!loaded && earlier) {
    RINGTAIL_AWAIT(builder.build(saved::replay_of(earlier->config), {}));
  }
  co_return loaded;
}

}  // namespace ringtail::actors
