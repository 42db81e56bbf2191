"""A span beside a zone of the Tracy profiler, whose client comes from conda-forge."""

import shutil
from pathlib import Path
from subprocess import PIPE, Popen

from event_rows import ROUNDS, SPAN
from registry import row
from report import Table, in_turns
from setting import Setting
from tracers import SOURCES, run
from workloads import CPU, EVENTS_AT_ONCE, WARMING_EVENTS, Workload, recording

SPANS = Table("Span", "Ringtail", "Tracy", "Ratio")


def build_zones(setting: Setting, conda: str) -> Path:
    tracy = setting.build / "tracy"
    if not tracy.exists():
        run([conda, "create", "-q", "-y", "-p", tracy, "--override-channels", "-c", "conda-forge",
             "tracy-profiler-client=0.13"])
    return setting.compile("tracy_zone", None, "-DTRACY_ENABLE", f"-I{tracy}/include/tracy",
                           SOURCES / "tracy_zone.cpp", SOURCES / "methods.c", f"-L{tracy}/lib",
                           f"-Wl,-rpath,{tracy}/lib", "-lTracyClient", "-lstdc++")


@row("tracy")
def beside_tracy(setting: Setting) -> None:
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if conda is None:
        print("\nThe row `tracy` needs micromamba, mamba or conda.")
        return
    # Tracy listens on every address, so it gets a network of its own.
    command = ["unshare", "--map-root-user", "--net", str(build_zones(setting, conda)), str(CPU)]
    with (recording(setting, "native", SPAN) as session, session.running() as ours,
          Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as process):
        zones = Workload(process, "zone")
        for _ in range(WARMING_EVENTS // EVENTS_AT_ONCE):
            ours.ask("bulk", EVENTS_AT_ONCE)
        cost, peer_cost = in_turns(lambda: ours.ask("bulk", EVENTS_AT_ONCE)[0],
                                   lambda: zones.ask("bulk", EVENTS_AT_ONCE)[0], turns=ROUNDS)
    SPANS.compare("With one field, beside a zone with a value", "ns", cost, peer_cost)
