"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only a patched build of its own."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.browser import LAPTOP, PATIENCE_MS


class Firefox:
    def __init__(self, socket, base_url):
        self._socket, self._base_url, self.errors = socket, base_url, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self._tab, viewport=LAPTOP)

    def goto(self, path):
        self._call("browsingContext.navigate", context=self._tab, url=self._base_url + path, wait="complete")

    def wait_for(self, expression):
        """The value of a JavaScript expression, once it is truthy."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (value := self._evaluate(f"JSON.stringify(({expression}) || undefined)").get("value")):
            assert time.monotonic() < deadline, f"Never true: {expression}"
            time.sleep(0.05)
        return json.loads(value)

    def text(self, selector, containing=""):
        return self.wait_for(f"{_element(selector, containing)}?.textContent")

    def click(self, selector, containing="", across=0.5, down=0.5):
        box = self.wait_for(f"{_element(selector, containing)}?.getBoundingClientRect()")
        place = {"x": round(box["x"] + across * box["width"]), "y": round(box["y"] + down * box["height"])}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": [{"type": "pointerMove", **place}, *presses]}
        self._call("input.performActions", context=self._tab, actions=[mouse])

    def choose_file(self, selector, path):
        found = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"!!{found}")
        element = {"sharedId": self._evaluate(found)["sharedId"]}
        self._call("input.setFiles", context=self._tab, element=element, files=[str(path)])

    def _evaluate(self, expression):
        target = {"context": self._tab}
        return self._call("script.evaluate", expression=expression, target=target, awaitPromise=True)[
            "result"
        ]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


def _element(selector, containing=""):
    return (
        f"[...document.querySelectorAll({json.dumps(selector)})].find((each) => "
        f"each.checkVisibility() && !each.disabled && each.textContent.includes({json.dumps(containing)}))"
    )


@contextmanager
def firefox(profile, base_url):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "These tests need Firefox on PATH."
    # With no DNS, Firefox still reaches loopback, and its own services call nobody.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    log = profile / "log"
    with log.open("w") as errors, subprocess.Popen(command, stdout=errors, stderr=errors) as process:
        try:
            while not (address := re.search(r"ws://\S+(?=\n)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            with connect(f"{address[0]}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket, base_url)
        finally:
            process.terminate()
