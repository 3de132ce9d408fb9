"""The answer to whether something was said."""

from dataclasses import dataclass
from typing import Literal

from rig.results import Span

Presence = Literal["heard", "unsure", "absent"]
# No hearing is ever certain.
SUREST = 0.99


@dataclass(frozen=True)
class Match:
    presence: Presence
    chance: float
    """That it was said."""
    heard: str = ""
    """The words that are it, or that come nearest."""
    span: Span | None = None
    doubt: str = ""
    """Why it is unsure and what would settle it, where that is not the sound of the reply."""
