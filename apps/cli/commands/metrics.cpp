#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <thread>

#include "apps/analysis/metrics/session_metrics.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/flags/quantities.hpp"
#include "apps/lib/http/http.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::cli {
namespace {

Result<> feed_metrics(Invocation& call, request::Follow follow,
                      analysis::metrics::SessionMetrics& metrics) {
  using namespace std::chrono_literals;
  for (auto next_status = std::chrono::steady_clock::now();;) {
    const auto now = std::chrono::steady_clock::now();
    Result<Followed> followed = call.ask(follow);
    if (!followed && followed.error().code == ErrorCode::timed_out) {
      call.console.warn("the metrics lost their place after a long pause, and skip to the present");
      metrics.note_interruption();
      followed = call.ask(request::Follow{follow.session});
    }
    RINGTAIL_TRY(followed);
    if (followed->ended) {
      return {};
    }
    follow.follower = followed->follower;
    RINGTAIL_TRY(metrics.take(std::move(*followed)));
    if (now >= next_status) {
      next_status = now + 1s;
      // If the session has just gone, the next answer above says so.
      if (const Result<SessionStatus> status = call.ask(request::GetStatus{follow.session})) {
        metrics.take(*status);
      }
    }
    std::this_thread::sleep_until(now + 40ms);
  }
}

Result<> run_metrics(Invocation& call) {
  analysis::metrics::Options options{.patterns = call.flags.list("--event")};
  std::uint64_t port = 9464;
  RINGTAIL_TRY(call.flags.read("--port", port, [](const std::string& text) {
    return parse_whole_number(text, UINT16_MAX);
  }));
  RINGTAIL_TRY(call.flags.read("--max-names", options.most_names, parse_count));
  RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
  RINGTAIL_LET(status, call.ask(request::GetStatus{session}));
  options.session = session;

  analysis::metrics::SessionMetrics metrics(
      options, [&](const std::string& message) { call.console.warn(message); });
  metrics.take(status);
  RINGTAIL_LET(module, http::load_module());
  RINGTAIL_LET(server, module->serve(static_cast<std::uint16_t>(port),
                                     {"/metrics", "text/plain; version=0.0.4; charset=utf-8",
                                      [&] { return metrics.text(); }}));
  RINGTAIL_LET(first, call.ask(request::Follow{session}));
  const request::Follow follow{session, first.follower};
  RINGTAIL_TRY(metrics.take(std::move(first)));

  // From this line on, every event counts.
  const std::string url = fmt::format("http://127.0.0.1:{}/metrics", server->port());
  call.console.say(fmt::format("Serving the metrics of session {} at {}", session, url));
  if (call.console.wants_json()) {
    std::puts(json_text({{"session", session}, {"url", url}}).c_str());
  }
  std::fflush(stdout);
  return feed_metrics(call, follow, metrics);
}

}  // namespace

Command metrics_command() {
  return {{.name = "metrics",
           .summary = "Serve a running session's rates, durations and loss to Prometheus",
           .operands = "[SESSION]",
           .most_operands = 1,
           .flags = {{"-p,--port", "PORT",
                      "Where to listen on 127.0.0.1 (default: 9464). 0 takes any that is free"},
                     {"-e,--event", "PATTERN",
                      "Only events and spans with such a name, in which * matches any text "
                      "(default: all). May be repeated",
                      Occurs::repeatedly},
                     {"--max-names", "N",
                      "The most sets of labels in each metric (default: 1000). Further events and "
                      "spans are summed under overflow=\"true\""}},
           .details =
               "It ends with the session, and takes nothing from its trace, so a flight recorder "
               "that writes nothing will do. Every user of this machine can read the metrics.",
           .examples = {"metrics", "metrics web --port 9500 -e 'web:*'"}},
          run_metrics};
}

}  // namespace ringtail::cli
