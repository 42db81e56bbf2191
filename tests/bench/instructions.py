"""Counts the instructions of one event, with its call site and the loop around it."""

import re
from pathlib import Path

from workloads import Recording


def by_stepping(session: Recording, count_steps: Path) -> float:
    """On the path that the program really takes."""
    events, repeats = 4, 5
    with session.running([count_steps]) as workload:
        workload.ask("bulk", 100)
        assert workload.process.stderr
        counts = []
        for _ in range(repeats):
            workload.ask("steps", events)
            workload.events += 2
            one, more = (int(workload.process.stderr.readline()) for _ in range(2))
            counts.append((more - one) / events)
    # The clock's own loop goes round again if a tick comes while it is being stepped.
    return min(counts)


def by_callgrind(session: Recording) -> float:
    """Valgrind has no rseq and no vDSO: Ringtail writes to a per-thread ring there, and the system
    calls that LTTng makes instead are not counted."""
    events = 100_000
    profile = session.tracer.home / "callgrind.out"
    with session.running(["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile}",
                          f"--toggle-collect={session.work.kind}"]) as workload:
        workload.ask("bulk", events)
    total = re.search(r"^(?:summary|totals): (\d+)", profile.read_text(), re.MULTILINE)
    assert total
    return int(total[1]) / events
