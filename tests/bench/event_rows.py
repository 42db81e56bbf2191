"""What one event costs the program."""

import functools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import Tracer, count_events, stream_bytes

COSTS = Table("Work", "Ringtail", "LTTng", "Ratio")

# The first rounds take the rings once around, so that neither tracer is timed on page faults.
WARM_ROUNDS = 11
TIMED_ROUNDS = 9
EVENTS_PER_ROUND = 100_000
EVENTS = (WARM_ROUNDS + TIMED_ROUNDS) * EVENTS_PER_ROUND


@dataclass
class Work:
    title: str
    kind: str = "integers"
    rule: Sequence[str] = ("bench:*,lttng_ust_tracef:*",)
    contexts: Sequence[str] = ()
    recorded: int = EVENTS
    uses_provider: bool = False
    environment: dict[str, str] = field(default_factory=dict)


WORK = {
    "integers": Work("event with two integers"),
    "string": Work("integer and 32-byte string", kind="text"),
    "contexts": Work("with vpid, vtid and procname", contexts=("vpid", "vtid", "procname")),
    "filtered": Work("rejected by a filter", rule=("bench:integers", "--filter", "id < 0"),
                     recorded=0),
    "marker": Work("marker, beside tracef", kind="marker"),
    "provider": Work("unchanged LTTng provider", uses_provider=True),
    "per-thread": Work("two integers, without rseq",
                       environment={"GLIBC_TUNABLES": "glibc.pthread.rseq=0"}),
    "disabled": Work("disabled", rule=("bench:text",), recorded=0),
}


def time_rounds(tracer: Tracer, program: Path, kind: str, **environment: str) -> float:
    rounds = tracer.run([program, kind, WARM_ROUNDS + TIMED_ROUNDS, EVENTS_PER_ROUND],
                        **environment)
    return statistics.median(float(line) for line in rounds.split()[WARM_ROUNDS:])


def record(tracer: Tracer, program: Path, work: Work) -> tuple[float, int]:
    """The nanoseconds for one event, and the size of the streams."""
    with tracer.session(work.rule, work.contexts) as trace:
        cost = time_rounds(tracer, program, work.kind, **work.environment)
    if (found := count_events(trace)) != work.recorded:
        raise RuntimeError(f"{tracer.cli[0]}, {work.title}: {found} events, not {work.recorded}")
    return cost, stream_bytes(trace)


def event_cost(work: Work, setting: Setting) -> None:
    program = setting.workload("compat" if work.uses_provider else "native")
    ours, theirs = in_turns(lambda: record(setting.ringtail, program, work)[0],
                            lambda: record(setting.lttng, setting.workload("lttng"), work)[0])
    COSTS.compare(work.title, "ns", ours, theirs)


for name, work in WORK.items():
    row(name)(functools.partial(event_cost, work))


@row("size")
def size_on_disk(setting: Setting) -> None:
    work = WORK["integers"]
    COSTS.compare("on disk, two integers", "bytes",
                  record(setting.ringtail, setting.workload("native"), work)[1] / EVENTS,
                  record(setting.lttng, setting.workload("lttng"), work)[1] / EVENTS)


@row("clock")
def clock_alone(setting: Setting) -> None:
    cost = time_rounds(setting.ringtail, setting.workload("native"), "clock")
    COSTS.add("reading the clock, for scale", figure(cost, "ns"))
