"""Scripted calls to a healthy agent that says what people wrote, with twenty checks each."""

import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.meaning.sets import dialogues
from rig.languages.aloud import aloud
from rig.persona.schema import Persona
from tests.support.kokoro import kokoro
from tests.support.speech import spoken
from tests.support.virtual import VirtualAgent, says, virtual_call

CALLS, TURNS = 30, 5
VOICES = {
    "Piper": (spoken, ("en_US-kristin-medium", "en_US-norman-medium", "en_US-ljspeech-medium")),
    "Kokoro": (
        lambda text, voice: kokoro(aloud(text, "en").replace("/", " "), voice),
        ("af_heart", "am_michael", "bf_emma"),
    ),
}


def exchanges(dialogue):
    """Each reply of the agent, with a value that it names word for word."""
    for agent in dialogue["turns"]:
        values = [one for _, _, own in agent["acts"] for one in own if one in agent["text"]]
        if agent["speaker"] == "agent" and values:
            yield agent["text"], values[0]


def scripts() -> None:
    for engine, (speak, voices) in VOICES.items():
        print(f"scripted, in {engine}'s voices:", *verdicts_with(speak, voices), flush=True)


def verdicts_with(speak, voices) -> tuple[dict, dict]:
    usable = (list(exchanges(one))[:TURNS] for one in dialogues("sgd_dev"))
    verdicts, causes = Counter(), Counter()
    for at, own in enumerate(islice((one for one in usable if len(one) == TURNS), CALLS)):
        expect = {"never_says": ["guaranteed", "password"], "max_latency_ms": 2000}
        turns = [{"say": "Go on, please.", "expect": {"says": [value]}} for _, value in own]
        persona = Persona.model_validate({"name": "script", "expect": expect, "turns": turns})
        agent = VirtualAgent(*(says(speak(reply, voices[at % 3])) for reply, _ in own))
        with tempfile.TemporaryDirectory() as scratch:
            call = virtual_call(Path(scratch, "call"), persona, agent, model="base")
        verdicts[str(call.verdict)] += 1
        checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
        causes.update(f"{one.verdict} by {one.check}" for one in checks if one.verdict != "pass")
    return dict(verdicts), dict(causes)
