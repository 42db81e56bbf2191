"""From the rings to the disk."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from registry import row
from report import Table, figure, times
from setting import Flavour, Setting
from tracers import expect_events, run, stream_bytes
from workloads import CPU, Recording, Work, Workload

OUTPUT = Table("To disk, two integers", "Ringtail", "LTTng", "Ratio")
# Twenty times what a ring holds.
EVENTS = 20_000_000
UNLIMITED_RATE = 1000.0


@dataclass
class Sustained:
    millions_a_second: float
    bytes_each: float
    daemon_ms_a_million: float


def count_quickly(setting: Setting, trace: Path) -> int:
    """For the attempts on which babeltrace2 would spend most of the benchmark's time."""
    stats = json.loads(run([*setting.ringtail.cli, "stats", "--json", trace]))
    return int(stats["count"])


def sustain(setting: Setting, flavour: Flavour, channel: Sequence[str] = ()) -> Sustained:
    """Starts flat out, and slows the writer by a tenth for as long as events are lost."""
    tracer = setting.tracer_of(flavour)
    limit = UNLIMITED_RATE
    for _ in range(20):
        with tracer.session(["bench:*"], channel=channel) as trace:
            before = tracer.daemon_cpu_seconds()
            session = Recording(tracer, setting.workload(flavour), Work("sustained"), trace)
            with session.running() as workload:
                rate = workload.ask("pace", EVENTS, round(limit * 1000))[0]
        spent = tracer.daemon_cpu_seconds() - before
        if count_quickly(setting, trace) == EVENTS:
            if not channel:
                expect_events(trace, EVENTS)
            return Sustained(rate, stream_bytes(trace) / EVENTS, spent * 1e9 / EVENTS)
        limit = 0.9 * rate
    raise RuntimeError(f"{flavour} loses events at any rate")


@row("sustained")
def sustained(setting: Setting) -> None:
    ours, theirs = sustain(setting, "native"), sustain(setting, "lttng")
    spliced = sustain(setting, "native", ["--output", "splice"])
    OUTPUT.add("Sustained by one writer, nothing lost", figure(ours.millions_a_second, "M/s"),
               figure(theirs.millions_a_second, "M/s"),
               times(ours.millions_a_second / theirs.millions_a_second))
    OUTPUT.add("Bytes for each", f"{ours.bytes_each:.2f}", f"{theirs.bytes_each:.2f}",
               times(theirs.bytes_each / ours.bytes_each))
    OUTPUT.compare("Daemons' CPU time for a million", "ms", ours.daemon_ms_a_million,
                   theirs.daemon_ms_a_million)
    OUTPUT.add("The same with `--output splice`", figure(spliced.daemon_ms_a_million, "ms"))


@row("record")
def record_with_defaults(setting: Setting) -> None:
    events, millions_a_second = 30_000_000, 10
    tracer = setting.new_ringtail()
    trace = tracer.home / "trace"
    command = [*tracer.cli, "record", "-o", trace, "--", setting.workload("native"), CPU]
    with tracer.start(command, PIPE) as process:
        rate = Workload(process, "integers").ask("pace", events, millions_a_second * 1000)[0]
        process.communicate()
    lost = events - count_quickly(setting, trace)
    shutil.rmtree(trace)
    OUTPUT.add(f"Lost by `record` with its defaults, of {events:,} at {figure(rate, 'M/s')}",
               f"{lost:,}")
