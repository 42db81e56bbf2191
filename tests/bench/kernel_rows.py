"""What recording every system call costs a program, beside `perf record` and `strace`."""

import contextlib
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import SOURCES, TIME_LIMIT, count_events, run

SYSTEM_CALLS = Table("Added to a system call", "Ringtail", "perf record", "Ringtail / perf",
                     "strace")
CALLS = 2_000_000
# strace takes some twenty times as long for each.
STRACE_CALLS = 40_000
PRIVATE_TRACEFS = ["unshare", "--mount", "--propagation", "private", "sh", "-c",
                   'mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null; exec "$@"', "-"]


def measure(prefix: Path, workload: Path, home: Path) -> None:
    trace = home / "trace"

    def nanoseconds(tracer: Sequence[object], calls: int = CALLS) -> float:
        os.sync()
        return float(run([*tracer, workload, calls], RINGTAIL_HOME=str(home)))

    def ringtail() -> float:
        cost = nanoseconds([prefix / "bin/ringtail", "-q", "record", "-o", trace, "--syscall", "*",
                            "--"])
        if (found := count_events(trace)) < 2 * CALLS:
            raise RuntimeError(f"babeltrace2 finds {found} of {2 * CALLS} events")
        shutil.rmtree(trace)
        return cost

    def perf() -> float:
        # The same two tracepoints, and rings of the same size.
        cost = nanoseconds([*PRIVATE_TRACEFS, "perf", "record", "-q", "-N", "-B", "-m", "16M", "-o",
                            trace, "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "--"])
        counts = run(["perf", "report", "--stats", "-i", trace])
        samples = re.search(r"SAMPLE events:\s*(\d+)", counts)
        if not samples or int(samples[1]) < 2 * CALLS:
            print(f"perf kept {samples[1] if samples else 0} of {2 * CALLS} events")
        trace.unlink()
        return cost

    def strace() -> float:
        return nanoseconds(["strace", "-f", "-o", home / "strace"], STRACE_CALLS)

    bare, *traced = in_turns(lambda: nanoseconds([]), ringtail, perf, strace, turns=9)
    ours, perfs, straces = (cost - bare for cost in traced)
    SYSTEM_CALLS.add(f"Entry and exit of a call of {figure(bare, 'ns')}", figure(ours, "ns"),
                     figure(perfs, "ns"), f"{ours / perfs:.2f}", figure(straces, "ns"))


@contextlib.contextmanager
def root_daemon(setting: Setting, name: str) -> Iterator[Path]:
    """Gives the new home in which it runs."""
    home = setting.root / name
    home.mkdir()
    with subprocess.Popen([str(setting.prefix / "bin/ringtaild"), "-q"],
                          env=os.environ | {"RINGTAIL_HOME": str(home)}) as daemon:
        try:
            # Or `record` would start one of its own, which would outlive the benchmark.
            deadline = time.monotonic() + TIME_LIMIT
            while not any(home.glob(".*/*.pid")) and time.monotonic() < deadline:
                time.sleep(0.05)
            time.sleep(0.5)
            yield home
        finally:
            daemon.terminate()


@row("kernel")
def system_calls(setting: Setting) -> None:
    if os.geteuid() != 0:
        SYSTEM_CALLS.add("Not measured: tracing the kernel needs root")
        return
    workload = setting.compile("system_calls", None, SOURCES / "system_calls.c")
    with root_daemon(setting, "kernel") as home:
        measure(setting.prefix, workload, home)
