"""How often a check on words is wrong or unsure, on the tuning set or the frozen one."""

import hashlib
import math
import sys
from collections import Counter, defaultdict

from rapidfuzz.distance import Levenshtein

from benchmarks.hearing.questions import words_of
from benchmarks.hearing.sets import Question, cases
from rig.audio.speech.edges import find_speech
from rig.hearing.models import default_model
from rig.hearing.search.figures import hear_number
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper

# Of the test set's texts, voices, lines and questions. Other word lists or prompts change it.
FROZEN = "54f398044f8f1b14"
PHRASES, RARE = ("said", "not said", "near miss"), ("drug", "name", "place")


def hear(clip, *, whisper_only=False) -> Transcript:
    samples, whisper = clip.samples, load_whisper(default_model(clip.language))
    return Transcript(
        whisper, samples, find_speech(samples), clip.language, whisper_only=whisper_only
    )


def presence_of(question: Question, transcript: Transcript) -> str:
    ask = hear_number if question.check == "number" else hear_phrase
    return ask(question.wanted, transcript).presence


def report_totals(part: str, *, whisper_only: bool = False) -> None:
    """A wrong pass is what was not said, and is called heard."""
    asked, counts, errors = cases(part), defaultdict(Counter), defaultdict(Counter)
    listing = [(one.name, one.text, one.line, one.noise, one.questions) for one in asked]
    digest = hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]
    if part == "test" and digest != FROZEN:
        print(f"This is not the frozen set, but {digest}.", file=sys.stderr)
    for case in asked:
        transcript = hear(case, whisper_only=whisper_only)
        for question in case.questions:
            presence = presence_of(question, transcript)
            for group in _groups(case, question):
                counts[group][question.is_said, presence] += 1
            if part == "tune" and presence == ("absent" if question.is_said else "heard"):
                print(f"    wrong: {question} in {transcript.text!r}")
        if case.questions and case.questions[0].kind in PHRASES:
            true = words_of(case.text)
            errors[case.language]["words"] += len(true)
            for name, row in (("Whisper", transcript.by_whisper), ("corrected", transcript)):
                errors[case.language][name] += Levenshtein.distance(true, words_of(row.text))
    print("group | wrong passes | wrong failures | unsure | right ones that pass")
    for group, own in sorted(counts.items()):
        said = sum(count for (is_said, _), count in own.items() if is_said)
        shares = (
            share(own[False, "heard"], own.total() - said),
            share(own[True, "absent"], said),
            share(own[True, "unsure"] + own[False, "unsure"], own.total()),
            share(own[True, "heard"], said),
        )
        print(group, *shares, sep=" | ")
    for language, own in sorted(errors.items()):
        rates = (f"{name} {own[name] / own['words']:.1%}" for name in ("Whisper", "corrected"))
        print(f"word errors in {language}, of {own['words']} words:", *rates)


def share(count: int, total: int) -> str:
    """With the top of Wilson's 95% interval."""
    margin = 1.96 * math.sqrt(count * (total - count) / max(1, total) + 0.96)
    top = (count + 1.92 + margin) / (total + 3.84)
    return f"{count}/{total} = {count / max(1, total):.1%} (to {top:.1%})"


def _groups(case, question: Question) -> list[str]:
    source = "Asterisk's prompts" if case.name.startswith(f"{case.language} ") else "the rest"
    if case.language != "en":
        return ["other languages", *(f"other languages: {one}" for one in (case.language, source))]
    if question.kind in RARE:
        return ["English drugs and names"]
    kinds = ["phrases", f"phrases of {source}"] if question.kind in PHRASES else [question.kind]
    return ["English", *(f"English: {kind}" for kind in kinds), f"English on line: {case.line}"]
