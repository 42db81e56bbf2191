#include "actors/session_loader.hpp"

#include <algorithm>
#include <memory>

#include "protocol/session/saved/replay.hpp"

namespace ringtail::actors {
namespace {

class Loading : public std::enable_shared_from_this<Loading> {
 public:
  Loading(saved::Replay replay, Serve serve, Answer<Reply> answer)
      : replay_(std::move(replay)), serve_(std::move(serve)), answer_(std::move(answer)) {}

  void create(int attempt = 0) {
    constexpr int kMostAttempts = 100;
    request::CreateSession wanted{replay_.settings};
    const std::string saved_output = wanted.settings.output;
    if (attempt > 0) {
      wanted.settings.output = saved::spare_output(wanted.settings, now_, attempt);
    }
    serve_(wanted, [self = shared_from_this(), attempt, saved_output,
                    output = wanted.settings.output](const Result<Reply>& created) {
      if (!created) {
        const bool is_taken = created.error().code == ErrorCode::already_exists && !output.empty();
        return is_taken && attempt < kMostAttempts ? self->create(attempt + 1)
                                                   : self->answer_(created);
      }
      if (attempt > 0) {
        self->warnings_.push_back(quote(saved_output) + " holds another trace, so session " +
                                  quote(self->name()) + " writes to " + quote(output));
      }
      self->edit(0);
    });
  }

  void warn(std::string line) { warnings_.push_back(std::move(line)); }

 private:
  const std::string& name() const { return replay_.settings.name; }

  void edit(std::size_t index) {
    const bool is_last = index == replay_.edits.size();
    serve_(is_last ? request::GetStatus{name()}
                   : std::visit([](auto e) { return Request(e); }, replay_.edits[index]),
           [self = shared_from_this(), index, is_last](Result<Reply> reply) {
             if (!reply) {
               return self->undo(reply.error());
             }
             if (is_last) {
               self->pass_warnings_to(std::get<SessionStatus>(*reply).warnings);
               return self->answer_(std::move(reply));
             }
             if (const auto* done = std::get_if<Done>(&*reply)) {
               std::ranges::copy(done->warnings, std::back_inserter(self->warnings_));
             }
             self->edit(index + 1);
           });
  }

  void pass_warnings_to(std::vector<std::string>& lines) const {
    constexpr std::size_t kMostWarnings = 100;
    for (const std::string& line : warnings_) {
      if (lines.size() < kMostWarnings && std::ranges::count(lines, line) == 0) {
        lines.push_back(line);
      }
    }
  }

  void undo(const Error& cause) {
    serve_(request::DestroySession{name()},
           [answer = answer_, cause](const Result<Reply>&) { answer(fail(cause)); });
  }

  saved::Replay replay_;
  Serve serve_;
  Answer<Reply> answer_;
  std::time_t now_ = std::time(nullptr);
  std::vector<std::string> warnings_;
};

}  // namespace

void load_session(const request::LoadSession& untrusted, const Home& home, const Serve& serve,
                  const Answer<Reply>& answer) {
  saved::Replay replay = saved::replay_of(untrusted.config);
  if (const Result<SessionConfig> valid = saved::rehearse(replay, home, std::time(nullptr));
      !valid) {
    return answer(fail(valid.error()));
  }
  if (!untrusted.replace) {
    return std::make_shared<Loading>(std::move(replay), serve, answer)->create();
  }
  const std::string& name = untrusted.config.settings.name;
  serve(request::GetStatus{name}, [=](const Result<Reply>& found) {
    if (!found) {
      return std::make_shared<Loading>(replay, serve, answer)->create();
    }
    const Answer<Reply> or_put_back = [=](const Result<Reply>& loaded) {
      if (loaded) {
        return answer(loaded);
      }
      saved::Replay earlier = saved::replay_of(std::get<SessionStatus>(*found).config);
      std::make_shared<Loading>(std::move(earlier), serve, [=](const Result<Reply>&) {
        answer(loaded);
      })->create();
    };
    serve(request::DestroySession{name}, [=](const Result<Reply>& replaced) {
      const auto loading = std::make_shared<Loading>(replay, serve, or_put_back);
      if (const auto* last = replaced ? std::get_if<SessionStatus>(&*replaced) : nullptr) {
        for (const std::string& warning : last->warnings) {
          loading->warn("the session that it replaces: " + warning);
        }
      }
      loading->create();
    });
  });
}

}  // namespace ringtail::actors
