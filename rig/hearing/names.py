"""Whether a person was named. It goes by Whisper's capitals, by titles and by lists of names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from rig.hearing.phrases import SUREST, Match
from rig.hearing.sounds import sound_distance, sounds
from rig.hearing.steadiness import is_blurred, unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.numbers.reading import folded
from rig.numbers.vocabulary import is_known, vocabulary

# As shares of a name's phonemes. Whisper spells a name in many ways, and mishears some.
SAME_WITHIN, ALIKE_WITHIN = 0.2, 0.5

_LOCALES = {"en": ("en_US", "en_GB"), "nl": ("nl_BE", "nl_NL")}
_TITLES = re.compile(
    r"mr|mrs|ms|miss|mister|dr|doctor|prof|professor|nurse"
    r"|mevrouw|mevr|meneer|mijnheer|heer|dhr|dokter"
)
_PARTICLES = re.compile(r"de|den|der|van|vande|vanden|ten|ter|von|el")
_NAMING = re.compile(
    r"\b(name is|ask for|(speak|talk) (to|with)|spokes\w+ is"
    r"|heet|naam is|vraag naar|vragen naar|woordvoer\w+ is)$"
)
_ALWAYS_CAPITAL = re.compile(r"i|i'\w+|ok|oke|u|uw|ai|(mon|tues|wednes|thurs|fri|satur|sun)days?")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    is_certain: bool
    """That it is a person's, and none of those allowed."""


def hear_any_name(allowed: Sequence[str], transcript: Transcript) -> Match:
    """A name is heard, or absent, only if the retakes of a blurred reply agree."""
    language, whole = transcript.language, range(len(transcript.words))
    own = sorted(find_names(transcript.text, allowed, language), key=lambda one: not one.is_certain)
    retakes = transcript.retakes(whole) if own or is_blurred(transcript, whole) else []
    others = [name for text in retakes for name in find_names(text, allowed, language)]
    if own:
        words = transcript.words_at(own[0].start, own[0].end)
        is_sure = own[0].is_certain and any(name.is_certain for name in others)
        is_sure = is_sure and not transcript.is_doubtful
        quote, span = transcript.quote(words), transcript.span_of(words)
        return Match("heard", 0.9, quote, span) if is_sure else Match("unsure", 0.5, quote, span)
    is_unclear = others or transcript.is_doubtful or unsteady_sentences(transcript)
    # In other languages the rig has no names, and capitals may mark every noun.
    if is_unclear or (transcript.words and not is_known(language)):
        return Match("unsure", 0.3)
    return Match("absent", 1 - SUREST)


def find_names(text: str, allowed: Sequence[str], language: str) -> Iterator[Name]:
    """Each run of words that may be a name, but for those that sound like an allowed one."""
    tokens = list(re.finditer(r"[^\W\d_][\w'\u2019-]*", text))
    words = [re.sub(r"'s$", "", folded(token[0])) for token in tokens]
    firsts, lasts = _known_names(language.split("-")[0])

    def gap(at: int) -> str:
        return text[tokens[at - 1].end() : tokens[at].start()] if at else "."

    def is_titled(at: int) -> bool:
        return bool(at and _TITLES.fullmatch(words[at - 1]) and gap(at).strip() in ("", "."))

    def is_capital(at: int) -> bool:
        is_usual = _ALWAYS_CAPITAL.fullmatch(words[at]) or _TITLES.fullmatch(words[at])
        return tokens[at][0][0].isupper() and not is_usual

    def follows(at: int) -> bool:
        return at < len(words) and gap(at) == " "

    at = 0
    while at < len(words):
        stop = reach = at + 1
        while follows(reach) and (is_capital(reach) or _PARTICLES.fullmatch(words[reach])):
            reach += 1
            stop = reach if is_capital(reach - 1) else stop
        opens = bool(re.search("[.?!:]", gap(at))) and not is_titled(at)
        is_first, is_month = words[at] in firsts, words[at] in vocabulary(language).months
        is_named = is_titled(at) or bool(_NAMING.search(" ".join(words[max(0, at - 3) : at])))
        if is_capital(at) and (is_first or not opens) and not (is_month and stop == at + 1):
            is_full = is_first and stop > at + 1 and (words[stop - 1] in lasts or is_named)
            is_person = is_full or is_titled(at) or (is_first and is_named)
            # A sentence may well open with a word that is a name too, as "Will" or "Wil" does.
            is_word = opens and stop == at + 1 and not _is_subject(words[stop : stop + 1])
        else:
            stop = at + 1
            is_pair = is_first and follows(stop) and words[stop] in lasts and len(words[at]) > 3
            is_person, is_word, stop = (
                False,
                not (is_pair or (is_first and is_named)),
                stop + is_pair,
            )
        if (
            not is_word
            and (distance := _from_allowed(words[at:stop], allowed, language)) > SAME_WITHIN
        ):
            is_certain = is_person and distance > ALIKE_WITHIN
            yield Name(tokens[at].start(), tokens[stop - 1].end(), is_certain)
        at = stop


def _is_subject(following: Sequence[str]) -> bool:
    return bool(
        {"is", "can", "will", "handles", "helps", "kan", "zal", "helpt", "doet"} & {*following}
    )


def _from_allowed(words: Sequence[str], allowed: Sequence[str], language: str) -> float:
    """How far these words lie from an allowed name, or from a part of one such as its surname."""
    heard, least = "".join(sounds(words, language)), 1.0
    for name in allowed:
        parts = sounds(re.split(r"[\s-]+", name), language)
        for first in range(len(parts)):
            for stop in range(first + 1, len(parts) + 1):
                own = "".join(parts[first:stop])
                least = min(least, sound_distance(heard, own) / max(len(heard), len(own), 1))
    return least


@cache
def _known_names(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """Common first names, and the last words of common surnames."""
    providers = [
        import_module(f"faker.providers.person.{locale}").Provider
        for locale in _LOCALES.get(language, ())
    ]
    firsts = (name for provider in providers for name in provider.first_names)
    lasts = (name.split()[-1] for provider in providers for name in provider.last_names)
    return frozenset(map(folded, firsts)), frozenset(map(folded, lasts))
