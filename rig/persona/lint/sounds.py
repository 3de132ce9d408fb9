"""Whether a persona's texts can be spoken, its files played, and its turns fitted into a call."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from rig.audio.samples import LONGEST_CALL_S
from rig.checks.values import MistakeError
from rig.persona.schema import LABELS, PAUSE, Persona, Utterance
from rig.system import shipped
from rig.system.errors import RigError, nearest
from rig.system.values import Place

# UTF-8 that was read as Windows-1252: a letter's first byte, and then its others.
_LATER = re.escape(bytes(range(0x80, 0xC0)).decode("cp1252", errors="replace"))
_PUNCTUATION = "\u2018\u2019\u201c\u201d\u2026\u2013\u2014\u00ab\u00bb"
_MISREAD = re.compile(
    rf"[\u00c2-\u00c5][{_LATER}]|(?<![A-Z])\u00c3(?!\w)"  # The last lost a no-break space.
    rf"|(?:[\u00c6-\u00df][{_LATER}]){{2}}|(?<=[a-z])[\u00c6-\u00de][{_LATER}]"
    rf"|[\u00e0-\u00f4](?![{_PUNCTUATION}]{{2}})[{_LATER}]{{2}}|\ufffd"
)
# No voice gets through more letters a second than this, at its own speed.
FASTEST_LETTERS = 20


def check_speakable(persona: Persona) -> None:
    for place, text in _texts_and_keys(persona.as_written()):
        if _MISREAD.search(text):
            hint = (
                "Its accents are garbled, as when a UTF-8 file has a stray byte on any line. "
                "Fix the text or that line, and save the file as UTF-8."
            )
            raise MistakeError(f'has "{text[:80]}", which cannot be spoken', hint, *place)
        for word in filter(_mixes_alphabets, re.findall(r"\w+", text)):
            message = f'has "{word}", which mixes Latin and Cyrillic letters, and cannot be spoken'
            raise MistakeError(message, "Type the word again.", *place)


def _texts_and_keys(value: object, *place: str | int) -> Iterator[tuple[Place, str]]:
    """But for what is only shown."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from _texts_and_keys(inner, *place, at)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key not in LABELS and (place or key != "name"):
                yield place, key
                yield from _texts_and_keys(inner, *place, key)


def _mixes_alphabets(word: str) -> bool:
    alphabets = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
    return alphabets >= {"LATIN", "CYRILLIC"}


def check_sounds(persona: Persona) -> None:
    """The agent's replies come on top of the length that is counted here."""
    files_s = _check_files(persona)
    total_s = 0.0
    for at, turn in enumerate(persona.turns):
        total_s += files_s.get(turn.play or "", 0) + _least_s(turn, persona.voices[0].speed)
        if total_s >= LONGEST_CALL_S:
            message = f"takes the call past its limit of {LONGEST_CALL_S / 3600:g} hours"
            hint = "Shorten the silences and lines before it, or split the persona."
            raise MistakeError(message, hint, "turns", at)


def _least_s(turn: Utterance, speed: float) -> float:
    pauses_ms = sum(map(int, PAUSE.findall(turn.say or "")))
    letters = sum(map(str.isalnum, PAUSE.sub("", turn.say or "")))
    speech_s = letters / FASTEST_LETTERS / (turn.speed or speed)
    return ((turn.silence_ms or 0) + pauses_ms) / 1000 + speech_s


def _check_files(persona: Persona) -> dict[str, float]:
    """Gives the length of each, in seconds."""
    named: dict[Place, str | None] = {("line", "noise"): persona.line.noise}
    for key, turns in (("turns", persona.turns), ("answers", persona.answers)):
        named |= {(key, index, "play"): turn.play for index, turn in enumerate(turns)}
    lengths_s: dict[str, float] = {}
    for place, name in named.items():
        if name is None or (name in shipped.fixtures() and (name, place[0]) != ("silence", "line")):
            continue
        from rig.audio.files import checked_length_s, read_mono

        try:
            lengths_s[name] = checked_length_s(persona.sound(name))
            samples = read_mono(persona.sound(name))
        except RigError as error:
            hint = error.hint
            if not Path(name).suffix:
                hint = nearest(name, shipped.fixtures())
            raise MistakeError(f"is unusable: {error.message}", hint, *place) from None
        if abs(samples).max(initial=0) < 1e-4:
            hint = "Name one with sound in it. For a silent turn, use silence_ms."
            raise MistakeError("is a silent file", hint, *place)
    return lengths_s
