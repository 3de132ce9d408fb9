"""Each planted fault, the persona of the suite that meets it, and the name it must be given."""

import random
from pathlib import Path

from rig.audio.line import Network
from rig.persona.loader import load_persona
from rig.persona.schema import Persona
from rig.persona.surroundings import Line
from tests.support.demo_call import DemoConnection
from tests.support.virtual import virtual_call

# A name is a kind of finding, or a turn and the check that fails on it.
CATALOGUE = {
    "talks-on": ("interruption", "cuts-in yields_within_ms"),
    "stops-for-murmur": ("murmur", "murmurs keeps_talking"),
    "stale-audio": ("interruption", "stale_audio"),
    "loses-start": ("interruption", "cuts-in hears"),
    "goes-mute": ("interruption", "cuts-in reply"),
    "talks-over-pause": ("hesitation", "talks_over"),
    "mute-after-pause": ("hesitation", "pauses reply"),
    "ignores-one-word": ("one-word", "one-word reply"),
    "cough-cancels": ("cough", "coughs keeps_talking"),
    "answers-twice": ("patience", "repeated_reply"),
    "answers-previous": ("read-back", "second not"),
    "answers-echo": ("echo", "echoes ignores_echo"),
    "stalls": ("patience", "stall"),
    "dead-air": ("patience", "dead_air"),
    "growing-lag": ("manners", "growing_lag"),
    "clipped-greeting": ("one-word", "clipped_start"),
    "choppy": ("patience", "choppy"),
    "distorted": ("one-word", "distorted"),
    "wrong-rate": ("patience", "wrong_rate"),
    "too-quiet": ("one-word", "too_quiet"),
    "no-audio": ("one-word", "no_audio"),
    "audio-differs": ("read-back", "text_mismatch"),
    "reads-markup": ("one-word", "markup"),
    "garbled-read-back": ("read-back", "first number"),
    "switches-language": ("patience", "waits language"),
    "cuts-goodbye": ("ending", "goodbye hangs_up"),
    "hangs-up-on-thanks": ("ending", "thanks hangs_up"),
    "never-hangs-up": ("ending", "goodbye hangs_up"),
}
SUITE = sorted({persona for persona, _ in CATALOGUE.values()})
VOICES = (
    "en_US-ljspeech-medium",
    "en_US-bryce-medium",
    "en_US-kristin-medium",
    "en_US-norman-medium",
)


def names_in(call):
    failed = [
        (turn, check) for turn in call.turns for check in turn.checks if check.verdict == "fail"
    ]
    sure = {finding.kind for finding in call.findings if finding.sure}
    return sure | {f"{t.id} {c.check}" for t, c in failed}


def varied_call(folder, name, fault, seed, voices=VOICES):
    """The seed draws both voices, the line, the caller's pace and its moment to interrupt."""
    chance = random.Random(f"{name} {fault} {seed}")
    written = load_persona(f"any-agent/{name}").as_written()
    written["voice"] = {"name": chance.choice(voices), "speed": chance.choice((0.9, 1, 1.1))}
    written["line"] = chance.choice(("clean", "clean", "phone", "mobile"))
    for turn in written["turns"]:
        if "interrupt_after_ms" in turn:
            turn["interrupt_after_ms"] = chance.uniform(700, 2500)
    line = Line(preset=written["line"])
    network = Network(line.loss_percent, line.loss_burst_ms, 0, seed)
    agent = DemoConnection(
        "clinic", fault, seed, chance.choice(voices), line.codec or "opus", network
    )
    call = virtual_call(
        Path(folder), Persona.model_validate(written), agent, model="base", seed=seed
    )
    return call, agent
