"""The language model's address: the one in LLM_URL, or else that of a llama.cpp started here."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
from smol import smol

HERE = Path(__file__).parent


@contextlib.contextmanager
def language_model() -> Iterator[str]:
    if url := os.environ.get("LLM_URL"):
        yield url
        return
    if not (program := shutil.which("llama-server")):
        sys.exit("Put llama.cpp's llama-server on the PATH, or name another model in LLM_URL.")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    # Half of the cores are left for hearing and speaking, which must keep time.
    threads = max(1, (os.cpu_count() or 2) // 2)
    command = ["nice", program, "--model", smol("1.7B", "Q4_0"), "--port", port, "--parallel", 1]
    command += ["--threads", threads, "--ctx-size", 2048, "--cache-ram", 0]
    command += ["--jinja", "--chat-template-file", HERE / "chat.jinja"]
    with (
        (HERE / "llama.log").open("w") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as server,
    ):
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    sys.exit(f"llama-server stopped. See {log.name}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(url: str) -> bool:
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False
