"""What a demo agent decides, apart from how it hears and speaks."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Reply:
    topic: str
    text: str
    hangs_up: bool = False
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Metadata, beside the topic and the two sides' words."""
    question: str = ""
    """What it ends by asking, if a misheard answer could do harm."""
    then: "Callable[[], Reply] | None" = None
    """Works out the rest of the reply, while this part is spoken."""
    is_filler: bool = False
    """Whether it is spoken only if the rest is slow to come."""


class Mind:
    """One call's side of the conversation, in text."""

    still_there = Reply("still_there", "Are you still there?")
    hopeful_ms = 280.0
    """Transcription starts after this much silence, in the hope that it ends the turn."""

    def greeting(self) -> Reply:
        raise NotImplementedError

    def answer(self, heard: str) -> Reply:
        raise NotImplementedError

    def is_clear(self, heard: str) -> bool:
        """Whether it may answer without waiting to see if more is coming."""
        return False


def asked_again(question: str) -> Reply:
    return Reply("again", f"Sorry, I did not catch that. {question}", question=question)


def agrees(heard: str) -> bool:
    words = set(re.findall(r"[a-z']+", heard.lower()))
    return bool(words & {"yes", "yeah", "yep"}) and not words & {"no", "not", "don't", "but"}


def trails_off(heard: str) -> bool:
    """Whether the caller seems to have more to say."""
    return bool(re.search(r"\b(know|about|the|to|and|if|whether|ask|tell me)\W*$", heard.lower()))


def cuts_in(heard: str) -> bool:
    """Whether a short sound from the caller asks the agent to stop, and is no murmur."""
    return bool(
        re.search(r"\b(stop|wait|sorry|excuse|hold on|hang on|wacht|excuseer)\b", heard.lower())
    )
