"""Keeping an agent that follows its backend's redirects on the way through the rig."""

from urllib.parse import urljoin

import httpx


class Routes:
    def __init__(self, forward: str) -> None:
        self._root = forward.partition("?")[0].rstrip("/")
        self._origin = httpx.URL(self._root)
        self._prefix = self._origin.raw_path.decode().rstrip("/")
        self._beside: set[str] = set()

    def to_backend(self, target: str) -> str:
        """The slash keeps any request from naming another host."""
        root = self._root.removesuffix(self._prefix) if target in self._beside else self._root
        return f"{root}/{target.removeprefix('/')}"

    def to_agent(self, location: str, asked: str) -> str | None:
        """The target under which the rig serves a place, or None for one on another server."""
        try:
            url, own = httpx.URL(urljoin(self.to_backend(asked), location)), self._origin
        except (ValueError, httpx.InvalidURL):
            return None
        if (url.scheme, url.host, url.port) != (own.scheme, own.host, own.port):
            return None
        target = url.raw_path.decode()
        if target.startswith(f"{self._prefix}/"):
            return target.removeprefix(self._prefix)
        self._beside.add(target)
        return target
