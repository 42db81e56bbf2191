"""What one event costs the program, in a long run of them."""

import functools

from instructions import by_callgrind, by_stepping
from registry import row
from report import Table, figure, in_turns, times
from setting import Setting
from workloads import EVENTS_AT_ONCE, Work, side_by_side, warmed

COSTS = Table("Event", "Ringtail", "LTTng", "Ratio", "Of a bare `rdtsc`", "Instructions",
              "Under callgrind")
ROUNDS = 15
SPAN = Work("Span with one field, beside two events", kind="span", events_each=2)

WORK = {
    "integers": Work("Two integers"),
    "unordered": Work("Two integers, with `--clock unordered`", clock="unordered"),
    "string": Work("Integer and 32-byte string", kind="text"),
    "contexts": Work("Two integers with vpid, vtid and procname",
                     contexts=("vpid", "vtid", "procname")),
    "filtered": Work("Rejected by a filter", rule=("bench:integers", "--filter", "id < 0"),
                     is_recorded=False),
    "span": SPAN,
    "request": Work("`RINGTAIL_BEGIN` and `RINGTAIL_END`", kind="request", events_each=2),
    "counter": Work("Counter", kind="counter"),
    "marker": Work("Marker, beside `tracef`", kind="marker"),
    "provider": Work("Unchanged LTTng provider", flavour="compat"),
    "per-thread": Work("Two integers without rseq, in a per-thread ring",
                       environment={"GLIBC_TUNABLES": "glibc.pthread.rseq=0"}),
    "disabled": Work("Disabled", rule=("bench:text",), is_recorded=False),
}


def event_cost(work: Work, setting: Setting) -> None:
    with side_by_side(setting, work) as sessions:
        with warmed(sessions) as (ours, theirs):
            cost, peer_cost, clock = in_turns(
                lambda: ours.ask("bulk", EVENTS_AT_ONCE)[0],
                lambda: theirs.ask("bulk", EVENTS_AT_ONCE)[0],
                lambda: ours.ask("bulk", EVENTS_AT_ONCE, kind="clock")[0], turns=ROUNDS)
        stepped = [by_stepping(session, setting.tool("count_steps")) for session in sessions]
        simulated = [by_callgrind(session) for session in sessions]
    COSTS.compare(work.title, "ns", cost, peer_cost,
                  f"{times(cost / clock)} {figure(clock, 'ns')}",
                  "{:,.0f} : {:,.0f}".format(*stepped), "{:,.0f} : {:,.0f}".format(*simulated))


for name, work in WORK.items():
    row(name)(functools.partial(event_cost, work))
