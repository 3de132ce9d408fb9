"""Serving a web application on this machine only."""

import os
import socket

import uvicorn
from fastapi import FastAPI

from rig.system.errors import RigError


def listen(port: int) -> tuple[socket.socket, str]:
    """A socket on loopback, and its address. Port 0 takes any that is free."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise RigError(f"cannot listen on port {port}: {reason}", "Try another --port.") from error
    return listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


def server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, loop="asyncio", log_level="warning", lifespan="off"))
