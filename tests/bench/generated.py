"""A program with a thousand event types, written for each tracer and for none."""

import functools
import resource
from dataclasses import dataclass
from pathlib import Path

from setting import Flavour, Setting
from tracers import run

TYPES = 1000

PROVIDER_HEADER = """#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER bench
#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "types.h"
#if !defined(TYPES_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define TYPES_H
#include <lttng/tracepoint.h>
{events}
#endif
#include <lttng/tracepoint-event.h>
"""
PROVIDER_EVENT = """TRACEPOINT_EVENT(bench, type_{n}, TP_ARGS(int, id, long, value),
  TP_FIELDS(ctf_integer(int, id, id) ctf_integer(long, value, value)))"""
DIALECTS = {
    None: ("", ""),
    "native": ("#include <ringtail/ringtail.h>",
               "RINGTAIL_EVENT(bench, type_{n}, (id, id), (value, value));"),
    "lttng": ('#define TRACEPOINT_CREATE_PROBES\n#define TRACEPOINT_DEFINE\n#include "types.h"',
              "tracepoint(bench, type_{n}, id, value);"),
}


@dataclass
class Program:
    """It records each event once if it is given an argument, and else ends at once."""

    path: Path
    compile_seconds: float
    code_bytes: int
    data_bytes: int


def source(flavour: Flavour | None) -> str:
    preamble, site = DIALECTS[flavour]
    functions = "".join(f"__attribute__((noipa)) void call_{n}(int id, long value) "
                        f"{{ {site.format(n=n)} }}\n" for n in range(TYPES))
    calls = "".join(f"call_{n}(argc, {n});\n" for n in range(TYPES))
    return f"{preamble}\n{functions}int main(int argc, char** argv) {{ if (argc > 1) {{{calls}}} }}"


def compiler_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@functools.cache
def generate(setting: Setting, flavour: Flavour | None) -> Program:
    events = "\n".join(PROVIDER_EVENT.format(n=n) for n in range(TYPES))
    (setting.root / "types.h").write_text(PROVIDER_HEADER.format(events=events))
    (setting.root / "types.c").write_text(source(flavour))
    before = compiler_seconds()
    path = setting.compile("types", flavour, f"-I{setting.root}", setting.root / "types.c")
    seconds = compiler_seconds() - before
    sections = [line.split() for line in run(["size", "-A", path]).splitlines()[2:] if line]
    sizes = {name: int(size) for name, size, *_ in sections}
    return Program(path, seconds, sizes[".text"], sizes["Total"] - sizes[".text"])
