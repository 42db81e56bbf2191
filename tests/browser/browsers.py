"""Chromium and Firefox behind one interface, with real input events and no network of their own."""

import abc
import base64
import contextlib
import fcntl
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

TIMEOUT = 120

# Each key's code for Chromium, and its character for WebDriver.
SPECIAL_KEYS = {
    "Tab": (9, "\ue004"), "Enter": (13, "\ue006"), "Shift": (16, "\ue008"),
    "Escape": (27, "\ue00c"), "ArrowLeft": (37, "\ue012"), "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"), "ArrowDown": (40, "\ue015"),
}


class Browser(abc.ABC):
    process: subprocess.Popen[bytes]

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @abc.abstractmethod
    def go(self, url: str) -> None:
        """Returns once the document has loaded."""

    @abc.abstractmethod
    def evaluate(self, expression: str) -> Any:
        """Waits for it if it is a promise."""

    @abc.abstractmethod
    def resize(self, width: int, height: int) -> None: ...

    @abc.abstractmethod
    def move(self, x: int, y: int) -> None: ...

    @abc.abstractmethod
    def button(self, x: int, y: int, is_down: bool) -> None: ...

    @abc.abstractmethod
    def wheel(self, x: int, y: int, down: int) -> None: ...

    @abc.abstractmethod
    def key(self, key: str, shift: bool) -> None: ...

    @abc.abstractmethod
    def screenshot(self) -> bytes: ...


class Chromium(Browser):
    """Through the DevTools protocol, on a socket that only the browser has."""

    def __init__(self, profile: Path) -> None:
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(TIMEOUT)
        above = fcntl.fcntl(theirs, fcntl.F_DUPFD_CLOEXEC, 10)
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium "$@" 3<&{above} 4>&{above}', "bash", "--headless",
             "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={profile}",
             "about:blank"],
            pass_fds=[above], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            start_new_session=True, env={**os.environ, "HOME": str(profile)})
        os.close(above)
        theirs.close()
        self.unread = b""
        self.count = 0
        self.session: dict[str, str] = {}
        self.has_loaded = False
        self.is_pressed = False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.socket.close()
        super().close()

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = self.socket.recv(1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.has_loaded |= message.get("method") == "Page.loadEventFired"
        return message

    def call(self, method: str, **parameters: object) -> Any:
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters, **self.session}
        self.socket.sendall(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        if "error" in message or "exceptionDetails" in message["result"]:
            raise RuntimeError(f"{method}: {message}")
        return message["result"]

    def go(self, url: str) -> None:
        self.has_loaded = False
        self.call("Page.navigate", url=url)
        while not self.has_loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, awaitPromise=True,
                         returnByValue=True)["result"].get("value")

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)

    def move(self, x: int, y: int) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y,
                  button="left" if self.is_pressed else "none")

    def button(self, x: int, y: int, is_down: bool) -> None:
        self.is_pressed = is_down
        self.call("Input.dispatchMouseEvent", type="mousePressed" if is_down else "mouseReleased",
                  x=x, y=y, button="left", clickCount=1)

    def wheel(self, x: int, y: int, down: int) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=down)

    def key(self, key: str, shift: bool) -> None:
        code = SPECIAL_KEYS[key][0] if key in SPECIAL_KEYS else 32 if key == " " else 0
        text = "\r" if key == "Enter" else "" if key in SPECIAL_KEYS else key
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      text=text if kind == "keyDown" else "", modifiers=8 if shift else 0)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


class Firefox(Browser):
    """Through Marionette, its own protocol for WebDriver's commands."""

    PREFERENCES = {
        "marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False, "network.trr.mode": 5,
        "network.connectivity-service.enabled": False, "dom.ipc.processPrelaunch.enabled": False,
    }

    def __init__(self, profile: Path) -> None:
        profile.mkdir()
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in self.PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True,
            env={**os.environ, "HOME": str(profile)})
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + TIMEOUT
        while not port.exists() or not port.read_text():
            if time.monotonic() > deadline or self.process.poll() is not None:
                super().close()
                raise RuntimeError("Firefox did not start")
            time.sleep(0.05)
        self.socket = socket.create_connection(("127.0.0.1", int(port.read_text())), TIMEOUT)
        self.reader = self.socket.makefile("rb")
        self.receive()
        self.call("NewSession")
        self.call("SetTimeouts", script=1000 * TIMEOUT)

    def close(self) -> None:
        self.reader.close()
        self.socket.close()
        super().close()

    def receive(self) -> Any:
        length = b""
        while (digit := self.reader.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self.reader.read(int(length)))

    def call(self, command: str, **parameters: object) -> Any:
        request = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(request), request))
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error}")
        return result

    def act(self, kind: str, *actions: object) -> None:
        self.call("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def go(self, url: str) -> None:
        self.call("Navigate", url=url)

    def evaluate(self, expression: str) -> Any:
        return self.call("ExecuteScript", script=f"return ({expression});", args=[])["value"]

    def resize(self, width: int, height: int) -> None:
        across, down = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.call("SetWindowRect", width=width + across, height=height + down)

    def move(self, x: int, y: int) -> None:
        self.act("pointer", {"type": "pointerMove", "x": x, "y": y})

    def button(self, x: int, y: int, is_down: bool) -> None:
        self.act("pointer", {"type": "pointerDown" if is_down else "pointerUp", "button": 0})

    def wheel(self, x: int, y: int, down: int) -> None:
        self.act("wheel", {"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": down})

    def key(self, key: str, shift: bool) -> None:
        keys = [SPECIAL_KEYS[each][1] if each in SPECIAL_KEYS else each
                for each in ["Shift"] * shift + [key]]
        self.act("key", *({"type": "keyDown", "value": each} for each in keys),
                 *({"type": "keyUp", "value": each} for each in reversed(keys)))

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("TakeScreenshot", full=False)["value"])
