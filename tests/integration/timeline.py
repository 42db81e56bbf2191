"""All of the timeline's tests, and traces that were really recorded, in Chromium and Firefox."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/browser"))

from browsers import Chromium, Firefox  # noqa: E402
from page import Page, Ringtail, duration_text  # noqa: E402

BUILD = Path(sys.argv[1]).resolve()
SERVICE = BUILD / "examples/service"


def check_causes(page: Page, ringtail: Ringtail, url: str, trace: Path) -> None:
    """The page says of the slowest requests what `why` does, line for line."""
    page.open(url)
    assert page.texts(".label .title")[0].startswith("service ("), page.texts(".label")
    said = ringtail.run("why", "-e", "web:request", "--top", 10, trace).split("\n\n")[:10]
    for heading, *lines in (paragraph.splitlines() for paragraph in said):
        assert page.search(re.findall(r"number = \d+", heading)[0]) == "1 found"
        shown = [text.replace("µs", "us") for text in page.texts(".why .item")]
        assert shown == [" ".join(line.split()) for line in lines], (shown, lines)
        assert len(page.texts(".path .item")) == 3

    page.open(url + "#tab=flame")
    folded = ringtail.run("flame", "--folded", "-o", "-", trace).splitlines()
    total = duration_text(sum(int(line.split()[-1]) for line in folded))
    assert page.texts("#flame button")[0] == f"all{total}", (page.text("#flame"), total)


def check_loss(page: Page, ringtail: Ringtail, url: str, trace: Path) -> None:
    """With two small sub-buffers, the longest span is one that `stats` vouches for."""
    stats = ringtail.json("stats", trace)
    page.open(url + "#tab=latency")
    assert page.texts("#facts dd")[4] == f"{stats['lost']['events']:,} events"
    page.click(".max")
    slowest = stats["spans"][0]
    assert page.text("#details h2") == f"{slowest['name']} {duration_text(slowest['max_ns'])}"
    page.press("0")
    band = round(page.box("#peak")["top"])
    losses = {found for x in range(240, 1240, 40)
              for found in re.findall("Lost [0-9,]+ events from .*", page.hover(x, band))}
    assert len(losses) > 1, losses


def main() -> None:
    subprocess.run([ROOT / "dev", "need", "timeline"], check=True)
    for kind in ("chromium", "firefox"):
        subprocess.run([sys.executable, "-B", ROOT / "tests/browser/test_page.py", BUILD, kind],
                       check=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        ringtail = Ringtail(BUILD, home)
        subprocess.run(["cc", "-O2", "-pthread", "-o", home / "busy",
                        ROOT / "tests/bench/nested_spans.c", f"-I{ROOT}/shm/tracer/include",
                        f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lringtail"], check=True)
        ringtail.run("record", "-o", home / "lossy", "--subbuf-size", "4k", "--num-subbuf", 2, "--",
                     home / "busy", 3_000_000)
        checks = [(check_loss, home / "lossy")]
        if os.geteuid() == 0:
            ringtail.run("record", "-o", home / "why", "--why", "--", SERVICE)
            checks.append((check_causes, home / "why"))
        else:
            print("Not checked: the causes in a real trace, since tracing the kernel needs root")
        for make in (Chromium, Firefox):
            browser = make(home / make.__name__)
            try:
                browser.resize(1280, 860)
                for check, trace in checks:
                    with ringtail.serving(trace) as (url, _):
                        check(Page(browser), ringtail, url, trace)
                    check(Page(browser), ringtail, ringtail.report(trace), trace)
            finally:
                browser.close()
            print(f"{make.__name__} shows what stats, why and flame say")


if __name__ == "__main__":
    main()
