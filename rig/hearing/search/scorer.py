"""The one scorer: from how well a wording fits the audio to heard, absent or unsure.

docs/reference/methods.md has the method, and docs/accuracy.md how often it errs.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from rig.hearing.match import SUREST, Match, Presence
from rig.hearing.search.fits import Fit, blurs_of, fits
from rig.hearing.search.places import Wording
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript

# Made by scripts/fit_hearing.py.
CALIBRATION = Path(__file__).with_name("calibration.json")


def hear(wording: Wording, transcript: Transcript) -> Match:
    if transcript.is_typed:
        return as_typed(wording.find(transcript.text), transcript)
    if not transcript.words:
        is_open = transcript.is_doubtful or transcript.by_parakeet.words
        return Match("unsure", 0.3) if is_open else Match("absent", 1 - SUREST)
    matches = []
    for fit in fits(wording, transcript):
        chance = min(SUREST, max(1 - SUREST, chance_of(fit)))
        presence = _presence(fit, chance)
        match = Match(presence, chance)
        if fit.places:
            nearest = min(fit.places, key=lambda place: (place.edits, place is fit.parakeet))
            match = transcript.match(
                presence, chance, transcript.words_like(nearest.row, nearest.words)
            )
        if presence == "heard":
            return match
        matches.append(match)
    return max(matches, key=lambda match: (match.presence == "unsure", match.chance))


def as_typed(place: tuple[int, int] | None, transcript: Transcript) -> Match:
    return (
        transcript.match("heard", 1, transcript.words_at(*place)) if place else Match("absent", 0)
    )


def chance_of(fit: Fit) -> float:
    """A logistic model. The more blurred a reply is, the less most of the evidence counts."""
    own, features = (
        _calibration()["both" if fit.transcript.utterance else "whisper"],
        fit.features(),
    )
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
