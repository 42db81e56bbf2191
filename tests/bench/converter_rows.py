"""What `cut`, OTLP and `metrics` cost, and what loading HTTP only on demand saves."""

import json
import re
import shutil
import time
import urllib.request

from registry import row
from report import Table, figure, in_turns
from setting import Setting
from tracers import cpu_seconds, private_megabytes

CONVERTING = Table("Job", "Cost")
SPANS = 1_000_000
SPANS_PER_ROUND = 5_000
CONTEXTS = ["vpid", "vtid", "procname"]


def make_spans(setting: Setting) -> None:
    setting.ringtail.run([setting.workload("native"), "span", SPANS // SPANS_PER_ROUND,
                          SPANS_PER_ROUND], RINGTAIL_ALLOW_BLOCKING="1")


@row("converting")
def converting(setting: Setting) -> None:
    tracer = setting.ringtail
    with tracer.session(["bench:*"], CONTEXTS, ["--blocking-timeout", "inf"]) as trace:
        make_spans(setting)
    part = tracer.home / "part"
    shutil.rmtree(part, ignore_errors=True)
    cut = tracer.milliseconds_of([*tracer.cli, "cut", trace, "--end", "+10ms", "-o", part])
    CONVERTING.add("`cut` of 10 ms, for each span of the original", figure(cut * 1e6 / SPANS, "ns"))
    otlp = tracer.milliseconds_of([*tracer.cli, "export", "--format", "otlp", trace])
    CONVERTING.add("`export --format otlp`, for each span", figure(otlp * 1e6 / SPANS, "ns"))


@row("metrics")
def metrics(setting: Setting) -> None:
    tracer = setting.ringtail
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (tracer.session(["bench:*"], CONTEXTS, settings=["--snapshot"]),
          tracer.start([*tracer.cli, "--json", "metrics", "--port", "0"]) as server):
        try:
            assert server.stdout is not None
            url = json.loads(server.stdout.readline())["url"]
            before = cpu_seconds(server.pid)
            make_spans(setting)
            time.sleep(1)
            spent = cpu_seconds(server.pid) - before
            with direct.open(url) as page:
                counts = re.findall(r"^ringtail_events_total\S+ (\d+)", page.read().decode(), re.M)
            memory = private_megabytes(server.pid)
        finally:
            server.terminate()
    if (seen := sum(map(int, counts))) != 2 * SPANS:
        raise RuntimeError(f"the metrics have {seen} events, not {2 * SPANS}")
    CONVERTING.add("`metrics`, CPU time for each span", figure(spent * 1e9 / SPANS, "ns"))
    CONVERTING.add("`metrics`, memory meanwhile", figure(memory, "MB"))


@row("http-module")
def http_module(setting: Setting) -> None:
    tracer = setting.ringtail
    module = next(setting.prefix.rglob("libringtail-http.so"))

    def start_with(preload: object) -> float:
        command = ["env", f"LD_PRELOAD={preload}", *tracer.cli, "version"]
        return tracer.milliseconds_of(*[command] * 50) / 50

    plain, linked = in_turns(lambda: start_with(""), lambda: start_with(module))
    CONVERTING.add("`ringtail version`", figure(plain, "ms"))
    CONVERTING.add("The same, if it loaded libcurl and cpp-httplib", figure(linked, "ms"))
