"""The timeline as a person uses it, and the commands that make and check it."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from browsers import TIMEOUT, Browser

# Resolves once the page has had nothing to do for two frames.
SETTLED = """new Promise((resolve) => {
  let idle = 0;
  const look = () => {
    idle = document.body.getAttribute('aria-busy') === 'false' &&
        !document.getElementById('loading') ? idle + 1 : 0;
    const failure = document.getElementById('failure').textContent || document.body.dataset.error;
    return idle > 2 || failure ? resolve(failure || '') : requestAnimationFrame(look);
  };
  look();
})"""


class Ringtail:
    def __init__(self, build: Path, home: Path) -> None:
        self.program = build / "bin/ringtail"
        self.home = home
        self.environment = {**os.environ, "RINGTAIL_HOME": str(home), "TMPDIR": str(home)}

    def run(self, *words: object, status: int = 0) -> str:
        done = subprocess.run([self.program, *map(str, words)], env=self.environment, cwd=self.home,
                              capture_output=True, text=True, timeout=TIMEOUT)
        assert done.returncode == status, f"{words} ended with {done.returncode}: {done.stderr}"
        return done.stdout

    def json(self, *words: object) -> Any:
        return json.loads(self.run(words[0], "--json", *words[1:]))

    def report(self, *words: object, status: int = 0) -> str:
        """Returns its address."""
        self.run("report", "-o", self.home / "report.html", *words, status=status)
        return (self.home / "report.html").as_uri()

    @contextlib.contextmanager
    def serving(self, *words: object, browser: str = "") -> Iterator[tuple[str, int]]:
        """Gives the address and the process id of `ringtail ui`."""
        command = [str(self.program), "ui", "--json", *map(str, words)]
        with subprocess.Popen(command + ([] if browser else ["--no-open"]), stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL,
                              env={**self.environment, "BROWSER": browser}) as server:
            try:
                assert server.stdout is not None
                yield json.loads(server.stdout.readline())["url"], server.pid
            finally:
                server.kill()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def duration_text(nanoseconds: float) -> str:
    """As the page has it."""
    size, unit = next(((size, unit) for size, unit in ((1e9, "s"), (1e6, "ms"), (1e3, "µs"))
                       if nanoseconds >= size * 0.9995), (1, "ns"))
    number = nanoseconds / size
    digits = 0 if size == 1 or number >= 99.95 else 1 if number >= 9.995 else 2
    return f"{number * (1 + 1e-15):.{digits}f} {unit}"


class Page:
    """Each action returns once the page has answered it, and fails if the page has."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser

    def settle(self) -> None:
        failure = self.browser.evaluate(SETTLED)
        assert not failure, failure

    def open(self, url: str) -> None:
        self.browser.go("about:blank")
        self.browser.move(0, 0)
        self.browser.go(url)
        self.browser.evaluate(
            "addEventListener('error', (event) => document.body.dataset.error = event.message)")
        self.settle()

    def resize(self, width: int, height: int) -> None:
        self.browser.resize(width, height)
        wait_until(lambda: self.browser.evaluate("innerWidth") == width)
        self.settle()

    def each(self, selector: str, expression: str, having: str = "") -> list[Any]:
        """The expression for each element `e` that is shown and has some text."""
        return list(self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].filter((e) => "
            f"e.getClientRects().length && e.textContent.includes({json.dumps(having)}))"
            f".map((e, place) => {expression})"))

    def texts(self, selector: str) -> list[str]:
        return [" ".join(text.replace("\u202f", "").split())
                for text in self.each(selector, "e.innerText")]

    def text(self, selector: str) -> str:
        return " ".join(self.texts(selector))

    def box(self, selector: str, having: str = "") -> dict[str, float]:
        boxes = self.each(selector, "({...e.getBoundingClientRect().toJSON()})", having)
        assert boxes, f"there is no {selector} with '{having}'"
        return dict(boxes[0])

    def address(self) -> dict[str, list[str]]:
        return parse_qs(self.browser.evaluate("location.hash")[1:])

    def period(self) -> tuple[int, int]:
        begin, end = self.address()["t"][0].split(",")
        return int(begin), int(end)

    def x_of(self, moment: float) -> int:
        (begin, end), left = self.period(), self.box("#corner")["right"]
        width = self.box("#canvas")["right"] - left
        return round(left + (moment - begin) / (end - begin) * width)

    def y_of(self, lane: str, row: int = 0) -> int:
        """Of a row of spans or, for -1, of the lane's last row."""
        label = self.box(".label:not(.group)", lane)
        return round(label["bottom"] - 9 if row < 0 else label["top"] + 11 + 18 * row)

    def colour_at(self, x: int, y: int) -> list[int]:
        top = round(self.box("#canvas")["top"])
        return list(self.browser.evaluate("[...document.getElementById('canvas').getContext('2d')"
                                          f".getImageData({x}, {y - top}, 1, 1).data]"))[:3]

    def hover(self, x: int, y: int) -> str:
        self.browser.move(x, y)
        self.settle()
        return self.text("#tip")

    def click_at(self, x: int, y: int) -> None:
        self.browser.move(x, y)
        self.browser.button(x, y, True)
        self.browser.button(x, y, False)
        self.settle()

    def click(self, selector: str, having: str = "") -> None:
        self.each(selector, "place || e.scrollIntoView({block: 'nearest'}) || 0", having)
        box = self.box(selector, having)
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        self.browser.move(*start)
        self.browser.button(*start, True)
        self.browser.move(*end)
        self.browser.button(*end, False)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.browser.key(key.removeprefix("Shift+"), key.startswith("Shift+"))
        self.settle()

    def search(self, text: str) -> str:
        """As if it were pasted. Returns what the page says of it."""
        self.browser.evaluate(f"((box) => {{ box.value = {json.dumps(text)}; box.dispatchEvent("
                              "new Event('input')); })(document.getElementById('search'))")
        self.settle()
        return self.text("#found")

    def back(self) -> None:
        before = self.address()
        self.browser.evaluate("history.back()")
        wait_until(lambda: self.address() != before)
        self.settle()
