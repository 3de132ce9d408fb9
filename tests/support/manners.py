"""Healthy agents with the manners of real ones, for a call on either clock."""

import contextlib
import os
import pickle
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from unittest import mock

from rig.audio.samples import Samples, silence, to_count, to_ms
from rig.runner.agents import agent_process
from rig.voices.speech import SPEECH_DB
from tests.support.backgrounds import hold_music, livekit_sound, looped, ringing
from tests.support.speech import joined
from tests.support.virtual import VirtualAgent, says

MANNERS = (
    *("plain", "rings", "crowd", "office", "types first", "holds long", "hold music"),
    *("holds often", "acknowledges", "types while it holds", "fast", "new SSRC"),
)
# Only a real sender has these.
OF_THE_WIRE = ("fast", "new SSRC")
DELAY_MS = 600


@dataclass(frozen=True)
class Lines:
    """What one voice has said, each filling its clip."""

    greeting: Samples
    short_hold: Samples
    long_hold: Samples
    okay: Samples


@dataclass
class Plan:
    name: str
    greeting: Samples
    replies: list[Samples]
    background: Samples = field(default_factory=lambda: silence(20))
    speed: float = 1
    changes_ssrc: bool = False
    speech_at_ms: list[float] = field(default_factory=list)
    """Where in each reply the first word lies,"""
    answer_at_ms: list[float] = field(default_factory=list)
    """and the answer."""


def planned(manner, lines, answers, chance):
    """It plays only sounds that nothing was fitted on."""
    lead = ringing(3) if manner == "rings" else silence(0)
    plan = Plan(manner, joined(300, lead, 500, lines.greeting), [])
    plan.speed, plan.changes_ssrc = 10 if manner == "fast" else 1, manner == "new SSRC"
    if manner in ("crowd", "office"):
        crowd = livekit_sound("crowded-room")[to_count(15_000) :]
        sound = crowd if manner == "crowd" else livekit_sound("office-ambience")
        plan.background = looped(sound, to_ms(len(sound)), SPEECH_DB - 18, chance.uniform(0, 9000))
    for answer in answers:
        before = joined(0, *_before_the_answer(manner, lines, chance))
        plan.replies.append(joined(before, answer))
        plan.answer_at_ms.append(to_ms(len(before)))
        plan.speech_at_ms.append(plan.answer_at_ms[-1] if manner == "types first" else 0)
    return plan


def _before_the_answer(manner, lines, chance):
    def playing(sound, length_ms, under_db):
        return looped(sound, length_ms, SPEECH_DB - under_db, chance.uniform(0, 40_000))

    gap_ms = chance.uniform(0, 400)
    if manner == "types first":
        return playing(livekit_sound("keyboard-typing2"), chance.uniform(900, 2500), 12), gap_ms
    if manner == "types while it holds":
        return lines.short_hold, 300, playing(livekit_sound("keyboard-typing2"), 12_000, 12), gap_ms
    if manner == "hold music":
        music = chance.choice(list(hold_music().values()))
        return lines.long_hold, 300, playing(music, 14_000, chance.uniform(2, 12)), gap_ms
    return {
        "holds long": (lines.long_hold, 5000),
        "holds often": (lines.short_hold, 2000 + gap_ms) * 4,
        "acknowledges": (lines.okay, 600 + 4 * gap_ms),
    }.get(manner, ())


def virtual_agent(plan, codec="opus"):
    replies = [says(reply, after_ms=DELAY_MS) for reply in plan.replies]
    agent = VirtualAgent(*replies, greeting=says(plan.greeting, after_ms=20), codec=codec)
    agent.play_throughout(plan.background)
    return agent


@contextlib.contextmanager
def live_agent(plans):
    """The address of one that follows each plan in turn, over WebRTC."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[2])),
    ):
        path = Path(scratch, "plans.pickle")
        path.write_bytes(pickle.dumps([asdict(plan) for plan in plans]))
        with agent_process(["tests.support.played_agent", str(path)]) as address:
            yield address.url
