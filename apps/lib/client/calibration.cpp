#include "apps/lib/client/calibration.hpp"

#include <locale>
#include <sstream>

#include "apps/lib/client/daemon_start.hpp"
#include "apps/lib/client/installation.hpp"
#include "apps/lib/client/subprocess.hpp"

namespace ringtail {
namespace {

constexpr const char* kCalibrationSession = "calibrate";

template <class R>
Result<typename R::Reply> ask_on(DaemonConnection& daemon, const R& request) {
  RINGTAIL_LET(reply, daemon.call(request));
  return reply_to<R>(std::move(reply));
}

Result<Calibration> measure(DaemonConnection& daemon, const std::string& program,
                            const std::string& home) {
  const std::string session = kCalibrationSession;
  RINGTAIL_TRY(ask_on(daemon, request::CreateSession{{.name = session,
                                                      .mode = SessionMode::snapshot,
                                                      .no_output = true,
                                                      .ends_with_creator = true}}));
  // Small enough for the first round to have touched every page.
  const ChannelSettings settings{.subbuffer_size = 128 << 10, .subbuffer_count = 4};
  RINGTAIL_TRY(
      ask_on(daemon, request::EnableChannels{
                         .session = session, .channels = {kDefaultChannel}, .settings = settings}));
  RINGTAIL_TRY(ask_on(daemon, request::EnableRules{.session = session,
                                                   .channel = kDefaultChannel,
                                                   .rules = {{.pattern = "calibrate:enabled"}}}));
  RINGTAIL_TRY(ask_on(daemon, request::Start{session}));
  RINGTAIL_LET(line,
               run_detached({program}, {"RINGTAIL_HOME=" + home, "RINGTAIL_REGISTER_TIMEOUT=30000"},
                            std::chrono::seconds(120)));
  Calibration result;
  std::istringstream words(line);
  words.imbue(std::locale::classic());
  if (!(words >> result.events >> result.enabled_ns >> result.disabled_ns >> result.clock_ns >>
        result.clock)) {
    return fail(ErrorCode::malformed, "the calibration program failed: " + quote(line));
  }
  RINGTAIL_LET(status, ask_on(daemon, request::Stop{session}));
  const Counts counts = status.channels.empty() ? Counts{} : status.channels.front().counts;
  if (const std::uint64_t found = counts.recorded + counts.buffered + counts.lost.overwritten;
      found != result.events) {
    return fail(ErrorCode::system, "the calibration is void: the rings took " +
                                       std::to_string(found) + " of " +
                                       std::to_string(result.events) + " events");
  }
  return result;
}

}  // namespace

Result<Calibration> calibrate(const std::string& daemon_path) {
  RINGTAIL_LET(program, installed_library_file("ringtail/ringtail-calibrate"));
  RINGTAIL_LET(home, TemporaryHome::make("calibrate"));
  RINGTAIL_LET(daemon, start_daemon(daemon_path, on_demand_flags(), home->path()));
  return measure(daemon, program, home->path());
}

}  // namespace ringtail
