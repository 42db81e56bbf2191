#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/status_json.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/flags/quantities.hpp"
#include "apps/lib/client/remembered.hpp"
#include "protocol/os/file.hpp"
#include "shm/store/recovery.hpp"

namespace ringtail::cli {
namespace {

/// One failure holds up nothing else: the first is the command's, and later ones are warnings.
void keep_first_failure(Console& console, Result<>& outcome, const Error& error) {
  if (outcome) {
    outcome = fail(error);
  } else {
    console.warn(error.message);
  }
}

void report_recovered(Console& console, const std::string& rings, const store::Recovered& session) {
  const Counts& counts = session.counts;
  console.say(fmt::format("Session {} recovered: {} recorded ({}), {}.", session.session,
                          counted(counts.recorded, "event"), describe_size(counts.bytes),
                          describe_loss(counts.lost)));
  console.say("The trace is in " + session.path);
  console.warn(session.warnings);
  console.document()["sessions"].push_back({{"name", session.session},
                                            {"shm_path", rings},
                                            {"trace", session.path},
                                            {"counts", json_of(counts)}});
}

Result<> recover_sessions(Console& console, const Words& sessions, const std::string& output) {
  const bool shares_output = !output.empty() && sessions.size() > 1;
  // The sessions may have several owners, so it is the caller's.
  Result<> outcome = shares_output ? make_directories(output) : Result<>();
  for (const std::string& rings : sessions) {
    const auto recovered = store::recover_rings(
        rings, shares_output ? output + rings.substr(rings.rfind('/')) : output);
    if (recovered) {
      report_recovered(console, rings, *recovered);
      std::ignore = remember(Remembered::last_trace, recovered->path);
    } else {
      const Error& error = recovered.error();
      keep_first_failure(console, outcome,
                         {error.code, "cannot recover " + quote(rings) + ": " + error.message});
    }
  }
  return outcome;
}

Result<> mend_trace_files(Console& console, const std::string& directory) {
  RINGTAIL_LET(files, store::mend_traces(directory));
  Result<> outcome;
  std::uint64_t sound = 0;
  for (const store::MendedFile& file : files) {
    if (file.failure) {
      keep_first_failure(console, outcome, *file.failure);
      continue;
    }
    ++sound;
    if (file.bytes_cut != 0) {
      console.say(fmt::format("Cut an unfinished packet of {} from {}",
                              counted(file.bytes_cut, "byte"), file.path));
    }
    console.document()["files"].push_back({{"path", file.path}, {"bytes_cut", file.bytes_cut}});
  }
  console.say(fmt::format("Checked and indexed {}.", counted(sound, "stream file")));
  return outcome;
}

Result<> run_recover(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "name the directory that --shm-path gave, or a trace");
  }
  RINGTAIL_LET(directory, absolute_output(*call.flags.operand()));
  std::string output;
  RINGTAIL_TRY(call.flags.read("--output", output, absolute_output));
  call.console.document() = {{"sessions", Json::array()}, {"files", Json::array()}};
  if (const Words sessions = store::find_rings(directory); !sessions.empty()) {
    return recover_sessions(call.console, sessions, output);
  }
  if (!output.empty()) {
    return fail(ErrorCode::not_found, quote(directory) +
                                          " holds no session's rings; a trace is mended in place, "
                                          "without --output");
  }
  return mend_trace_files(call.console, directory);
}

}  // namespace

Command recover_command() {
  return {
      {.name = "recover",
       .summary = "Get a trace back after a crash, from ring files or a torn trace",
       .operands = "SHM_DIR|TRACE_DIR",
       .most_operands = 1,
       .flags = {{"-o,--output", "DIR", "Write all that the rings hold as a new trace here"}},
       .details =
           "Needs no daemon. Given the directory of `create --shm-path`, it completes the trace "
           "of each session there, so that it has every event once. With --output, several "
           "sessions get a directory each. Given a trace, it cuts unfinished last packets and "
           "writes the indexes again. It changes nothing that a session is still writing. "
           "Root writes with the rights of the files' owner.",
       .examples = {"recover /dev/shm/rings", "recover /dev/shm/rings -o last-moments",
                    "recover /var/tmp/nightly"}},
      run_recover};
}

}  // namespace ringtail::cli
