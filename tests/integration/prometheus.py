"""Debian's Prometheus scrapes `ringtail metrics`, and its answers agree with `stats`."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[1]).resolve()
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
UNRULY_NAME = 'a"b\\c}{,'


def unpack_prometheus() -> Path:
    """Installing the package would start a service that listens on every address."""
    root = BUILD / "prometheus"
    if not (root / "usr/bin/prometheus").exists():
        with tempfile.TemporaryDirectory() as download:
            subprocess.run(["apt-get", "download", "-qq", "prometheus"], cwd=download, check=True)
            subprocess.run(["dpkg-deb", "-x", next(Path(download).glob("*.deb")), root], check=True)
    return root / "usr/bin"


def ringtail(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([BUILD / "bin/ringtail", "--json", *arguments]))


def start(stack: ExitStack, *command: str | Path) -> "subprocess.Popen[str]":
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(process.terminate)
    return process


def start_prometheus(stack: ExitStack, programs: Path, home: Path, target: str) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (home / "prometheus.yml").write_text(json.dumps({"scrape_configs": [
        {"job_name": "ringtail", "scrape_interval": "1s",
         "static_configs": [{"targets": [target]}]}]}))
    start(stack, programs / "prometheus", f"--config.file={home}/prometheus.yml",
          f"--storage.tsdb.path={home}/data", f"--web.listen-address={address}", "--log.level=warn")
    return address


def query(address: str, expression: str, label: str) -> dict[str, float]:
    url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
    try:
        with DIRECT.open(url, timeout=10) as answer:
            rows = json.load(answer)["data"]["result"]
    except OSError:
        return {}  # It is still starting.
    return {row["metric"][label]: float(row["value"][1]) for row in rows}


def await_answer(address: str, expression: str, label: str, expected: dict[str, float]) -> None:
    deadline = time.monotonic() + 120
    while (found := query(address, expression, label)) != expected:
        assert time.monotonic() < deadline, f"{expression} is {found}, not {expected}"
        time.sleep(0.5)
    print(f"{expression}: {len(found)} series, as expected")


def main(stack: ExitStack) -> None:
    programs = unpack_prometheus()
    subprocess.run(["cmake", "--build", BUILD, "--target", "fleet_workload"], check=True)
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    os.environ["RINGTAIL_HOME"] = str(home)
    start(stack, BUILD / "bin/ringtaild")
    while not any(path.is_socket() for path in home.rglob("*")):
        time.sleep(0.1)
    # A flight recorder writes nothing, and its snapshot then says what the metrics must be.
    ringtail("create", "web", "--snapshot", "-o", f"{home}/trace")
    ringtail("add-context", "-t", "vpid", "-t", "vtid", "-t", "procname")
    ringtail("enable-event", "web:*,db:*,store:*,ringtail:*")
    ringtail("start")
    metrics = start(stack, BUILD / "bin/ringtail", "--json", "metrics", "web", "--port", "0")
    assert metrics.stdout is not None
    url = json.loads(metrics.stdout.readline())["url"]
    address = start_prometheus(stack, programs, home, urllib.parse.urlsplit(url).netloc)

    subprocess.run([BUILD / "examples/service"], check=True, stdout=subprocess.DEVNULL)
    # It has to live on, since a counter goes with its process.
    workload = stack.enter_context(subprocess.Popen(
        [BUILD / "tests/bin/fleet_workload"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        text=True))
    assert workload.stdin is not None and workload.stdout is not None
    stack.callback(workload.stdin.close)
    for order in ("open 1", "finish 1", f"name {UNRULY_NAME}"):
        print(order, file=workload.stdin, flush=True)
        workload.stdout.readline()
    ringtail("snapshot", "record")
    stats = ringtail("stats", f"{home}/trace")
    assert stats["count"] > 1000 and stats["lost"]["events"] == 0, stats

    await_answer(address, "ringtail_events_total", "event",
                 {row["name"]: row["count"] for row in stats["events"]})
    await_answer(address, "ringtail_span_duration_seconds_count", "span",
                 {row["name"]: row["count"] for row in stats["spans"]})
    await_answer(address, "round(ringtail_span_duration_seconds_sum * 1e9)", "span",
                 {row["name"]: row["total_ns"] for row in stats["spans"]})
    await_answer(address, 'ringtail_value{counter="web:lines"}', "process", {UNRULY_NAME: 3})
    await_answer(address, "sum by (session) (ringtail_lost_events_total)", "session", {"web": 0})
    medians = query(address, "histogram_quantile(0.5, ringtail_span_duration_seconds_bucket)",
                    "span")
    for row in stats["spans"]:
        # Within a bucket, of which the first ends at 1 µs.
        assert row["count"] < 100 or row["p50_ns"] < 1000 or (
            0.39 < medians[row["name"]] * 1e9 / row["p50_ns"] < 2.6), (row, medians)
    with DIRECT.open(url, timeout=10) as page:
        subprocess.run([programs / "promtool", "check", "metrics"], input=page.read(), check=True)
    print("promtool finds no fault")


if __name__ == "__main__":
    with ExitStack() as cleanup:
        main(cleanup)
