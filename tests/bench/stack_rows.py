"""What a call stack adds to an allocation and to a lock."""

import functools
import shutil

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import count_events

STACKS = Table("Under `record`", "Without stacks", "12 frames", "32 frames")
COUNT = 300_000
# Those of main and of libc's start.
OUTER_FRAMES = 4


def nanoseconds(setting: Setting, what: str, frames: int, *flags: str) -> float:
    trace = setting.ringtail.home / "stacks"
    shutil.rmtree(trace, ignore_errors=True)
    printed = setting.ringtail.control("record", "-o", trace, "--blocking-timeout", "inf", *flags,
                                       "--", setting.tool("allocations"), what,
                                       frames - OUTER_FRAMES, COUNT)
    if count_events(trace) < 2 * COUNT:
        raise RuntimeError(f"{trace} lacks events")
    return float(printed)


@row("stacks")
def stacks(setting: Setting) -> None:
    for title, what, flag in (("`malloc` and `free`", "malloc", "--malloc"),
                              ("Lock and unlock", "lock", "--locks")):
        measure = functools.partial(nanoseconds, setting, what)
        costs = in_turns(functools.partial(measure, 12, flag, "--no-stacks"),
                         functools.partial(measure, 12, flag), functools.partial(measure, 32, flag))
        STACKS.add(title, *(figure(cost, "ns") for cost in costs))
