"""libwebrtc as the far end: headless Chromium answers the offer."""

import json
import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rig.audio.files import write_wav
from tests.support.programs import installed, running
from tests.support.speech import HOURS, spoken

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--autoplay-policy=no-user-gesture-required",
    "--allow-loopback-in-peer-connection",
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
]
NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def on_loopback(body):
    description = json.loads(body)
    description["sdp"] = re.sub(r"a=candidate:(?!.* 127\.0\.0\.1 ).*\n", "", description["sdp"])
    return json.dumps(description).encode()


@pytest.fixture
def browser(tmp_path):
    offers, answers, waiting = queue.Queue(), queue.Queue(), threading.Event()
    write_wav(tmp_path / "reply.wav", spoken(HOURS))
    files = {
        "/": Path(__file__).with_name("browser_agent.html"),
        "/reply.wav": tmp_path / "reply.wav",
    }

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/offered":
                waiting.set()
                self.reply(offers.get(timeout=120))
            else:
                self.reply(files[self.path].read_bytes() if self.path in files else b"")

        def do_POST(self):
            body = on_loopback(self.rfile.read(int(self.headers["Content-Length"])))
            (offers if self.path == "/offer" else answers).put(body)
            self.reply(answers.get(timeout=60) if self.path == "/offer" else b"")

        def reply(self, body):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, profile = f"http://127.0.0.1:{server.server_port}", f"--user-data-dir={tmp_path}/p"
        with running([installed("chromium", "chromium-browser"), *FLAGS, NO_NAMES, profile, url]):
            assert waiting.wait(120)
            yield f"{url}/offer"
        server.shutdown()


@pytest.mark.large
def test_chromium_hears_the_caller_replies_and_hangs_up(place, browser):
    text = "turns: [{say: 'When are you open?', expect: {says: Monday to Friday, hangs_up: true}}]"
    (call,) = place(browser, text).calls
    assert (call.verdict, call.codec) == ("pass", "opus"), call
    assert "Chrome" in call.meta["browser"]
