"""What a session costs."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from instructions import in_millions, of_program
from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import Tracer

COSTS = Table("Session", "Ringtail", "LTTng", "Ratio", "Instructions")


@dataclass
class Counted(Tracer):
    """Adds up the instructions of the commands that it is given."""

    instructions: int = 0

    def control(self, *words: object) -> str:
        self.instructions += of_program(self, [*self.cli, *words])
        return ""


def instructions_of_commands(tracer: Tracer, program: Path) -> int:
    counted = Counted(tracer.cli, tracer.daemon, tracer.home)
    with counted.session(["bench:*"]):
        counted.run([program, "integers", 1, 1])
    return counted.instructions


@row("session")
def session_cycle(setting: Setting) -> None:
    def milliseconds(tracer: Tracer, program: Path) -> float:
        start = time.perf_counter()
        with tracer.session(["bench:*"]):
            tracer.run([program, "integers", 1, 1])
        return (time.perf_counter() - start) * 1000

    both = [(setting.ringtail, setting.workload("native")),
            (setting.lttng, setting.workload("lttng"))]
    ours, theirs = in_turns(*(functools.partial(milliseconds, *one) for one in both), turns=5)
    COSTS.compare("From `create` to `destroy`, with one event", "ms", ours, theirs,
                  in_millions(*(instructions_of_commands(*one) for one in both)))
