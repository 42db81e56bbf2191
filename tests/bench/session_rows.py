"""What a session costs."""

import functools
import time
from pathlib import Path

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import Tracer, stream_bytes

COSTS = Table("Work", "Ringtail", "LTTng", "Ratio")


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
    COSTS.compare("a whole session, with one event", "ms", ours, theirs)


@row("output")
def output_methods(setting: Setting) -> None:
    tracer = setting.ringtail

    def milliseconds(method: str) -> float:
        before = tracer.daemon_cpu_seconds()
        with tracer.session(["bench:*"], channel=["--output", method]) as trace:
            tracer.run([setting.workload("native"), "integers", 100, 400_000])
        return (tracer.daemon_cpu_seconds() - before) * 1000 / (stream_bytes(trace) / 16e6)

    methods = ("mmap", "splice")
    costs = in_turns(*(functools.partial(milliseconds, method) for method in methods))
    for method, cost in zip(methods, costs):
        COSTS.add(f"daemon CPU for 16 MB, {method}", figure(cost, "ms"))
