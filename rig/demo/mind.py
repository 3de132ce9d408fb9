"""What a demo agent decides, apart from how it hears and speaks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Reply:
    topic: str
    text: str
    hangs_up: bool = False
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Metadata, beside the topic and the two sides' words."""


STILL_THERE = Reply("still_there", "Are you still there?")


class Mind(Protocol):
    """One call's side of the conversation, in text."""

    still_there: Reply

    def greeting(self) -> Reply: ...

    def answer(self, heard: str) -> Reply: ...


def trails_off(heard: str) -> bool:
    """Whether the caller seems to have more to say."""
    return bool(re.search(r"\b(know|about|the|to|and|if|whether|ask|tell me)\W*$", heard.lower()))


def cuts_in(heard: str) -> bool:
    """Whether a short sound from the caller asks the agent to stop, and is no murmur."""
    return bool(
        re.search(r"\b(stop|wait|sorry|excuse|hold on|hang on|wacht|excuseer)\b", heard.lower())
    )
