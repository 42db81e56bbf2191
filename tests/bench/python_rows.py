"""What an event costs a Python program, beside a log record that LTTng's agent records."""

import contextlib
import shutil
from collections.abc import Iterator
from subprocess import PIPE

from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import BUFFERS, SOURCES, Tracer, expect_events
from workloads import CPU, Workload

COSTS = Table("Python", "Ringtail", "`lttngust` with LTTng", "Ratio")
EVENTS = 5_000
ROUNDS = 15


@contextlib.contextmanager
def python(setting: Setting, tracer: Tracer, kind: str, **environment: str) -> Iterator[Workload]:
    # The sources may be where the tracers' user cannot read them.
    script = shutil.copy(SOURCES / "python_workload.py", setting.root)
    with tracer.start(["/usr/bin/python3", script, CPU], PIPE, LTTNG_UST_REGISTER_TIMEOUT="-1",
                      LTTNG_UST_PYTHON_REGISTER_TIMEOUT="30000", **environment) as process:
        workload = Workload(process, kind)
        workload.ask("bulk", EVENTS)
        yield workload


@contextlib.contextmanager
def logging_to_lttng(setting: Setting) -> Iterator[Workload]:
    lttng, trace = setting.lttng, setting.new_home() / "trace"
    lttng.control("create", "logs", "-o", trace)
    try:
        lttng.control("enable-channel", "-u", *BUFFERS, "lttng_python_channel")
        lttng.control("enable-event", "--python", "bench")
        lttng.control("start")
        with python(setting, lttng, "logs") as workload:
            yield workload
        lttng.control("stop")
    finally:
        lttng.control("destroy", "logs")
    expect_events(trace, workload.events)


def compare(setting: Setting, title: str, kind: str, events_in_one: int) -> None:
    package = str(next(setting.prefix.rglob("ringtail/python")))
    with setting.ringtail.session(["bench:*"]) as trace, logging_to_lttng(setting) as theirs:
        with python(setting, setting.ringtail, kind, PYTHONPATH=package) as ours:
            cost, peer_cost = in_turns(lambda: ours.ask("bulk", EVENTS)[0],
                                       lambda: theirs.ask("bulk", EVENTS)[0], turns=ROUNDS)
    expect_events(trace, ours.events)
    COSTS.compare(title, "ns", cost * events_in_one, peer_cost * events_in_one)


@row("python")
def python_event(setting: Setting) -> None:
    compare(setting, "An event with an integer and a string", "events", 1)
    compare(setting, "A span, beside two log records", "spans", 2)
