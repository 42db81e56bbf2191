"""What instrumentation costs a program before any event: at its start, and when it is built."""

import statistics

from generated import TYPES, generate
from instructions import in_millions, of_program
from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import Tracer, expect_events

COSTS = Table("Program", "Ringtail", "LTTng", "Ratio", "Instructions")


def added_milliseconds(setting: Setting, tracer: Tracer, program: object, runs: int) -> float:
    """Beyond the same program with no instrumentation, from spawn to exit."""
    lines = tracer.run([setting.tool("time_runs"), runs, program, generate(setting, None).path])
    return statistics.median(float(line.split()[0]) - float(line.split()[1])
                             for line in lines.splitlines())


def added_instructions(setting: Setting, tracer: Tracer, program: object) -> int:
    return of_program(tracer, [program]) - of_program(tracer, [generate(setting, None).path])


@row("start-enabled")
def start_with_every_type_enabled(setting: Setting) -> None:
    program, peer = generate(setting, "native").path, generate(setting, "lttng").path
    ringtail, lttng = setting.ringtail, setting.lttng
    with ringtail.session(["bench:*"]) as trace, lttng.session(["bench:*"]) as peer_trace:
        ours, theirs = in_turns(lambda: added_milliseconds(setting, ringtail, program, 5),
                                lambda: added_milliseconds(setting, lttng, peer, 5), turns=5)
        counts = in_millions(added_instructions(setting, ringtail, program),
                             added_instructions(setting, lttng, peer))
        ringtail.run([program, "record"])
        lttng.run([peer, "record"])
    expect_events(trace, TYPES)
    expect_events(peer_trace, TYPES)
    COSTS.compare(f"Added to its start, with {TYPES:,} event types enabled", "ms", ours, theirs,
                  counts)


@row("start-alone")
def start_with_no_daemon(setting: Setting) -> None:
    program, peer = generate(setting, "native").path, generate(setting, "lttng").path
    ringtail, lttng = setting.new_ringtail(), setting.new_lttng()
    ours, theirs = in_turns(lambda: added_milliseconds(setting, ringtail, program, 9),
                            lambda: added_milliseconds(setting, lttng, peer, 9), turns=5)
    COSTS.compare("Added to its start, with no daemon", "ms", ours, theirs,
                  in_millions(added_instructions(setting, ringtail, program),
                              added_instructions(setting, lttng, peer)))


@row("call-site")
def call_site(setting: Setting) -> None:
    plain, ours, theirs = (generate(setting, flavour) for flavour in (None, "native", "lttng"))
    for title, unit, measure, scale in (("Compile time", "ms", "compile_seconds", 1000),
                                        ("Code", "bytes", "code_bytes", 1),
                                        ("Data and tables", "bytes", "data_bytes", 1)):
        COSTS.compare(f"{title} for an event and its call site", unit,
                      *((getattr(program, measure) - getattr(plain, measure)) * scale / TYPES
                        for program in (ours, theirs)))
