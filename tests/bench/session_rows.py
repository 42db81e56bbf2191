"""What a session costs."""

import functools
import shutil
from pathlib import Path

from instructions import in_millions, of_program
from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import BUFFERS, Tracer, expect_events

COSTS = Table("Session", "Ringtail", "LTTng", "Ratio", "Instructions")


def cycle(tracer: Tracer, program: Path, trace: Path) -> list[list[object]]:
    shutil.rmtree(trace, ignore_errors=True)
    return [[*tracer.cli, "create", "bench", "-o", trace],
            [*tracer.cli, "enable-channel", "-u", *BUFFERS, "bench"],
            [*tracer.cli, "enable-event", "-u", "-c", "bench", "bench:*"],
            [*tracer.cli, "start"],
            [program, "integers", 1, 1],
            [*tracer.cli, "stop"],
            [*tracer.cli, "destroy", "bench"]]


def milliseconds(tracer: Tracer, program: Path) -> float:
    trace = tracer.home / "trace"
    span = tracer.milliseconds_of(*cycle(tracer, program, trace))
    expect_events(trace, 1)
    return span


def instructions(tracer: Tracer, program: Path) -> int:
    return sum(of_program(tracer, command)
               for command in cycle(tracer, program, tracer.home / "trace"))


@row("session")
def session_cycle(setting: Setting) -> None:
    both = [(setting.ringtail, setting.workload("native")),
            (setting.lttng, setting.workload("lttng"))]
    ours, theirs = in_turns(*(functools.partial(milliseconds, *one) for one in both), turns=5)
    COSTS.compare("From `create` to `destroy`, with one event", "ms", ours, theirs,
                  in_millions(*(instructions(*one) for one in both)))
