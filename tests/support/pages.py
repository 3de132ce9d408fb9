"""Headless Chromium, and a dashboard for it to open."""

import contextlib
import os
import threading

from playwright.sync_api import sync_playwright

from rig import serving
from rig.report.dashboard.app import dashboard
from tests.support.programs import installed

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextlib.contextmanager
def chromium():
    path = installed("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(
            executable_path=path, args=FLAGS, chromium_sandbox=not is_root
        )


@contextlib.contextmanager
def served(folder):
    listener, url = serving.listen(0)
    server = serving.server(dashboard(folder))
    (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
    try:
        yield url
    finally:
        server.should_exit = server.force_exit = True
        thread.join()
