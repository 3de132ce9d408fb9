"""Errors in the callbacks and background tasks of a call, which asyncio would only log.

The call would go on deaf, or seem to be hung up, and the agent would get the blame.
"""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

OnCrash = Callable[[BaseException], None]

# Calls share a loop, and each callback inherits the context of the call that set it up.
_ON_CRASH: ContextVar[OnCrash] = ContextVar("on_crash")


def watch_for_crashes(on_crash: OnCrash) -> None:
    """In all that the current task starts from now on."""
    _ON_CRASH.set(on_crash)
    asyncio.get_running_loop().set_exception_handler(_handle)


def report_crash(error: BaseException) -> None:
    asyncio.get_running_loop().call_exception_handler({"message": "crash", "exception": error})


def _handle(loop: asyncio.AbstractEventLoop, details: dict[str, Any]) -> None:
    # Before Python 3.12, the handler is not run in the context of the callback that failed.
    context = getattr(details.get("handle"), "_context", None)
    on_crash = context.get(_ON_CRASH) if context else _ON_CRASH.get(None)
    # A forgotten task is reported when it is collected, in whichever call is running then.
    if on_crash and "exception" in details and "future" not in details:
        on_crash(details["exception"])
    else:
        loop.default_exception_handler(details)
