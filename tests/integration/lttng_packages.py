"""Debian's Mir and libcamera, as they are packaged, give the same events under both tracers."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/bench"))

from tracers import Tracer, run  # noqa: E402

RINGTAIL = Path(sys.argv[1]).resolve() / "bin/ringtail"
REQUESTS = 1000

# A request needs no hardware, and only reads a pointer from the private part of its camera. Its
# events name it by its address.
CAMERA_USER = """
#include <libcamera/request.h>
#include <new>
alignas(libcamera::Request) char places[REQUESTS][sizeof(libcamera::Request)];
char private_part[4096];
void* camera[] = {private_part, private_part, private_part, private_part};
int main() {
  for (int i = 0; i < REQUESTS; ++i) {
    auto* request = new (places[i]) libcamera::Request((libcamera::Camera*)camera, 3 * i);
    if (i % 2 == 0) request->reuse();
    request->~Request();
  }
}
"""


def events_in(trace: Path) -> list[str]:
    lines = run(["babeltrace2", "--no-delta", "--fields=loglevel", trace]).splitlines()
    return [re.sub(r"^\[.*?\] |\{ cpu_id = \d+ \}, ", "", line) for line in lines]


def under_lttng(lttng: Tracer, pattern: str, command: list[str]) -> tuple[int, list[str]]:
    with lttng.session([pattern]) as trace:
        with lttng.start(command, LTTNG_UST_REGISTER_TIMEOUT="30000") as program:
            program.communicate(timeout=60)
    return program.returncode, events_in(trace)


def under_ringtail(home: Path, pattern: str, command: list[str]) -> tuple[int, list[str]]:
    trace = home / "unchanged"
    shutil.rmtree(trace, ignore_errors=True)
    recorded = subprocess.run(
        [str(RINGTAIL), "record", "--no-context", "-o", str(trace), "-e", pattern, "--", *command],
        env={"PATH": os.environ["PATH"], "RINGTAIL_HOME": str(home)}, capture_output=True,
        text=True, timeout=60)
    assert " 0 lost." in recorded.stderr and "ringtail: " not in recorded.stderr, recorded.stderr
    return recorded.returncode, events_in(trace)


def compare(lttng: Tracer, pattern: str, command: list[str], count: int) -> None:
    theirs = under_lttng(lttng, pattern, command)
    assert len(theirs[1]) == count, theirs
    ours = under_ringtail(lttng.home, pattern, command)
    assert ours == theirs, (ours, theirs)
    print(f"{Path(command[0]).name}: {count} equal events")


def compare_mir(lttng: Tracer) -> None:
    """Its server loads its provider by dlopen, and reports its search for a display's driver."""
    drivers = lttng.home / "drivers"
    drivers.mkdir()
    (drivers / "broken.so").write_text("not a library")
    compare(lttng, "mir_server_*",
            ["mir_demo_server", "--shared-library-prober-report=lttng", "--console-provider=none",
             f"--platform-path={drivers}"], 3)


def compare_libcamera(lttng: Tracer) -> None:
    """Its provider is in the library."""
    source, program = lttng.home / "camera.cpp", lttng.home / "camera"
    source.write_text(CAMERA_USER)
    run(["c++", "-no-pie", f"-DREQUESTS={REQUESTS}", source, "-o", program,
         *run(["pkg-config", "--cflags", "--libs", "libcamera"]).split()])
    compare(lttng, "libcamera:*", [str(program)], REQUESTS * 5 // 2)


def main() -> None:
    subprocess.run([ROOT / "dev", "need", "lttng-packages"], check=True)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o777)
        lttng = Tracer(["lttng", "--no-sessiond"],
                       ["lttng-sessiond", "--no-kernel", "--quiet"], home)
        with lttng.running():
            compare_mir(lttng)
            compare_libcamera(lttng)


main()
