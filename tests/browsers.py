"""Chromium and Firefox as they are installed, behind one small interface, so that a test runs in both.

Playwright drives only its own build of Firefox, so the installed one is driven by WebDriver BiDi.
"""

import base64
import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import chromium
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE = 60
FIREFOX_PREFERENCES = {
    # The page needs no network, so Firefox is to look up no host of its own either.
    "network.dns.disabled": True,
    "ui.useOverlayScrollbars": 1,
}
KEYS = {
    "Tab": "\ue004",
    "Shift": "\ue008",
    "Space": " ",
    "PageUp": "\ue00e",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class Tab:
    """A browser gives `js`, `move`, `down`, `up`, `press`, `touch`, `screenshot`, `close` and `problems`."""

    def each(self, selector, expression):
        """`expression` of `e`, for every element that matches."""
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent.trim()")

    def text(self, selector):
        return self.texts(selector)[0]

    def style(self, selector, name):
        return self.each(selector, f"getComputedStyle(e).getPropertyValue('{name}')")[0]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.js(f"Boolean({condition})"):
            assert time.monotonic() < deadline, (condition, self.problems)
            time.sleep(0.02)

    def next_frames(self):
        self.js("new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))")

    def box(self, selector, place=0):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[place]

    def spot(self, selector, across=0.5, down=0.5, place=0):
        """Scrolls an element into sight, and gives the pixel at these shares of its width and height."""
        element = f"document.querySelectorAll({json.dumps(selector)})[{place}]"
        self.js(f"{element}.closest('.bar') || {element}.scrollIntoView({{block: 'center'}})")
        self.next_frames()
        box = self.box(selector, place)
        return round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"])

    def point(self, *where, **place):
        self.move(*self.spot(*where, **place))

    def click(self, *where, **place):
        self.point(*where, **place)
        self.down()
        self.up()


class ChromiumTab(Tab):
    def __init__(self, browser, url, width, height, **options):
        self.problems = []
        self.page = page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", self.problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or self.problems.append(r.url))
        page.goto(url)
        self.move, self.down, self.up = page.mouse.move, page.mouse.down, page.mouse.up
        self.press, self.close = page.keyboard.press, page.close

    def js(self, expression):
        return json.loads(self.page.evaluate(_as_json(expression)))

    def touch(self, *points):
        """One finger lands on the first point, moves through the others, and lifts."""
        session = self.page.context.new_cdp_session(self.page)
        for place, (x, y) in enumerate(points):
            kind = "touchMove" if place else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def screenshot(self, path, whole=False):
        self.page.screenshot(path=path, full_page=whole)


class BiDi:
    def __init__(self, socket):
        self.socket, self.count, self.problems = socket, 0, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])

    def send(self, method, **params):
        self.count += 1
        self.socket.send(json.dumps({"id": self.count, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(PATIENCE))).get("id") != self.count:
            event = reply["params"]
            if reply["method"] == "log.entryAdded":
                self.problems.append(event["text"])
            elif event["context"] and not event["request"]["url"].startswith(("file:", "data:")):
                self.problems.append(event["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]


class FirefoxTab(Tab):
    def __init__(self, bidi, url, width, height, has_touch=False):
        self.bidi = bidi
        self.problems = bidi.problems = []
        self.context = bidi.send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})
        self._send("browsingContext.navigate", url=url, wait="complete")

    def _send(self, method, **params):
        return self.bidi.send(method, context=self.context, **params)

    def js(self, expression):
        target = {"context": self.context}
        done = self.bidi.send(
            "script.evaluate", expression=_as_json(expression), target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def _pointer(self, kind, *actions):
        source = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": actions}
        self._send("input.performActions", actions=[source])

    def move(self, x, y):
        self._pointer("mouse", {"type": "pointerMove", "x": x, "y": y})

    def down(self):
        self._pointer("mouse", {"type": "pointerDown", "button": 0})

    def up(self):
        self._pointer("mouse", {"type": "pointerUp", "button": 0})

    def touch(self, *points):
        first, *rest = ({"type": "pointerMove", "x": x, "y": y} for x, y in points)
        self._pointer(
            "touch", first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}
        )

    def press(self, chord):
        keys = [KEYS[name] for name in chord.split("+")]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def screenshot(self, path, whole=False):
        picture = self._send("browsingContext.captureScreenshot", origin="document" if whole else "viewport")
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    def close(self):
        self._send("browsingContext.close")


def _as_json(expression):
    return f"(async () => JSON.stringify((await ({expression})) ?? null))()"


@contextmanager
def in_chromium():
    """Gives a function that opens a tab: (url, width, height, **options)."""
    with chromium.launched() as browser:
        yield lambda *where, **options: ChromiumTab(browser, *where, **options)


@contextmanager
def in_firefox():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in FIREFOX_PREFERENCES.items()
        )
        Path(profile, "user.js").write_text("".join(lines))
        log = Path(profile, "log")
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                deadline = time.monotonic() + PATIENCE
                while not (listening := re.search(r"listening on (ws://\S+)\n", log.read_text())):
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.1)
                with connect(f"{listening[1]}/session", proxy=None, max_size=None) as socket:
                    bidi = BiDi(socket)
                    yield lambda *where, **options: FirefoxTab(bidi, *where, **options)
            finally:
                process.terminate()
