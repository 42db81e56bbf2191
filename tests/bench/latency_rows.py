"""What single events cost, and events in many threads."""

import functools

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from workloads import Work, side_by_side, warmed

SINGLE = Table("One event", "p50", "p99", "p99.9", "Maximum")
COSTS = Table("Two integers", "Ringtail", "LTTng", "Ratio")
# More than the second-level cache and the TLB reach.
EVICTED_MIB = 64


@row("latency")
def percentiles(setting: Setting) -> None:
    events = 500_000
    with side_by_side(setting, Work("latency")) as sessions, warmed(sessions) as (ours, theirs):
        lines = {"Ringtail": ours.ask("each", events), "LTTng": theirs.ask("each", events),
                 "No event, for the clock's share": ours.ask("each", events, kind="nothing")}
    for title, costs in lines.items():
        SINGLE.add(title, *(figure(cost, "ns") for cost in costs))


@row("cold")
def cold_caches(setting: Setting) -> None:
    with side_by_side(setting, Work("cold")) as sessions, warmed(sessions) as (ours, theirs):
        cost, peer_cost, clock = in_turns(
            lambda: ours.ask("each", 21, EVICTED_MIB)[0],
            lambda: theirs.ask("each", 21, EVICTED_MIB)[0],
            lambda: ours.ask("each", 21, EVICTED_MIB, kind="nothing")[0])
    COSTS.compare("With cold caches", "ns", cost - clock, peer_cost - clock)


@row("threads")
def many_threads(setting: Setting) -> None:
    events = 256_000
    lines = {}
    with side_by_side(setting, Work("threads")) as sessions, warmed(sessions) as workloads:
        def cost(side: int, threads: int) -> float:
            return workloads[side].ask("threads", events, threads)[0]

        # The first turns take the other CPUs' rings around.
        for threads, turns in ((64, 10), (1, 3), (2, 3), (64, 3)):
            lines[threads] = in_turns(functools.partial(cost, 0, threads),
                                      functools.partial(cost, 1, threads), turns=turns)
    for threads, (ours, theirs) in sorted(lines.items()):
        COSTS.compare(f"In {threads} thread{'s' * (threads > 1)}, CPU time", "ns", ours, theirs)
