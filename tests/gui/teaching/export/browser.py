"""Drives headless Chromium through the DevTools protocol, over pipes instead of a socket."""

import base64
import json
import os
import shutil
import signal
import time
from contextlib import contextmanager
from itertools import count

CHROMIUM_PATH = shutil.which("chromium")
TIMEOUT_SECONDS = 60
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    " ": 32,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowRight": 39,
}


class BrowserPage:
    def __init__(self, commands, replies):
        self._commands, self._replies, self._message_ids = commands, replies, count(1)
        self._buffer, self._session, self.events = b"", {}, []
        target = self.send_command("Target.createTarget", url="about:blank")
        self._session = self.send_command("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send_command(f"{domain}.enable")

    def send_command(self, method, **parameters):
        message_id = next(self._message_ids)
        message = {"id": message_id, "method": method, "params": parameters} | self._session
        self._commands.write(json.dumps(message).encode() + b"\0")
        self._commands.flush()
        while (reply := self._read_message()).get("id") != message_id:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def _read_message(self):
        while b"\0" not in self._buffer:
            chunk = self._replies.read1(2**20)
            assert chunk, "Chromium has exited"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        return json.loads(message)

    def open_file(self, path, size=(1280, 720), pixel_ratio=1):
        width, height = size
        self.send_command(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=pixel_ratio,
            mobile=width < 500,
        )
        self.send_command("Page.navigate", url="about:blank")
        self.send_command("Page.navigate", url=path.as_uri())
        self.wait_for_scene()

    def evaluate_script(self, expression):
        result = self.send_command(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        script = f"new Promise(requestAnimationFrame).then(() => Boolean({condition}))"
        while not self.evaluate_script(script):
            assert self.list_errors() == [] and time.monotonic() < deadline, condition

    def wait_for_scene(self):
        self.wait_until("document.querySelector('main')?.ariaBusy === 'false'")

    def get_property(self, selector, name="innerText"):
        return self.evaluate_script(f"document.querySelector({json.dumps(selector)}).{name}")

    def click_element(self, selector):
        self.get_property(selector, "scrollIntoView({block: 'nearest'})")
        box = self.get_property(selector, "getBoundingClientRect().toJSON()")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind in ("mousePressed", "mouseReleased"):
            self.send_command(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1
            )
        self.wait_for_scene()

    def press_key(self, key):
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        code = KEY_CODES.get(key) or ord(key)
        for kind in ("keyDown", "keyUp"):
            self.send_command(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code
            )
        self.wait_for_scene()

    def capture_screenshot(self):
        return base64.b64decode(self.send_command("Page.captureScreenshot")["data"])

    def list_errors(self):
        """Uncaught exceptions, and logged errors such as a Content-Security-Policy violation."""
        methods = ("Runtime.exceptionThrown", "Log.entryAdded")
        return [event["params"] for event in self.events if event["method"] in methods]

    def list_requested_urls(self):
        events = (each for each in self.events if each["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in events]


@contextmanager
def open_browser(profile_directory):
    (command_reader, command_writer), (reply_reader, reply_writer) = os.pipe(), os.pipe()
    sandbox_flags = ["--no-sandbox"] * (os.geteuid() == 0)  # Root cannot use the sandbox.
    process_id = os.posix_spawn(
        CHROMIUM_PATH,
        [CHROMIUM_PATH, *FLAGS, *sandbox_flags, f"--user-data-dir={profile_directory}"],
        os.environ,
        file_actions=[
            (os.POSIX_SPAWN_DUP2, command_reader, 3),
            (os.POSIX_SPAWN_DUP2, reply_writer, 4),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ],
    )
    os.close(command_reader)
    os.close(reply_writer)
    try:
        with os.fdopen(command_writer, "wb") as commands, os.fdopen(reply_reader, "rb") as replies:
            yield BrowserPage(commands, replies)
    finally:
        os.kill(process_id, signal.SIGTERM)
        os.waitpid(process_id, 0)
