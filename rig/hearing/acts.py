"""What an agent's reply does: ask, offer, report that it is done, or refuse."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from rig.hearing.encoder import ENGLISH, Vectors, load_encoder, unit
from rig.languages.caller_words import caller_words, fits

# A sentence takes an example's act if it is this near it, and this much nearer than any plain one.
NEAR_ABOVE, NEARER_BY = 0.4, 0.12
_SENTENCE_END = r"(?<!\b[DM]r\.)(?<!\b[ap]\.m\.)(?<=[.?!])\s+"
_RUN_ON = r"\s+(?=is there (?:any|some)thing|are you still there)"
_NOT_YET = r"\b(not|no|once|if|when|until|before|after|will be|currently|already|fully)\b|n't"

Ending = Literal["met", "refused"]


@dataclass(frozen=True)
class Act:
    kind: str
    """A key of the pack's `acts`, or `request` or `other`."""
    text: str


def acts_in(reply: str) -> list[Act]:
    return [Act(_kind_of(text), text) for text in sentences_in(reply)]


def sentences_in(reply: str) -> list[str]:
    parts = re.split(f"{_SENTENCE_END}|{_RUN_ON}", reply.strip())
    return [text for text in parts if any(map(str.isalnum, text))]


def is_asking(sentence: str) -> bool:
    return sentence.endswith("?") or fits(caller_words().request, sentence)


def ending_in(acts: list[Act]) -> tuple[Ending, str] | None:
    """With the sentence that says so. A request that follows it keeps the matter open."""
    for act in reversed(acts):
        if act.kind in ("request", "again"):
            return None
        if act.kind in ("done", "refused"):
            return "met" if act.kind == "done" else "refused", act.text
    return None


def told_in(acts: list[Act]) -> str:
    """The plain statements, which may answer a question."""
    return " ".join(act.text for act in acts if act.kind == "other")


def centred(texts: list[str]) -> Vectors:
    """Their meanings, less what all of an agent's sentences share."""
    return unit(load_encoder(ENGLISH).meanings(texts) - _middle())


@cache
def _middle() -> Vectors:
    examples = [one for own in caller_words().examples.values() for one in own]
    middle: Vectors = load_encoder(ENGLISH).meanings(examples).mean(axis=0)
    return middle


def _kind_of(text: str) -> str:
    words, asks = caller_words(), is_asking(text)
    for kind, pattern in words.acts.items():
        is_report = kind in ("done", "refused")
        if fits(pattern, text) and not (is_report and asks):
            return "other" if kind == "done" and fits(_NOT_YET, text.partition(",")[0]) else kind
    if asks and any(fits(fact["asked"], text) for fact in words.facts):
        return "request"
    (own,) = centred([text])
    nearness = {kind: float(np.max(centred(one) @ own)) for kind, one in words.examples.items()}
    allowed = ("again", "more", "opening") if asks else ("again", "done", "refused")
    best = max(allowed, key=nearness.__getitem__)
    if nearness[best] > max(NEAR_ABOVE, nearness["other"] + NEARER_BY):
        return best
    return "request" if asks else "other"
