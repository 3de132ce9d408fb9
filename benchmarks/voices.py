"""What the findings make of voices that the rig was not built around, healthy and with a fault.

.venv/bin/python -m benchmarks.voices [sound|words|espeak|espeak_words|calls]...

Each clip of RIG_TEST_DATA is the reply in a call on the virtual clock, with default settings.
sound scores the signal alone: healthy, with holes, and at a sixtieth of its level. words also
transcribes the healthy clips, and the agent reports their scripts. The next two do so for eSpeak's
voices. calls scores the two-channel recordings. In all it takes about half an hour on one core.
"""

import argparse
import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rig.audio.samples import at_level
from rig.hearing.models import default_model
from rig.options import Options
from rig.persona.schema import Persona
from rig.results import Call
from rig.runner.production.channels import Layout
from rig.runner.production.scoring import score_recordings
from rig.voices.speech import SPEECH_DB
from tests.support.virtual import VirtualAgent, says, virtual_call
from tests.support.voices import Clip, espeak_clips, recorded_clips, with_holes

DATA = Path(os.environ["RIG_TEST_DATA"])
CODECS = ("opus", "g722", "pcmu")


def call_with(clip: Clip, model: str | None) -> Call:
    written = {"name": "a", "language": clip.language, "reply_pause_ms": 2500}
    persona = Persona.model_validate(written | {"turns": [{"dtmf": "1"}]})
    reply = says(clip.samples, tells={"agent_text": clip.text})
    agent = VirtualAgent(reply, codec=random.Random(f"{given.seed} {clip.name}").choice(CODECS))
    with tempfile.TemporaryDirectory() as scratch:
        return virtual_call(Path(scratch, "call"), persona, agent, model=model)


def tally(title: str, calls: Iterable[tuple[str, Call]], wanted: str) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, call in calls:
        counts[name.partition("/")[0]][str(call.verdict)] += 1
        if call.verdict != wanted:
            checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
            why = "; ".join(f"{check.name} {check.detail}" for check in checks)
            print(f"    {name}: {call.verdict} {why}", flush=True)
    for group, own in {**counts, "all": sum(counts.values(), Counter())}.items():
        print(f"{title}, {group}: {dict(own)}", flush=True)


def at_call_level() -> list[Clip]:
    """A few were recorded at -57 to -66 dB, which on a call would be a fault."""
    return [replace(c, samples=at_level(c.samples, SPEECH_DB)) for c in recorded_clips(DATA)]


def by_sound(clips: list[Clip]) -> None:
    chance = random.Random(given.seed)
    for title, change, wanted in (
        ("healthy", lambda samples: samples, "pass"),
        ("with holes", lambda samples: with_holes(samples, chance.uniform(0, 250)), "fail"),
        ("at a sixtieth", lambda samples: samples / 60, "fail"),
    ):
        changed = (replace(clip, samples=change(clip.samples)) for clip in clips)
        tally(title, ((clip.name, call_with(clip, None)) for clip in changed), wanted)


def by_words(clips: list[Clip]) -> None:
    calls = ((c.name, call_with(c, given.model or default_model(c.language))) for c in clips)
    tally("healthy, transcribed", calls, "pass")


def sound() -> None:
    by_sound(at_call_level())


def words() -> None:
    by_words([clip for clip in at_call_level() if given.only in clip.name])


def espeak() -> None:
    texts = [(c.language, c.text) for c in recorded_clips(DATA) if c.language not in ("ja", "zh")]
    by_sound(list(espeak_clips(texts, given.seed)))


def espeak_words() -> None:
    texts = [("en", clip.text) for clip in recorded_clips(DATA) if clip.language == "en"]
    by_words(
        [clip for clip in list(espeak_clips(texts, given.seed))[:130] if given.only in clip.name]
    )


def calls() -> None:
    def scored(path: Path) -> Call:
        channel = int(path.suffix == ".mp3")  # In that one the caller is on the right.
        with tempfile.TemporaryDirectory() as scratch:
            return score_recordings(path, Options(out=Path(scratch)), None, Layout(channel)).calls[
                0
            ]

    paths = sorted((DATA / "calls").glob("*.[fm][lp]*"))
    tally("recordings", ((path.name.replace("-", "/", 1), scored(path)) for path in paths), "pass")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--seed", type=int, default=2000)
parser.add_argument("--model", help="default: by language")
parser.add_argument("--only", default="", help="for words: a part of the clips' paths")
given = parser.parse_args()
parts = {part.__name__: part for part in (sound, words, espeak, espeak_words, calls)}
for name in given.parts or parts:
    parts[name]()
