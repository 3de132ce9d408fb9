"""How often a phrase check is wrong, and the fit of the weights that it uses."""

import math
import random
from collections import Counter, defaultdict

import numpy as np

from benchmarks.hearing.material import (
    Clip,
    by_phone,
    phrases_for,
    piper_clips,
    real_clips,
    words_of,
)
from rig.audio.edges import find_speech
from rig.hearing.models import default_model
from rig.hearing.phrase_scores import fits
from rig.hearing.phrases import features
from rig.hearing.replies import hear_reply
from rig.hearing.second_opinion import settle_phrase
from rig.hearing.spelling import find_spelled
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper

# How many phrases of each kind a clip is asked. Few clips must yield more each.
EACH = {"flemish": 3, "english": 10, "piper": 5}


def clips_of(name: str, part: str) -> list[Clip]:
    return (
        piper_clips(part)
        if name == "piper"
        else real_clips("nl" if name == "flemish" else "en", part)
    )


def hear(clip: Clip, phone: bool = False, vocabulary=()) -> Transcript:
    samples = by_phone(clip.samples) if phone else clip.samples
    whisper = load_whisper(default_model(clip.language))
    return hear_reply(whisper, samples, find_speech(samples), clip.language, vocabulary)


def share(count: int, total: int) -> str:
    """With Wilson's 95% interval."""
    middle = (count + 1.92) / (total + 3.84)
    margin = 1.96 * math.sqrt(count * (total - count) / total + 0.96) / (total + 3.84)
    low, high = max(0, middle - margin), middle + margin
    return f"{count}/{total} = {count / total:.1%} ({low:.1%} to {high:.1%})"


def report_phrases(name: str, phone: bool, seed: int) -> None:
    ours: dict[str, Counter[str]] = defaultdict(Counter)
    plain: Counter[str] = Counter()
    clips = clips_of(name, "report")
    for clip in clips:
        transcript = hear(clip, phone)
        for kind, phrase in phrases_for(clip, clips, EACH[name], seed):
            presence = settle_phrase(phrase, transcript).presence
            ours[kind][presence] += 1
            plain[kind] += (phrase in " ".join(words_of(transcript.text))) != (kind == "said")
            if presence == ("absent" if kind == "said" else "heard"):
                print(f"    wrong: {kind} {phrase!r} in {transcript.text!r}")
    print(f"{name}{' by phone' if phone else ''}, {len(clips)} clips")
    for kind, counts in ours.items():
        total, wrong = counts.total(), counts["absent" if kind == "said" else "heard"]
        print(f"  {kind:9}  wrong {share(wrong, total)}  unsure {share(counts['unsure'], total)}")
        print(f"  {'':9}  substring wrong {share(plain[kind], total)}")
    both = ours["said"] + ours["not said"]
    print(f"  unsure, said and not said: {share(both['unsure'], both.total())}", flush=True)


def fit_weights() -> None:
    """Logistic regression on the tuning clips, over the phrases that the transcript lacks."""
    rows, labels = [], []
    for name in EACH:
        clips = clips_of(name, "tune")
        for number, clip in enumerate(clips):
            transcript, own = hear(clip, phone=number % 3 == 0), words_of(clip.text)
            # Few of the phrases that were said are missing from the transcript, so take more.
            said = [
                " ".join(own[at : at + n]) for n in range(1, 5) for at in range(len(own) - n + 1)
            ]
            missed = [p for p in said if not find_spelled(p, transcript.text, clip.language)]
            asked = [("said", p) for p in random.Random(number).sample(missed, min(3, len(missed)))]
            for kind, phrase in asked + phrases_for(clip, clips, 2, 0):
                is_spelled = find_spelled(phrase, transcript.text, clip.language)
                if not is_spelled and (found := list(fits(phrase, transcript))):
                    rows.append(features(min(found, key=lambda fit: fit.loss)))
                    labels.append(kind == "said")
    x, y, weights = np.array(rows), np.array(labels), np.zeros(len(rows[0]))
    for _ in range(30):
        chances = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * chances * (1 - chances)) @ x + 0.1 * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (y - chances) - 0.1 * weights)
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}, from {y.sum()} said and {(~y).sum()} not")
    for edge in (0.05, 0.1, 0.2, 0.5, 0.7, 0.9):
        print(f"  under {edge}: {(chances[y] < edge).sum()} said, {(chances[~y] < edge).sum()} not")
