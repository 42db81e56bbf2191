#include "apps/cli/record/call_stacks.hpp"

#include <algorithm>

#include "apps/analysis/model/stacks.hpp"
#include "apps/analysis/names/store_names.hpp"
#include "protocol/ctf/context.hpp"

namespace ringtail::cli {

FlagTable call_stack_flags() {
  return {{"--stacks", "PATTERN,...",
           "Record the call stack with these events of programs; -t callstack-user does with all",
           Occurs::repeatedly},
          {"--no-stacks", "", "Leave out the call stacks that --malloc and --locks take"}};
}

Result<Words> read_stack_patterns(const Flags& flags) {
  const bool by_default = !flags.has("--no-stacks");
  if (!by_default && !flags.has("--malloc") && !flags.has("--locks")) {
    return fail(ErrorCode::usage, "--no-stacks needs --malloc or --locks");
  }
  Words patterns = flags.list("--stacks");
  if (by_default && flags.has("--malloc")) {
    patterns.insert(patterns.end(), {"lttng_ust_libc:*alloc", "lttng_ust_libc:*memalign"});
  }
  // A stack that is taken at the request does not lengthen the hold.
  if (by_default && flags.has("--locks")) {
    patterns.insert(patterns.end(),
                    {"lttng_ust_pthread:*_lock_req", "lttng_ust_pthread:*_trylock"});
  }
  if (std::ranges::count(flags.list("--context"), kStackContext) != 0) {
    return Words{};
  }
  std::ranges::sort(patterns);
  patterns.erase(std::ranges::unique(patterns).begin(), patterns.end());
  return std::ranges::count(patterns, "*") != 0 ? Words{"*"} : patterns;
}

void store_names_if_quick(Console& console, const std::string& directory,
                          const analysis::OtherPlaces& other_places) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  constexpr std::chrono::seconds kMostTime{5};
  // What is wrong with a trace is for the commands that read it to say.
  const auto source = analysis::Source::open({.paths = {directory}, .other_places = other_places},
                                             [](const std::string&) {});
  if (!source || std::ranges::none_of((*source)->traces->event_classes(), [](const auto* type) {
        return analysis::stack_field(*type) != nullptr;
      })) {
    return;
  }
  const auto stored = (*source)->traces->bytes() <= kMostBytes
                          ? analysis::store_names(**source, kMostTime)
                          : fail(ErrorCode::limit_exceeded, "the trace is large");
  if (!stored && stored.error().code != ErrorCode::not_found) {
    console.warn("the names of functions are not stored with the trace: " + stored.error().message +
                 ". To read it without the binaries, first run `ringtail store-names " +
                 quoted_for_shell(directory) + "`");
  }
}

}  // namespace ringtail::cli
