"""OpenTelemetry's own schema decodes what `export` writes and sends, and encodes the answers."""

import importlib
import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[1]).resolve()
SCHEMA = BUILD / "opentelemetry"


def run_with_the_schema() -> None:
    if not (SCHEMA / "bin/python").exists():
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if conda is None:
            sys.exit("This needs micromamba, mamba or conda, to install opentelemetry-proto.")
        subprocess.run([conda, "create", "-q", "-y", "-p", SCHEMA, "--override-channels", "-c",
                        "conda-forge", "opentelemetry-proto"], check=True)
    os.execv(SCHEMA / "bin/python", [str(SCHEMA / "bin/python"), "-B", *sys.argv])


def messages() -> Any:
    return importlib.import_module("opentelemetry.proto.collector.trace.v1.trace_service_pb2")


def ringtail(*arguments: str, status: int = 0) -> Any:
    done = subprocess.run([BUILD / "bin/ringtail", "--json", *arguments], capture_output=True)
    assert done.returncode == status, done
    return json.loads(done.stdout.splitlines()[-1])


def decode(data: bytes) -> list[tuple[Any, Any]]:
    """Each span with its resource."""
    request = messages().ExportTraceServiceRequest.FromString(data)
    size = request.ByteSize()
    request.DiscardUnknownFields()
    assert request.ByteSize() == size, "the schema lacks some of the fields"
    return [(each.resource, span) for each in request.resource_spans
            for scope in each.scope_spans for span in scope.spans]


def plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [plain(item) for item in value.array_value.values]
    return getattr(value, kind)


def attributes(owner: Any) -> dict[str, Any]:
    found = {each.key: plain(each.value) for each in owner.attributes}
    assert len(found) == len(owner.attributes), "a key is there twice"
    return found


def check_against_stats(trace: str) -> None:
    ringtail("export", "-o", trace + ".otlp", trace)
    spans = [span for _, span in decode(Path(trace + ".otlp").read_bytes())]
    totals: Counter[str] = Counter()
    by_id = {span.span_id: span for span in spans}
    assert len(by_id) == len(spans) > 1000
    for span in spans:
        totals[span.name] += span.end_time_unix_nano - span.start_time_unix_nano
        assert len(span.trace_id) == 16 and len(span.span_id) == 8
        assert not span.parent_span_id or by_id[span.parent_span_id].trace_id == span.trace_id
        assert span.name != "ringtail:work_for" or span.parent_span_id
    assert totals == {row["name"]: row["total_ns"] for row in ringtail("stats", trace)["spans"]}
    print(f"{len(spans)} spans agree with stats")


def check_values(trace: str) -> None:
    ringtail("export", "-o", trace + ".otlp", trace)
    found = decode(Path(trace + ".otlp").read_bytes())
    spans = {span.name: span for _, span in found}
    assert attributes(found[0][0])["service.name"] == "fleet_workload"
    assert {span.trace_id.hex() for span in spans.values()} == {"0123456789abcdef" * 2}
    assert spans["web:request"].parent_span_id.hex() == "00000000000000aa"
    query = spans["db:query"]
    expected = {"table": "caf\u00e9\ufffd", "rows": [3, -4], "none": [], "big": str(2**64 - 1),
                "cost": 0.5}
    assert {key: attributes(query)[key] for key in expected} == expected, query
    assert query.flags == 1 and query.kind == query.SPAN_KIND_INTERNAL
    event = query.events[0]
    assert event.name == "db:hit" and attributes(event)["page"] == 0
    assert query.start_time_unix_nano <= event.time_unix_nano <= query.end_time_unix_nano
    print("ids, attributes and events are as recorded")


def check_endpoint(trace: str) -> None:
    batches: list[int] = []

    class Receiver(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            assert self.path == "/v1/traces"
            assert self.headers["Content-Type"] == "application/x-protobuf"
            batches.append(len(decode(self.rfile.read(int(self.headers["Content-Length"])))))
            answer = messages().ExportTraceServiceResponse()
            if len(batches) == 2:
                answer.partial_success.rejected_spans = 7
                answer.partial_success.error_message = "over quota"
            self.send_response_only(503 if len(batches) == 1 else 200)
            self.send_header("Content-Length", str(answer.ByteSize()))
            self.end_headers()
            self.wfile.write(answer.SerializeToString())

    pem = trace + ".pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem + ".key", "-out", pem],
                   check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, pem + ".key")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        export = ["export", trace, "--endpoint", f"https://127.0.0.1:{server.server_port}"]
        assert "certificate" in ringtail(*export, status=1)["error"]["message"] and not batches
        said = json.dumps(ringtail(*export, "--tls-ca", pem, status=1))
        server.shutdown()
    count = sum(row["count"] for row in ringtail("stats", trace)["spans"])
    assert sum(batches[1:]) == count and max(batches) == 512, batches
    assert f"accepted {count - 7:,} spans and rejected 7" in said and "over quota" in said, said
    print(f"{len(batches)} requests over TLS, with a retry and a partial success")


def main(home: str) -> None:
    os.environ.update(RINGTAIL_HOME=home, no_proxy="*")
    subprocess.run(["cmake", "--build", BUILD, "--target", "fleet_workload"], check=True)
    for name, program in (("service", "examples/service"), ("values", "tests/bin/fleet_workload")):
        subprocess.run([BUILD / "bin/ringtail", "record", "-o", f"{home}/{name}", BUILD / program],
                       input=b"open 1\nfinish 1\n", capture_output=True, check=True)
    check_against_stats(f"{home}/service")
    check_values(f"{home}/values")
    check_endpoint(f"{home}/service")


if __name__ == "__main__":
    if Path(sys.prefix).resolve() != SCHEMA:
        run_with_the_schema()
    with tempfile.TemporaryDirectory() as directory:
        main(directory)
