"""The one scorer: from how well a wording fits the audio to heard, absent or unsure.

docs/reference/methods.md has the method, and docs/accuracy.md how often it errs.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from rig.hearing.parakeet import knows
from rig.hearing.pieces import clearance_db
from rig.hearing.search.fits import Fit, blurs_of, fits
from rig.hearing.search.places import Wording
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript
from rig.hearing.words import ABSENT, SUREST, UNCLEAR, Match, Presence

# Made by scripts/fit_hearing.py.
CALIBRATION = Path(__file__).with_name("calibration.json")


def hear(wording: Wording, transcript: Transcript) -> Match:
    if transcript.is_typed:
        return as_typed(wording.find(transcript.text), transcript)
    if not transcript.words:
        is_open = transcript.is_doubtful or transcript.by_parakeet.words
        return UNCLEAR if is_open else ABSENT
    matches = []
    for fit in fits(wording, transcript):
        chance = min(SUREST, max(1 - SUREST, chance_of(fit)))
        presence = _presence(fit, chance)
        match = Match(presence, chance)
        if fit.places:
            nearest = min(fit.places, key=lambda place: (place.edits, place is fit.parakeet))
            words = transcript.words_like(nearest.row, nearest.words)
            match = transcript.match(presence, chance, words)
        if presence == "heard":
            return match
        matches.append(match)
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))


def as_typed(place: tuple[int, int] | None, typed: Transcript) -> Match:
    return typed.match("heard", 1, typed.words_at(*place)) if place else Match("absent", 0)


def chance_of(fit: Fit) -> float:
    """A logistic model. The more blurred a reply is, the less most of the evidence counts."""
    own = _calibration()["both" if fit.transcript.utterance else "whisper"]
    features = fit.features()
    fading, steady = (
        sum(weight * features.get(name, 0) for name, weight in own[part].items())
        for part in ("fading", "steady")
    )
    blur = sum(a * b for a, b in zip(own["blurs"], blurs_of(fit.transcript), strict=True))
    return 1 / (1 + math.exp(-fading / (1 + blur) - steady))


def _presence(fit: Fit, chance: float) -> Presence:
    if chance > (THRESHOLDS.listed_above if fit.wording.is_listed else THRESHOLDS.heard_above):
        is_guessed = all(place.has_other_stakes for place in fit.places)
        return "unsure" if fit.is_rivalled or is_guessed else "heard"
    # Either model can be sure and wrong, so absent takes both.
    is_open = fit.transcript.is_doubtful or fit.may_be_written
    return "absent" if chance < THRESHOLDS.absent_below and not is_open else "unsure"


@cache
def _calibration() -> Any:
    return json.loads(CALIBRATION.read_bytes())


def why_unsure(match: Match, transcript: Transcript) -> str:
    if match.doubt:
        return match.doubt
    if transcript.is_typed:
        return "read it"
    step = "listen to it"
    if not transcript.utterance and knows(transcript.language):
        step = "score again without --whisper-only"
    elif transcript.whisper.name.removesuffix(".en") in ("tiny", "base", "small"):
        step += ", or score again with --model large-v3-turbo"
    clear_db = clearance_db(transcript.speech, transcript.samples) if transcript.speech else None
    if clear_db is not None and clear_db < THRESHOLDS.noisy_db:
        return f"the voice is only {max(0, clear_db):.0f} dB above the noise; {step}"
    if transcript.is_unclear or not match.span:
        return f"this voice is hard to follow; {step}"
    return f"the two sound alike; {step}"
