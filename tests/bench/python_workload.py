"""python_workload.py CPU: for each line `bulk KIND COUNT 0`, prints what one event takes, in ns."""

import importlib
import logging
import os
import sys
import time
from collections.abc import Callable
from functools import cache


def events(count: int) -> None:
    ringtail = importlib.import_module("ringtail")
    for number in range(count):
        ringtail.event("bench:order", id=number, item="tea")


def spans(count: int) -> None:
    ringtail = importlib.import_module("ringtail")
    for number in range(count // 2):
        with ringtail.span("bench:order", id=number, item="tea"):
            pass


@cache
def logger() -> logging.Logger:
    importlib.import_module("lttngust")
    return logging.getLogger("bench")


def logs(count: int) -> None:
    log = logger()
    for number in range(count):
        log.info("order id %d item %s", number, "tea")


KINDS: dict[str, Callable[[int], None]] = {"events": events, "spans": spans, "logs": logs}

os.sched_setaffinity(0, {int(sys.argv[1])})
for line in sys.stdin:
    _, kind, count, _ = line.split()
    before = time.perf_counter_ns()
    KINDS[kind](int(count))
    print((time.perf_counter_ns() - before) / int(count), flush=True)
