#pragma once

// The kernel's share of `record` and `create`.

#include <optional>
#include <vector>

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

FlagTable kernel_recording_flags();

/// Those of them that `create` has too.
FlagTable cause_flags();

/// Empty if no flag but --why asks for the kernel. It also checks the `cause_flags`.
Result<std::vector<Rule>> read_kernel_rules(const Flags& flags);

/// Those of `contexts` that `domain` has, and those that no domain has, for the daemon to refuse.
/// In the kernel, `vpid` brings `pid` with it.
Words contexts_for(Domain domain, Words contexts);

/// Gives `session` a kernel channel for `ancestor` and all below it, with as much of `settings` as
/// applies to one. It gets `rules`, and for --why what the daemon may record of that.
Result<> add_kernel_channel(Invocation& call, const std::string& session, pid_t ancestor,
                            std::optional<ChannelSettings> settings, const Words& contexts,
                            const std::vector<Rule>& rules);

/// The rule of --sample, if that was given.
Result<std::vector<Rule>> read_sample_rules(const Flags& flags);

/// Gives a session that has just been created `sample_rules`, and what --why asks for.
Result<> add_causes(Invocation& call, const std::string& session,
                    const std::vector<Rule>& sample_rules);

}  // namespace ringtail::cli
