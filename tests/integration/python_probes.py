"""Debian's Python is recorded by its own probes, as a command and while it runs."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

RINGTAIL = str(Path(sys.argv[1]).resolve() / "bin/ringtail")
TIME_LIMIT = 300
PROBES = ["--usdt", "python:import__*(module=str(arg0))",
          "--usdt", "python:function__return(function=str(arg1), line=arg2)",
          "--usdt", "python:gc__start(generation=arg0)", "--usdt", "python:gc__done(freed=arg0)"]

SCRIPT = """#!/usr/bin/python3 -B
import gc
gc.disable()
print("ready", flush=True)
input()
import slow
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
fibonacci(15)
for _ in range(3):
    gc.collect(1)
"""
SLOW_MODULE = "import time, colorsys\ntime.sleep(0.2)\n"


def groups_of(trace: Path, span: str, field: str) -> dict[Any, Any]:
    answer = subprocess.run([RINGTAIL, "stats", "--json", "-e", span, "--by", field, trace],
                            check=True, stdout=subprocess.PIPE, timeout=TIME_LIMIT).stdout
    return {group["value"]: group for group in json.loads(answer)["spans"][0]["by"]}


def check(trace: Path, summary: str) -> None:
    assert ", 0 lost." in summary and "warning" not in summary, summary
    imports = groups_of(trace, "python:import__find__load", "module")
    assert imports["slow"]["count"] == imports["colorsys"]["count"] == 1, imports
    assert imports["slow"]["max_ns"] >= 200_000_000 + imports["colorsys"]["max_ns"], imports
    assert groups_of(trace, "python:gc", "generation")[1]["count"] == 3
    events = subprocess.run(["babeltrace2", trace], check=True, stdout=subprocess.PIPE, text=True)
    returns = events.stdout.count('{ function = "fibonacci", line = 8 }')
    assert returns == 1973, returns
    print(f"{trace.name}: {len(imports)} imports, 3 collections and {returns} returns")


def record_command(script: Path, trace: Path) -> str:
    return subprocess.run([RINGTAIL, "record", "-o", trace, *PROBES, "--", script], input="\n",
                          check=True, capture_output=True, text=True, timeout=TIME_LIMIT).stderr


def record_process(script: Path, trace: Path) -> str:
    with subprocess.Popen([script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        assert python.stdout and python.stdout.readline()
        with subprocess.Popen([RINGTAIL, "record", "-o", trace, *PROBES, "-p", str(python.pid)],
                              stderr=subprocess.PIPE, text=True) as recording:
            assert recording.stderr
            assert any("Recording" in line for line in iter(recording.stderr.readline, ""))
            python.communicate(b"\n", timeout=TIME_LIMIT)
            return recording.communicate(timeout=TIME_LIMIT)[1]


def main() -> None:
    if os.geteuid() != 0:
        sys.exit("Probes need root.")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        os.environ["RINGTAIL_HOME"] = name
        script = home / "script"
        script.write_text(SCRIPT)
        (home / "slow.py").write_text(SLOW_MODULE)
        script.chmod(0o755)
        check(home / "command", record_command(script, home / "command"))
        check(home / "process", record_process(script, home / "process"))


main()
