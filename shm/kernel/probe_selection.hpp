#pragma once

#include "shm/kernel/selection_draft.hpp"

namespace ringtail::kernel {

/// Adds what the rules for USDT probes and calls record, and the feeds of their sites.
void select_probe_sites(SelectionDraft& draft, const Tracefs& tracefs, Probes& probes,
                        const probes::ProbePlan& wanted);

}  // namespace ringtail::kernel
