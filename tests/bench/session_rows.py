"""What a session costs."""

import functools
import time
from pathlib import Path

from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import Tracer

COSTS = Table("Session", "Ringtail", "LTTng", "Ratio")


@row("session")
def session_cycle(setting: Setting) -> None:
    def milliseconds(tracer: Tracer, program: Path) -> float:
        start = time.perf_counter()
        with tracer.session(["bench:*"]):
            tracer.run([program, "integers", 1, 1])
        return (time.perf_counter() - start) * 1000

    ours, theirs = in_turns(
        functools.partial(milliseconds, setting.ringtail, setting.workload("native")),
        functools.partial(milliseconds, setting.lttng, setting.workload("lttng")), turns=5)
    COSTS.compare("From `create` to `destroy`, with one event", "ms", ours, theirs)
