"""How time and memory grow with ten times the programs, or ten times the event types."""

import contextlib
import functools
import resource
import statistics
import time
from collections.abc import Callable
from subprocess import PIPE

from registry import row
from report import Table, figure, times
from setting import Setting
from tracers import SOURCES, expect_events, private_megabytes
from workloads import CPU, Workload

GROWTH = Table("Growth", "Small", "Ten times as many", "Factor")

# A line's title, with its unit after the last comma, and its figure.
Figures = dict[str, float]


def add_growth(subject: str, small: int, measure: Callable[[int], Figures], turns: int) -> None:
    runs = [(measure(small), measure(10 * small)) for _ in range(turns)]
    for name in runs[0][0]:
        few, many = (statistics.median(run[size][name] for run in runs) for size in (0, 1))
        title, unit = name.rsplit(", ", 1)
        GROWTH.add(f"{small:,} {subject}: {title}", figure(few, unit), figure(many, unit),
                   times(many / few))


def with_programs(setting: Setting, count: int) -> Figures:
    tracer = setting.new_ringtail()
    with tracer.running(), contextlib.ExitStack() as programs:
        idle = private_megabytes(tracer.daemon_pid())
        workloads = []
        for _ in range(count):
            process = programs.enter_context(
                tracer.start([setting.workload("native"), CPU], stdin=PIPE))
            workloads.append(Workload(process, "integers"))
            workloads[-1].ask("bulk", 1, kind="nothing")
        start = time.perf_counter()
        with tracer.session(["bench:*"]) as trace:
            started = time.perf_counter()
            for workload in workloads:
                workload.ask("bulk", 1)
            memory = private_megabytes(tracer.daemon_pid()) - idle
            ending = time.perf_counter()
        seconds = started - start + time.perf_counter() - ending
    expect_events(trace, count)
    return {"a session's commands, ms": seconds * 1000, "daemon's added memory, MB": memory}


@row("programs")
def growth_in_programs(setting: Setting) -> None:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    add_growth("programs", 100, functools.partial(with_programs, setting), turns=1)


@row("types")
def growth_in_types(setting: Setting) -> None:
    program = setting.compile("many_types", "native", SOURCES / "many_types.c",
                              SOURCES / "methods.c")

    def with_types(count: int) -> Figures:
        tracer = setting.new_ringtail()
        with tracer.running(), tracer.session(["bench:*"]) as trace:
            idle = private_megabytes(tracer.daemon_pid())
            with tracer.start([program, count], stdin=PIPE,
                              RINGTAIL_REGISTER_TIMEOUT="-1") as process:
                assert process.stdout
                figures = {"first registration, ms": float(process.stdout.readline()),
                           "daemon's added memory, MB":
                           private_megabytes(tracer.daemon_pid()) - idle,
                           "program's memory, MB": private_megabytes(process.pid)}
        expect_events(trace, count)
        return figures

    add_growth("event types", 1000, with_types, turns=7)
