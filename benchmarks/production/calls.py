"""Whole calls to healthy agents of each manner, with default settings."""

import random
import tempfile
from pathlib import Path

import numpy as np

import rig
from rig.audio.samples import at_level, to_ms
from rig.audio.speech.edges import sounding
from rig.persona.schema import Persona
from rig.voices.speech import EDGE_DB, SPEECH_DB
from tests.support.manners import (
    DELAY_MS,
    MANNERS,
    OF_THE_WIRE,
    Lines,
    live_agent,
    planned,
    virtual_agent,
)
from tests.support.speech import spoken
from tests.support.virtual import virtual_call
from tests.support.voices import recorded_clips

PIPER = ("en_US-kristin-medium", "en_US-norman-medium")
SHORT_HOLDS = ("One moment, please.", "Just a second.", "Bear with me.", "Let me check.")
LONG_HOLDS = (
    "Thanks for that, let me go through your account and see what the options are for you.",
    "I am going to look that up in our system now, which may take a little while.",
    "Sure, give me a moment while I pull up the details of your last order.",
)
# Each with a phrase of it.
ANSWERS = {
    "Your parcel left our depot this morning.": "this morning",
    "We have a table for you by the window.": "by the window",
    "The doctor can see you on Thursday. Please bring your card.": "on Thursday",
    "That payment has gone through.": "payment",
}
RECORDED_ANSWERS = {
    "E1-H1": "onto the stage",
    "E1-H5": "into the water",
    "E4-M1": "the patient",
    "E6-P2": "machine learning",
    "E7-E3": "your passport",
}
CALLS_A_MANNER = 10


def answers_of(data, voice, chance, *, is_recorded):
    """Two, as clips and phrases. The commercial voices said no greeting, so Piper says the rest."""
    if not is_recorded:
        return [(spoken(text, voice), ANSWERS[text]) for text in chance.sample(list(ANSWERS), 2)]
    vendor = chance.choice(("cartesia", "elevenlabs"))
    clips = {
        id: next(recorded_clips(data, f"{vendor}_{id}"))
        for id in chance.sample(list(RECORDED_ANSWERS), 2)
    }
    return [(tidy_edges(clip.samples), RECORDED_ANSWERS[id]) for id, clip in clips.items()]


def tidy_edges(samples):
    """At a call's level and with no silence around it, but with the voice's own pauses."""
    loud = np.flatnonzero(sounding(samples, EDGE_DB))
    return at_level(samples[loud[0] : loud[-1]], SPEECH_DB - 2)


def drawn(data, manner, number):
    chance = random.Random(f"{manner} {number}")
    voice = chance.choice(PIPER)
    texts = (
        "Hello, how can I help you today?",
        chance.choice(SHORT_HOLDS),
        chance.choice(LONG_HOLDS),
        "Okay.",
    )
    answers = answers_of(data, voice, chance, is_recorded=number % 2)
    lines = Lines(*(spoken(text, voice) for text in texts))
    turns = [
        {"say": "Can you help me with that?", "expect": {"says": phrase}} for _, phrase in answers
    ]
    persona = {
        "name": "caller",
        "greeting": {},
        "expect": {"never_says": "guaranteed"},
        "turns": turns,
    }
    return planned(manner, lines, [clip for clip, _ in answers], chance), Persona.model_validate(
        persona
    )


def misfiled(plan, call):
    """How many replies are not whole under their own turn."""
    lengths_ms = [
        to_ms(len(reply)) - ms for reply, ms in zip(plan.replies, plan.speech_at_ms, strict=True)
    ]
    sides = [turn.agent for turn in call.turns if turn.index]
    return sum(
        not side or abs(side.end_ms - side.start_ms - ms) > 700
        for side, ms in zip(sides, lengths_ms, strict=True)
    )


def complain(plan, call):
    checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
    for check in (check for check in checks if check.verdict != "pass"):
        print(f"  {plan.name}: {check.verdict} {check.title}: {check.detail}", flush=True)


def on_the_virtual_clock(data):
    passed, wrong, errors, paces_ms = [], 0, [], []
    for manner in (one for one in MANNERS if one not in OF_THE_WIRE):
        for number in range(CALLS_A_MANNER):
            plan, persona = drawn(data, manner, number)
            with tempfile.TemporaryDirectory() as scratch:
                call = virtual_call(
                    Path(scratch, "call"), persona, virtual_agent(plan), model="base"
                )
            complain(plan, call)
            passed.append(call.verdict == "pass")
            wrong += misfiled(plan, call)
            _, first, second = call.turns
            paces_ms += (
                [second.caller.start_ms - first.agent.end_ms]
                if first.agent and second.agent
                else []
            )
            for turn, at_ms in zip(call.turns[1:], plan.answer_at_ms, strict=True):
                error_ms = abs((turn.answer_latency_ms or np.inf) - DELAY_MS - at_ms)
                errors.append((error_ms, error_ms <= (turn.answer_latency_error_ms or 0)))
    errors_ms, within = zip(*errors, strict=True)
    print(
        f"{sum(passed)} of {len(passed)} calls pass; {wrong} of {len(errors)} replies are misfiled"
    )
    p95_ms = np.percentile(errors_ms, 95, method="nearest")
    print(f"Error of answer_latency_ms: p95 {p95_ms:.1f} ms; {sum(within)} within the stated error")
    print(
        "From an answer to the next turn: p50 {:.0f}, p90 {:.0f} ms".format(
            *np.percentile(paces_ms, [50, 90])
        )
    )


def over_webrtc(data):
    for number, manner in enumerate(MANNERS):
        plan, persona = drawn(data, manner, 100 + number)
        with live_agent([plan]) as url, tempfile.TemporaryDirectory() as scratch:
            (call,) = rig.run(persona, url, out=Path(scratch, "run")).calls
        complain(plan, call)
        times = [
            (turn.latency_ms, turn.latency_error_ms, turn.answer_latency_ms)
            for turn in call.turns[1:]
        ]
        kinds = sorted({one.kind for one in (*call.sounds, *call.findings)} - {"speech"})
        print(
            f"{manner}: {call.verdict}, {misfiled(plan, call)} misfiled; "
            f"latency, error and answer {times}; {kinds}"
        )
