"""Who may use the dashboard: whoever has its token, from its own pages, on this machine."""

import re
import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::(\d+))?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # A kept copy would outlast the token, and could be of a recording that was since replaced.
    "Cache-Control": "no-store",
}
# This cookie opens nothing. It outlives the token, so that a rater with no name stays the same one.
_BROWSER = "rig-browser"
_BROWSER_ID = re.compile(r"[0-9a-f]{32}")
_YEAR_S = 365 * 24 * 3600
# A browser holds the token's cookie back on a link from another site, until a click on this one.
_FROM_ELSEWHERE = """<!doctype html><title>voicerig</title>
<p>This link to the dashboard came from another site.
<button onclick="location.search += '&amp;opened'">Open it</button>"""

_Answer = Callable[[Request], Awaitable[Response]]


def new_token() -> str:
    return secrets.token_hex(24)


def guard(token: str) -> Callable[[Request, _Answer], Awaitable[Response]]:
    """Middleware. It leaves the id of the browser in the request's `state.browser`."""

    def is_token(given: str) -> bool:
        return secrets.compare_digest(given.encode(), token.encode())

    async def admit(request: Request, answer: _Answer) -> Response:
        # Any page that the user has open can send requests here, or make its own name lead here.
        host = _OWN_HOST.fullmatch(request.headers.get("host", ""))
        if not host or request.headers.get("origin") not in (None, f"http://{host[0]}"):
            return _refusal("The dashboard answers only its own pages, on this machine.")
        cookie = f"rig-token-{host[1] or 80}"  # A browser shares its cookies between ports.
        is_entering = is_token(request.query_params.get("token", ""))
        if not (is_entering or is_token(request.cookies.get(cookie, ""))):
            if request.headers.get("sec-fetch-site") == "cross-site":
                return HTMLResponse(_FROM_ELSEWHERE, 403, _HEADERS)
            return _refusal("Open the address that `rig serve` printed last, with its token.")
        known = _BROWSER_ID.fullmatch(request.cookies.get(_BROWSER, ""))
        request.state.browser = browser = known[0] if known else secrets.token_hex(16)
        response = await answer(request)
        response.headers.update(_HEADERS)
        if is_entering:
            response.set_cookie(cookie, token, httponly=True, samesite="strict")
        if is_entering or not known:
            response.set_cookie(_BROWSER, browser, _YEAR_S, httponly=True, samesite="lax")
        return response

    return admit


def _refusal(text: str) -> Response:
    return PlainTextResponse(text, 403, _HEADERS)
