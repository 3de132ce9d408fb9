"""Whether a persona's files can be played and its turns fit into a call, before any is rendered."""

from pathlib import Path

from rig.audio.samples import LONGEST_CALL_S
from rig.checks.values import MistakeError, Place
from rig.persona.schema import PAUSE, Persona, Utterance
from rig.system import shipped
from rig.system.errors import RigError, nearest

# No voice gets through more letters a second than this, at its own speed.
FASTEST_LETTERS = 20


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
