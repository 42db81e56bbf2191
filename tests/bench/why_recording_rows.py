"""What `record --why` costs a program, beside `perf record` with the same events and stacks."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kernel_rows import PRIVATE_TRACEFS, root_daemon
from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import SOURCES, run

SLOWING = Table("Slowed by `--why`", "Untraced", "Ringtail", "perf record", "Ringtail / perf",
                "The same, if perf writes nothing", "Ringtail lost")

# Stacks and rings of the same sizes. It sees only the wake-ups that the program makes.
PERF = [*PRIVATE_TRACEFS, "perf", "record", "-q", "-N", "-B", "-m", "32M",
        "--switch-events", "-k", "monotonic",
        "-e", "sched:sched_switch/call-graph=dwarf,stack-size=16384/",
        "-e", "cpu-clock/freq=997,call-graph=dwarf,stack-size=49152/",
        "-e", "sched:sched_waking,sched:sched_wakeup_new,sched:sched_process_fork,"
              "sched:sched_process_exec,sched:sched_process_exit,net:netif_rx"]

WORKLOADS = [("Computing", "compute", 300_000_000),
             ("System calls that never wait", "calls", 500_000),
             ("Two threads that wake each other, on one CPU", "one-cpu", 15_000),
             ("The same on two CPUs", "two-cpus", 10_000)]


def measure(prefix: Path, home: Path, title: str, command: Sequence[object]) -> None:
    trace = home / "trace"
    lost = []

    def ringtail() -> float:
        # With --json, the command's output comes before the summary.
        cost, summary = run([prefix / "bin/ringtail", "--json", "record", "--why", "-o", trace,
                             "--", *command], RINGTAIL_HOME=str(home)).split("\n", 1)
        lost.append(json.loads(summary)["counts"]["lost"])
        with subprocess.Popen(["babeltrace2", trace], stdout=subprocess.PIPE, text=True) as events:
            if not any("ringtail_sample" in line for line in events.stdout or ()):
                raise RuntimeError("babeltrace2 finds no sample")
            events.terminate()
        shutil.rmtree(trace)
        return float(cost)

    def perf(output: Path) -> float:
        return float(run([*PERF, "-o", output, "--", *command]))

    def perf_to_file() -> float:
        cost = perf(trace)
        trace.unlink()
        os.sync()
        return cost

    bare, ours, unwritten, perfs = in_turns(lambda: float(run(command)), ringtail,
                                            lambda: perf(Path(os.devnull)), perf_to_file, turns=7)
    SLOWING.add(title, figure(bare, "ns"), f"{ours / bare - 1:+.1%}", f"{perfs / bare - 1:+.1%}",
                f"{ours / perfs:.2f}", f"{ours / unwritten:.2f}", str(sum(lost)))


@row("why-recording")
def recording_for_why(setting: Setting) -> None:
    if os.geteuid() != 0:
        SLOWING.add("Not measured: tracing the kernel needs root")
        return
    workload = setting.compile("scheduled", None, SOURCES / "scheduled.c")
    with root_daemon(setting, "why-recording") as home:
        for title, mode, turns in WORKLOADS:
            measure(setting.prefix, home, title, [workload, mode, turns])
