"""The daemon as a service: `start` with many programs, the delay of `tail`, and its idle cost."""

import contextlib
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from registry import row
from report import Table, figure
from setting import Flavour, Setting
from tracers import BUFFERS, SOURCES, Tracer, expect_events

STARTS = Table("`start`, with", "Ringtail", "LTTng", "Ratio")
IDLE = Table("Idle daemon", "Wake-ups", "Resident", "Of that, private", "Peak")
TAIL = Table("Delay until `tail` prints", "Median", "Maximum")
IDLE_SECONDS = 10
STARTS_TIMED = 5

LAUNCH = 'exec 3<&0; for _ in $(seq "$1"); do "$0" <&3 & done; wait'


def resident_program(setting: Setting, flavour: Flavour) -> Path:
    provider = () if flavour == "native" else ("-DWITH_PROVIDER", SOURCES / "provider.c")
    return setting.compile("resident", flavour, SOURCES / "resident.c", *provider)


@contextlib.contextmanager
def registered(tracer: Tracer, program: Path, count: int) -> Iterator[Callable[[], None]]:
    """Keeps `count` programs running. What it gives has each of them record one event."""
    with tracer.start(["sh", "-c", LAUNCH, program, count], stdin=subprocess.PIPE,
                      LTTNG_UST_REGISTER_TIMEOUT="-1") as launcher:
        assert launcher.stdout
        next_line = launcher.stdout.readline
        pids = [int(next_line()) for _ in range(count)]

        def record_one_each() -> None:
            for pid in pids:
                os.kill(pid, signal.SIGUSR1)
            for _ in pids:
                next_line()

        yield record_one_each


def start_milliseconds(tracer: Tracer, program: Path, count: int) -> float:
    """The median time of a new session's first `start`, which must have reached every program."""
    trace = tracer.home / "trace"
    spans = []
    with registered(tracer, program, count) as record_one_each:
        for _ in range(STARTS_TIMED):
            tracer.control("create", "bench", "-o", trace)
            tracer.control("enable-channel", "-u", *BUFFERS, "bench")
            tracer.control("enable-event", "-u", "-c", "bench", "bench:*")
            spans.append(tracer.milliseconds_of([*tracer.cli, "start"]))
            record_one_each()
            tracer.control("destroy", "bench")
            expect_events(trace, count)
            shutil.rmtree(trace)
    return statistics.median(spans)


@row("start")
def start_with_programs(setting: Setting) -> None:
    # LTTng's daemon takes two descriptors for each program, and does not raise a user's limit.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536), most))
    ours, theirs = setting.new_ringtail(), setting.new_lttng()
    native, provider = resident_program(setting, "native"), resident_program(setting, "lttng")
    with ours.running(), theirs.running():
        for count in (1, 100, 500):
            STARTS.compare(f"{count} program{'s' * (count != 1)}", "ms",
                           start_milliseconds(ours, native, count),
                           start_milliseconds(theirs, provider, count))


@row("tail")
def tail_delay(setting: Setting) -> None:
    events = 50
    tracer = setting.ringtail
    delays = []
    with registered(tracer, resident_program(setting, "native"), 1) as record_one:
        with tracer.session(["bench:*"]) as trace:
            tail = tracer.start([*tracer.cli, "tail", "bench"])
            assert tail.stdout and tail.stderr
            tail.stderr.readline()
            for number in range(events):
                # Spreads the events over any period that the daemon has.
                time.sleep(number * 0.002)
                before = time.perf_counter()
                record_one()
                if "bench:integers" not in tail.stdout.readline():
                    raise RuntimeError(f"tail failed: {tail.communicate(timeout=30)[1]}")
                delays.append((time.perf_counter() - before) * 1000)
        tail.communicate(timeout=30)
    expect_events(trace, events)
    TAIL.add(f"Each of {events} events", figure(statistics.median(delays), "ms"),
             figure(max(delays), "ms"))


def status_sum(files: list[Path], pattern: str) -> int:
    return sum(int(value) for file in files
               for value in re.findall(rf"^{pattern}:\s*(\d+)", file.read_text(), re.MULTILINE))


def watch_idle(title: str, tracer: Tracer) -> None:
    process = Path(f"/proc/{tracer.daemon_pid()}")
    time.sleep(1)
    threads = list(process.glob("task/*/status"))
    before = status_sum(threads, r"\w+_ctxt_switches")
    time.sleep(IDLE_SECONDS)
    wakes = status_sum(threads, r"\w+_ctxt_switches") - before
    IDLE.add(title, f"{wakes} in {IDLE_SECONDS} s",
             *(figure(status_sum([process / "status"], name) * 1024 / 1e6, "MB")
               for name in ("VmRSS", "RssAnon", "VmHWM")))


@row("idle")
def idle_daemon(setting: Setting) -> None:
    ours, theirs = setting.new_ringtail(), setting.new_lttng()
    program = resident_program(setting, "native")
    with ours.running():
        watch_idle("ringtaild, just started", ours)
        with registered(ours, program, 100) as record_one_each:
            with ours.session(["bench:*"]):
                record_one_each()
            watch_idle("ringtaild, after a session, with 100 programs", ours)
    with theirs.running():
        watch_idle("lttng-sessiond, just started", theirs)
