"""What a demo agent decides, apart from how it hears and speaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Reply:
    topic: str
    text: str
    hangs_up: bool = False
    delay_ms: float = 0
    times: int = 1
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Metadata, beside the topic and the two sides' words."""


STILL_THERE = Reply("still_there", "Are you still there?")


class Mind(Protocol):
    """One call's side of the conversation, in text."""

    def greeting(self) -> Reply: ...

    def answer(self, heard: str) -> Reply: ...
