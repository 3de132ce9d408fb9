"""Whether a persona's turns can fit into one call, told before any of them is rendered."""

from collections.abc import Mapping

from rig.audio.samples import LONGEST_CALL_S
from rig.checks.values import MistakeError
from rig.persona.schema import PAUSE, Persona, Utterance

# No voice gets through more letters a second than this, at its own speed.
FASTEST_LETTERS = 20


def check_length(persona: Persona, files_s: Mapping[str, float]) -> None:
    """`files_s` has the length of each file that is played. The agent's replies come on top."""
    total_s = 0.0
    for at, turn in enumerate(persona.turns):
        total_s += files_s.get(turn.play or "", 0) + _least_s(turn, persona.voice.speed)
        if total_s >= LONGEST_CALL_S:
            message = f"takes the call past its limit of {LONGEST_CALL_S / 3600:g} hours"
            hint = "Shorten the silences and lines before it, or split the persona."
            raise MistakeError(message, hint, "turns", at)


def _least_s(turn: Utterance, speed: float) -> float:
    pauses_ms = sum(map(int, PAUSE.findall(turn.say or "")))
    letters = sum(map(str.isalnum, PAUSE.sub("", turn.say or "")))
    return ((turn.silence_ms or 0) + pauses_ms) / 1000 + letters / FASTEST_LETTERS / (
        turn.speed or speed
    )
