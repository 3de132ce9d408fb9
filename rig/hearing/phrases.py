"""Looking for a phrase among heard words."""

import contextlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Levenshtein
from text_to_num import alpha2digit

from rig.audio.samples import Span
from rig.hearing.whisper import Word, transcript

# Words spelled this much like the phrase may be the phrase, misheard.
ALIKE = 0.75


@dataclass(frozen=True)
class Match:
    presence: Literal["heard", "unsure", "absent"]
    heard: str = ""
    span: Span | None = None


def find_phrase(phrase: str, words: Sequence[Word], language: str) -> Match:
    wanted = _forms(phrase, language)
    patterns = [re.compile(re.escape(form).replace(r"\*", r"\w*")) for form in wanted]
    best, nearest = ALIKE, Match("absent")
    for count in range(1, 2 * len(phrase.split()) + 3):
        for first in range(len(words) - count + 1):
            run = words[first : first + count]
            heard, span = transcript(run).strip(".,!?"), Span(run[0].start_ms, run[-1].end_ms)
            forms = _forms(heard, language)
            if any(pattern.fullmatch(form) for pattern in patterns for form in forms) and (
                "*" not in phrase or count <= len(phrase.split())
            ):
                return Match("heard", heard, span)
            likeness = Levenshtein.normalized_similarity(wanted[0].replace("*", ""), forms[0])
            if likeness > best:
                best, nearest = likeness, Match("unsure", heard, span)
    return nearest


def _forms(text: str, language: str) -> list[str]:
    forms = [text]
    with contextlib.suppress(ValueError):  # A language whose numbers text2num cannot read.
        forms.append(alpha2digit(text, language.split("-")[0], 0))
    return [re.sub(r"[^\w*]", "", unicodedata.normalize("NFKD", f.casefold())) for f in forms]
