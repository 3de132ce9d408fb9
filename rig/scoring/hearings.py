"""The agent's replies in one call, each heard once, and a few of them ahead of their checks."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Self

from rig.hearing.transcript import Transcript
from rig.results.span import Span
from rig.system.memory import give_back
from rig.system.process import THREADS


class Hearings:
    def __init__(
        self, hear: Callable[[Sequence[Span]], Transcript], coming: Sequence[Sequence[Span]]
    ) -> None:
        """`coming` is the speech that will be asked for, in order."""
        self._hear, self._coming = hear, [tuple(speech) for speech in coming if speech]
        self._places = {speech: at for at, speech in enumerate(self._coming)}
        self._heard: dict[tuple[Span, ...], Future[Transcript]] = {}
        self._threads = ThreadPoolExecutor(THREADS)

    def __call__(self, speech: Sequence[Span]) -> Transcript:
        if not speech:
            return self._hear(speech)
        key = tuple(speech)
        at = self._places.get(key, len(self._coming))
        for one in (key, *self._coming[at : at + THREADS]):
            if one not in self._heard:
                self._heard[one] = self._threads.submit(copy_context().run, self._hear, list(one))
        return self._heard[key].result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        give_back()
