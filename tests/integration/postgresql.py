"""Debian's PostgreSQL, already running, is recorded by its own probes as the manual says."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RINGTAIL = Path(sys.argv[1]).resolve() / "bin/ringtail"
VERSIONS = Path("/usr/lib/postgresql")
NOBODY = 65534
TIME_LIMIT = 300
CLIENTS, TRANSACTIONS = 4, 500
# Those of pgbench's own script.
QUERIES_PER_TRANSACTION = 7
SLOW = "SELECT pg_sleep(0.3)"
WAITING = "UPDATE pgbench_branches SET bbalance = 0 WHERE bid = 1"


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIME_LIMIT
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Database:
    """A cluster of an ordinary user, with a socket in its own folder and none on the network."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.programs = max(VERSIONS.glob("*/bin/postgres")).parent

    def start(self, program: str, *words: str, **options: Any) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [self.programs / program, *words], cwd=self.home, text=True, user=NOBODY, group=NOBODY,
            extra_groups=[], env={"PGHOST": str(self.home), "PGDATABASE": "postgres"}, **options)

    def run(self, program: str, *words: str) -> str:
        with self.start(program, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
            output, errors = tool.communicate(timeout=TIME_LIMIT)
        assert tool.returncode == 0, errors
        return output

    def query(self, sql: str) -> str:
        return self.run("psql", "-XAtc", sql).strip()

    @contextlib.contextmanager
    def running(self) -> Iterator[int]:
        """Gives the pid of the server."""
        self.run("initdb", "--no-sync", "-D", "data")
        with open(self.home / "log", "w") as log, self.start(
                "postgres", "-D", "data", "-k", str(self.home), "--listen_addresses=", "-F",
                "--log_statement=all", "--log_lock_waits=on", "--deadlock_timeout=200ms",
                stderr=log) as server:
            try:
                wait_until(lambda: "ready to accept connections" in self.log())
                yield server.pid
            finally:
                server.send_signal(signal.SIGINT)

    def log(self) -> str:
        return (self.home / "log").read_text()

    def statements(self) -> list[str]:
        """All that it has been sent, by its own account."""
        return re.findall(r"LOG:  statement: (.*)", self.log())


def commands_of_manual(pid: int) -> list[list[str]]:
    page = (ROOT / "docs/stock-programs.md").read_text()
    block = page.split("```sh\n")[1].split("```")[0].replace("\\\n", "")
    return [[str(RINGTAIL), *shlex.split(line.replace("4242", str(pid)))[1:]]
            for line in block.splitlines()]


def wait_for_a_row(database: Database) -> int:
    """Has one session wait for a row that another has locked, and gives the pid of the other."""
    with database.start("psql", "-XAtq", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdin and holder.stdout
        print("BEGIN;\nUPDATE pgbench_branches SET bbalance = 1;\nSELECT pg_backend_pid();",
              file=holder.stdin, flush=True)
        pid = int(holder.stdout.readline())
        before = database.log().count("still waiting for ShareLock")
        with database.start("psql", "-Xqc", WAITING):
            wait_until(lambda: database.log().count("still waiting for ShareLock") > before)
            time.sleep(3)
            holder.communicate("COMMIT;\n", timeout=TIME_LIMIT)
    return pid


def check(database: Database, server: int, home: Path) -> None:
    environment = {"PATH": os.environ["PATH"], "RINGTAIL_HOME": str(home)}

    def answer(command: list[str], *more: str) -> str:
        return subprocess.run([*command, *more], env=environment, check=True, text=True,
                              stdout=subprocess.PIPE, timeout=TIME_LIMIT).stdout

    record, stats, why = commands_of_manual(server)
    database.run("pgbench", "-i", "-s", str(CLIENTS))
    before = len(database.statements())
    with subprocess.Popen(record, env=environment, text=True, stderr=subprocess.PIPE) as recording:
        try:
            assert recording.stderr
            assert any("Recording" in line for line in iter(recording.stderr.readline, ""))
            database.run("pgbench", "-c", str(CLIENTS), "-t", str(TRANSACTIONS))
            database.query(SLOW)
            holder = wait_for_a_row(database)
        finally:
            recording.send_signal(signal.SIGINT)
        summary = recording.communicate(timeout=TIME_LIMIT)[1]
    assert recording.returncode == 0 and ", 0 lost." in summary, summary

    sent = database.statements()[before:]
    assert len(sent) > CLIENTS * TRANSACTIONS * QUERIES_PER_TRANSACTION
    queries, = json.loads(answer(stats, "--json"))["spans"]
    assert (queries["name"], queries["count"]) == ("postgresql:query", len(sent)), queries["count"]
    longest = {group["value"]: group["max_ns"] for group in queries["by"]}
    assert max(longest, key=longest.__getitem__) == WAITING and longest[SLOW] >= 300_000_000

    explained = json.loads(answer(why, "--json"))["spans"][0]
    wait = explained["waits"][0]
    assert WAITING in explained["fields"], explained
    assert explained["blocked_ns"] > 0.9 * explained["duration_ns"], explained
    assert "XactLockTableWait" in wait["stack"] and wait["woken_by"]["tid"] == holder, wait

    explanation = answer(why, "--top", "1")
    assert "XactLockTableWait" in explanation and f"woken by postgres ({holder})" in explanation

    print(explanation)
    print(f"{len(sent)} queries were sent, and as many recorded")
    assert database.query("SELECT 1") == "1"


def install() -> None:
    """Debian's package makes a cluster for the system and starts it, which is not wanted here."""
    if any(VERSIONS.glob("*/bin/postgres")):
        return
    clusters = Path("/etc/postgresql")
    earlier = set(clusters.glob("*/*"))
    subprocess.run([ROOT / "dev", "need", "postgresql"], check=True)
    for cluster in set(clusters.glob("*/*")) - earlier:
        subprocess.run(["pg_dropcluster", "--stop", cluster.parent.name, cluster.name], check=True)


def main() -> None:
    if os.geteuid() != 0:
        sys.exit("Probes need root.")
    install()
    with tempfile.TemporaryDirectory() as cluster, tempfile.TemporaryDirectory() as home:
        os.chown(cluster, NOBODY, NOBODY)
        database = Database(Path(cluster))
        with database.running() as server:
            check(database, server, Path(home))


main()
