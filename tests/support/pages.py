"""Headless Chromium, and a dashboard for it to open."""

import contextlib
import os
import threading

import httpx
from playwright.sync_api import sync_playwright

from rig.report.dashboard.access import new_token
from rig.report.dashboard.app import dashboard
from rig.system import loopback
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
    """Its address as `rig serve` prints it, with the token."""
    (listener, url), token = loopback.listen(0), new_token()
    server = loopback.server(dashboard(folder, token))
    (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
    try:
        yield f"{url}/?token={token}"
    finally:
        server.should_exit = server.force_exit = True
        thread.join()


@contextlib.contextmanager
def visitor(url):
    """A client that has opened the printed address, and holds its cookies."""
    with httpx.Client(base_url=url.partition("?")[0], trust_env=False, timeout=60) as client:
        client.get(url).raise_for_status()
        yield client
