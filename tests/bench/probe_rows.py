"""What a USDT probe and a probed call cost a program, beside `perf record`."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kernel_rows import PRIVATE_TRACEFS, root_daemon
from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import expect_events, run

PROBES = Table("Added to a program", "Ringtail", "perf record", "Ringtail / perf")
PASSES = 100_000


def perf_probe(*words: str) -> None:
    subprocess.run([*PRIVATE_TRACEFS, "perf", "probe", *words], check=True, capture_output=True)


def definitions_of(workload: Path, kind: str) -> list[str]:
    """For `perf probe`, with the same arguments as Ringtail records."""
    if kind == "call":
        return ["entry=probed_function number=%di:s64", "exit=probed_function%return $retval:s64"]
    found = re.search(rf"Name: {kind}\s+Location: (\w+).*\s+Arguments: (.*)",
                      run(["readelf", "--notes", "--wide", workload]))
    assert found
    # The kernel has one name for all parts of a register.
    registers = [re.sub(r"^[re](?=\D)|(?<=\d)d$", "", name)
                 for name in re.findall(r"%(\w+)", found[2])]
    fetches = [f"+0(%{name}):string" if kind == "text" else f"%{name}:s64" for name in registers]
    # The workload's code has the same addresses as offsets.
    return [f"{kind}={int(found[1], 16):#x} {' '.join(fetches)}"]


def measure(ringtail: Path, workload: Path, home: Path, kind: str, title: str,
            flags: Sequence[str]) -> None:
    trace = home / "trace"
    group = f"bench_{os.getpid()}"
    definitions = definitions_of(workload, kind)
    events = PASSES * len(definitions)

    def nanoseconds(*tracer: object) -> float:
        os.sync()
        return float(run([*tracer, workload, kind, PASSES], RINGTAIL_HOME=str(home)))

    def under_ringtail() -> float:
        cost = nanoseconds(ringtail, "-q", "record", "-o", trace, *flags, "--")
        expect_events(trace, events)
        shutil.rmtree(trace)
        return cost

    def under_perf() -> float:
        # Rings of the same size.
        cost = nanoseconds(*PRIVATE_TRACEFS, "perf", "record", "-q", "-N", "-B", "-m", "16M", "-o",
                           trace, "-e", f"{group}:*", "--")
        counts = run(["perf", "report", "--stats", "-i", trace])
        samples = re.search(r"SAMPLE events:\s*(\d+)", counts)
        if not samples or int(samples[1]) != events:
            print(f"perf kept {samples[1] if samples else 0} of {events} events")
        trace.unlink()
        return cost

    perf_probe("-x", str(workload), *(f"--add={group}:{text}" for text in definitions))
    try:
        bare, ours, perfs = in_turns(nanoseconds, under_ringtail, under_perf, turns=7)
    finally:
        perf_probe("--del", f"{group}:*")
    PROBES.add(title, figure(ours - bare, "ns"), figure(perfs - bare, "ns"),
               f"{(ours - bare) / (perfs - bare):.2f}")


def measure_all(ringtail: Path, workload: Path, home: Path) -> None:
    for kind, title, flags in (
            ("numbers", "A USDT probe with two integers", ["--usdt", "bench:numbers"]),
            ("text", "A USDT probe with 56 bytes of text", ["--usdt", "bench:text(str(arg0))"]),
            ("call", "A call, with an argument and `ret`",
             ["--call", f"{workload}:probed_function(arg0)"])):
        measure(ringtail, workload, home, kind, title, flags)


@row("probes")
def probes(setting: Setting) -> None:
    if os.geteuid() != 0:
        PROBES.add("Not measured: probes need root")
        return
    with root_daemon(setting, "probes") as home:
        measure_all(setting.prefix / "bin/ringtail", setting.tool("probed"), home)
