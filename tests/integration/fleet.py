"""Three hosts, one with its wall clock 5 s ahead, stream to a relay with a lake, which is killed
once. DuckDB, a Spark cluster and ClickHouse must then say of the lake what the traces say.

Each host is a network namespace, and all of it runs inside one more that has no way out.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
RINGTAIL = BUILD / "bin/ringtail"
CHDB = SOURCES / "build/chdb"
HOSTS = ("ann", "bob", "cy")
WRONG_HOST = "bob"
CALLS = 6000
RELAY = "10.77.0.1"
SPARK_MASTER = "spark://127.0.0.1:7077"

P99 = {"duckdb": "quantile_disc(duration_ns, 0.99)",
       "spark": "CAST(percentile_disc(0.99) WITHIN GROUP (ORDER BY duration_ns) AS BIGINT)",
       "clickhouse":
           "arraySort(groupArray(duration_ns))[toUInt64(ceil(count(duration_ns) * 99 / 100))]"}
OUT_OF_ORDER = """SELECT count(*) AS calls,
    sum(CASE WHEN r.timestamp_ns BETWEEN s.begin_ns AND s.end_ns THEN 0 ELSE 1 END) AS out_of_order
    FROM spans s JOIN "rpc:reply" r ON r.id = s.id WHERE r.host <> s.host"""

Rows = list[dict[str, Any]]


def questions(engine: str) -> list[str]:
    return [
        "SELECT host, event, count(*) AS n FROM events GROUP BY host, event ORDER BY host, event",
        f"""SELECT host, count(*) AS n, count(duration_ns) AS measured, {P99[engine]} AS p99_ns,
            sum(CAST(fields['number'] AS INTEGER)) AS numbers
            FROM spans GROUP BY host ORDER BY host""",
        OUT_OF_ORDER,
        """SELECT host, max(id) AS top, sum(cost) AS costs, max(note) AS said, max(parts) AS list
            FROM "rpc:reply" GROUP BY host ORDER BY host""",
        "SELECT max(fields['note']) AS note, max(fields['parts']) AS parts FROM events",
        "SELECT count(*) AS n, sum(events) AS total FROM threads",
        "SELECT count(*) AS n FROM gaps"]


def run(*command: object, **options: Any) -> str:
    return str(subprocess.check_output([str(word) for word in command], text=True, timeout=1800,
                                       **options))


def start(*command: object, **options: Any) -> "subprocess.Popen[str]":
    """Whatever is started ends with this process, the first of its pid namespace."""
    return subprocess.Popen([str(word) for word in command], text=True, stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, **options)


def expect_line(process: "subprocess.Popen[str]", beginning: str) -> None:
    assert process.stdout is not None
    line = process.stdout.readline()
    assert line.startswith(beginning), f"{process.args!r} says {line!r}, not {beginning!r}"


def tell_to_go_on(process: "subprocess.Popen[str]") -> None:
    print(file=process.stdin, flush=True)


def install() -> None:
    if not (BUILD / "bin/ringtail-sql").exists():
        sys.exit("This needs DuckDB, which ./dev installs with micromamba, mamba or conda.")
    run(SOURCES / "dev", "need", "fleet", *([] if shutil.which("npm") else ["npm"]))
    # Spark itself needs only Java and Python, and not the libraries of its data frames.
    run(SOURCES / "dev", "conda", "spark", "--no-deps", "pyspark=4.1")
    if not (CHDB / "node_modules/chdb").exists():
        run("npm", "install", "--prefix", CHDB, "--ignore-scripts", "chdb@3.4.0")


class Host:
    def __init__(self, name: str, number: int, root: Path) -> None:
        self.name = name
        self.address = f"10.77.0.{number + 2}"
        holder = start("unshare", "--net", "--uts", "sh", "-c", f"hostname {name}; echo up; cat")
        expect_line(holder, "up")
        self.holder = holder
        self.inside = ["nsenter", f"--target={holder.pid}", "--net", "--uts",
                       "env", f"RINGTAIL_HOME={root / name}"]
        (root / name).mkdir()
        run("ip", "link", "add", name, "up", "master", "lan", "type", "veth",
            "peer", "name", "eth0", "netns", holder.pid)
        run(*self.inside, "ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        run(*self.inside, "ip", "link", "set", "eth0", "up")

    def start_session(self) -> None:
        # The daemon, which the first command starts, is what reads the wall clock.
        faked = [f"LD_PRELOAD={next(Path('/usr/lib').glob('*/faketime/libfaketimeMT.so.1'))}",
                 "FAKETIME=+5", "FAKETIME_DONT_FAKE_MONOTONIC=1"]
        run(*self.inside, *(faked if self.name == WRONG_HOST else []), RINGTAIL,
            "create", "fleet", "--set-url", f"net://{RELAY}")
        for command in ("enable-event rpc:*", "add-context -t vpid -t vtid -t procname",
                        "enable-rotation --timer 1s", "start"):
            run(*self.inside, RINGTAIL, *command.split())

    def start_peer(self, root: Path, callee: "Host") -> "subprocess.Popen[str]":
        program = root / self.name / "peer"
        run("cc", "-o", program, Path(__file__).with_name("fleet_peer.c"), "-pthread",
            *(["-DNEWER"] if self.name == HOSTS[-1] else []), f"-I{SOURCES}/shm/tracer/include",
            f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lringtail")
        peer = start(*self.inside, program, callee.address, CALLS)
        expect_line(peer, "listening")
        return peer


def start_relay(root: Path) -> "subprocess.Popen[str]":
    with open(root / "relay.log", "a") as log:
        relay = start(BUILD / "bin/ringtail-relayd", "--insecure", "-C", f"tcp://{RELAY}:5342",
                      "--output", root / "traces", "--lake", root / "lake", stderr=log)
    expect_line(relay, "Listening")
    return relay


def record(root: Path) -> None:
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "lan", "up", "type", "bridge")
    run("ip", "address", "add", f"{RELAY}/24", "dev", "lan")
    relay = start_relay(root)
    hosts = [Host(name, number, root) for number, name in enumerate(HOSTS)]
    for host in hosts:
        host.start_session()
    peers = [host.start_peer(root, callee) for host, callee in zip(hosts, hosts[1:] + hosts[:1])]
    for peer in peers:
        tell_to_go_on(peer)
    for peer in peers:
        expect_line(peer, "halfway")
    relay.kill()
    relay.wait()
    time.sleep(1.5)
    relay = start_relay(root)
    for peer in peers:
        expect_line(peer, "done")
    for host, peer in zip(hosts, peers):
        tell_to_go_on(peer)
        assert peer.wait() == 0
        run(*host.inside, RINGTAIL, "destroy")
    deadline = time.monotonic() + 300
    while query("SELECT count(*) AS n FROM events", "--lake", root / "lake") != [
            [{"n": 3 * CALLS * len(HOSTS)}]]:
        assert time.monotonic() < deadline, (root / "relay.log").read_text()
        time.sleep(1)
    relay.terminate()
    assert relay.wait() == 0
    print(f"{len(list(root.glob('traces/*/*/archives/*')))} chunks are in the lake")


def results_in(output: str) -> list[Rows]:
    return [result["rows"] for result in map(json.loads, output.splitlines()) if "rows" in result]


def query(sql: str, *where: object) -> list[Rows]:
    return results_in(run(RINGTAIL, "query", "--json", sql, *where))


def schema_for(engine: str, lake: Path) -> list[str]:
    return list(json.loads(run(RINGTAIL, "lake", "schema", lake, "--for", engine,
                               "--json"))["statements"])


def ask_clickhouse(lake: Path) -> list[Rows]:
    script = """const session = new (require('chdb').Session)();
        for (const sql of JSON.parse(require('fs').readFileSync(0))) {
          console.log(session.query(sql, 'JSON').replaceAll('\\n', ''));
        }
        session.cleanup();"""
    statements = ["SET output_format_json_quote_64bit_integers = 0",
                  *schema_for("clickhouse", lake), *questions("clickhouse")]
    output = run("node", "-e", script, cwd=CHDB, input=json.dumps(statements))
    return [json.loads(line)["data"] for line in output.splitlines() if line]


def ask_spark(root: Path) -> list[Rows]:
    home = next((SOURCES / "build/conda/spark").rglob("pyspark/jars")).parent
    (root / "spark-defaults.conf").write_text(
        "spark.executor.memory 512m\nspark.cores.max 2\nspark.ui.enabled false\n"
        "spark.scheduler.minRegisteredResourcesRatio 1\nspark.sql.shuffle.partitions 2\n"
        "spark.scheduler.maxRegisteredResourcesWaitingTime 600s\nspark.network.timeout 600s\n"
        "spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1\n")
    os.environ.update(SPARK_HOME=str(home), SPARK_CONF_DIR=str(root), SPARK_LOCAL_IP="127.0.0.1",
                      SPARK_SUBMIT_OPTS="-XX:TieredStopAtLevel=1", PYSPARK_PYTHON=sys.executable,
                      SPARK_DAEMON_JAVA_OPTS="-XX:TieredStopAtLevel=1 -Dspark.worker.timeout=600")
    spark_class = [home / "bin/spark-class"]
    with open(root / "spark.log", "w") as log:
        start(*spark_class, "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1",
              stderr=log)
        deadline = time.monotonic() + 300
        while socket.socket().connect_ex(("127.0.0.1", 7077)) != 0:
            assert time.monotonic() < deadline, (root / "spark.log").read_text()
            time.sleep(0.5)
        for worker in ("first", "second"):
            start(*spark_class, "org.apache.spark.deploy.worker.Worker", "--cores", 1,
                  "--memory", "1g", "--work-dir", root / worker, SPARK_MASTER, stderr=log)
    # All in one application, which is slow to start. Its last statement is wrong.
    finished = subprocess.run(
        [RINGTAIL, "query", "--json", "--lake", root / "lake", "--spark", SPARK_MASTER],
        input=";\n".join([*questions("spark"), "SELECT cots FROM `rpc:reply`"]), text=True,
        capture_output=True, cwd=root, timeout=1800)
    print(finished.stderr, file=sys.stderr)
    assert finished.returncode == 1 and "`cost`" in finished.stderr
    assert all(any((root / worker).glob("app-*/*")) for worker in ("first", "second"))
    return results_in(finished.stdout)


def main(root: Path) -> None:
    socket.sethostname("localhost")
    os.environ.update(RINGTAIL_HOME=str(root), TMPDIR=str(root))
    record(root)
    lake = root / "lake"
    script = ";".join(questions("duckdb"))
    expected = query(script, root / "traces")
    assert [row["n"] for row in expected[0]] == [CALLS] * 3 * len(HOSTS), expected[0]
    assert [row["measured"] for row in expected[1]] == [CALLS] * len(HOSTS), expected[1]
    assert expected[2] == [{"calls": CALLS * len(HOSTS), "out_of_order": 0}], expected[2]
    uncorrected = query(OUT_OF_ORDER, root / "traces", "--clock-offset", f"{WRONG_HOST}=0")
    assert uncorrected[0][0]["out_of_order"] == 2 * CALLS, uncorrected
    print("The traces:", expected[1], expected[2])

    engines: dict[str, Callable[[], list[Rows]]] = {
        "DuckDB": lambda: query(script, "--lake", lake),
        "DuckDB with the printed schema": lambda: query(
            ";".join([*schema_for("duckdb", lake), script]), "--lake", lake),
        "ClickHouse": lambda: ask_clickhouse(lake),
        "Spark": lambda: ask_spark(root)}
    for name, ask in engines.items():
        found = ask()
        assert found == expected, f"{name} says\n{found}\nand the traces\n{expected}"
        print(f"{name} says the same")


if __name__ == "__main__":
    if os.getpid() != 1:
        install()
        os.execvp("unshare", ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]),
                              "--net", "--uts", "--pid", "--mount-proc", "--kill-child",
                              sys.executable, "-uB", *sys.argv])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        main(Path(directory))
