"""A language's pack: `packs/CODE.toml`, in which every key may be left out.

`packs/en.toml` says what each key means. A language with no pack has the defaults below.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, ValidationError

from rig.languages import cldr
from rig.results import Record
from rig.system.errors import RigError

FOLDER = Path(__file__).with_name("packs")


class Words:
    """Alternatives, each a regular expression. As text, it is a pattern for any one of them."""

    def __init__(self, alternatives: str | Sequence[str] = ()) -> None:
        self._alternatives = _split(alternatives)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(str(self))

    def __str__(self) -> str:
        return f"(?:{'|'.join(self._alternatives)})" if self else "(?!)"

    def __contains__(self, word: str) -> bool:
        return self._pattern.fullmatch(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._alternatives)

    def __bool__(self) -> bool:
        return bool(self._alternatives)

    def __or__(self, other: "Words") -> "Words":
        return Words([*self, *other])


def _split(words: str | Sequence[str]) -> Sequence[str]:
    return words.split() if isinstance(words, str) else words


def _counted(words: str | Sequence[str]) -> dict[str, int]:
    """Each word by its place, from 1. A slash parts spellings, and a dash skips a place."""
    places = {}
    for place, spellings in enumerate(_split(words), start=1):
        if spellings != "-":
            places.update(dict.fromkeys(spellings.split("/"), place))
    return places


_Words = Annotated[Words, BeforeValidator(lambda words: Words(words))]
_List = Annotated[list[str], BeforeValidator(_split)]
_Set = Annotated[frozenset[str], BeforeValidator(_split)]
_Counted = Annotated[dict[str, int], BeforeValidator(_counted)]
_NONE = Words()


class _Table(Record):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)


class Speech(_Table):
    whisper_model: str = "small"
    taken_for: _List = []
    piper_voice: str = ""
    piper_voice_by_tag: dict[str, str] = {}
    kokoro_voice: str = ""
    espeak_voice: str = ""
    has_countable_phonemes: bool = True


class Numbers(_Table):
    """The words around numbers. text2num knows the cardinals themselves."""

    has_decimal_comma: bool = True
    has_units_before_tens: bool = False
    joins_tens: bool = False
    drops_last_place: bool = False
    groups_by_space: bool = False
    has_ordinal_dot: bool = False
    date_marks: _Counted = {}
    half_is_before_the_hour: bool = True
    digits: _List = []
    zeros: _Set = frozenset()
    repeats: dict[str, int] = {}
    scales: dict[str, int] = {}
    points: _Set = frozenset()
    minus: _Set = frozenset()
    joiner: str = ""
    ordinals: _Counted = {}
    months: _Counted = {}
    between_days: _Set = frozenset()
    vague: _Words = _NONE
    idioms: _Words = _NONE
    respellings: dict[str, str] = {}
    often_misspelled: _List = []
    before_one: _Set = frozenset()
    before_a_last_one: _Set = frozenset()


class Text(_Table):
    common_words: _List = []
    has_elision: bool = False
    same_words: dict[str, str] = {}
    contractions: dict[str, _List] = {}
    never_last: _Set = frozenset()
    seldom_last: _Set = frozenset()
    symbol_names: dict[str, str] = {}
    spoken_signs: dict[str, _List] = {}


class Letters(_Table):
    names: _Counted = {}
    alphabet: _Set = frozenset()
    words: _Set = frozenset()
    as_in: _Set = frozenset()
    separators: _Set = frozenset()


class Names(_Table):
    first: _Set = frozenset()
    last: _Set = frozenset()


class Cues(_Table):
    """Words that tell what the words around them mean. Those of several packs add up."""

    # Numbers and amounts.
    ordinal_endings: _Words = _NONE
    indefinite_articles: _Words = _NONE
    definite_articles: _Words = _NONE
    one_or_article: _Words = _NONE
    and_a_half: _Words = _NONE
    thousand: _Words = _NONE
    before_point_as_noun: _Words = _NONE
    currencies: dict[str, str] = {}
    currency_origins: _Words = _NONE
    cents: _Words = _NONE
    before_cents: _Words = _NONE
    measures: dict[str, str] = {}
    after_one: _Words = _NONE
    units: _Words = _NONE
    plurals: _Words = _NONE
    range_links: _Words = _NONE
    # Days.
    before_a_month: _Words = _NONE
    day_articles: _Words = _NONE
    before_a_day: _Words = _NONE
    kinds_of_day: _Words = _NONE
    near_days: _Words = _NONE
    months_that_are_words: _Words = _NONE
    # Times.
    oclock: _Words = _NONE
    hour_marks: _Words = _NONE
    one_oclock: _Words = _NONE
    noon: _Words = _NONE
    midnight: _Words = _NONE
    quarter: _Words = _NONE
    half: _Words = _NONE
    minutes: _Words = _NONE
    before_the_hour: dict[str, int] = {}
    after_the_hour: dict[str, int] = {}
    minute_links: dict[str, int] = {}
    hour_articles: _Words = _NONE
    past_the_hour: _Words = _NONE
    to_the_hour: _Words = _NONE
    before_minutes_to: _Words = _NONE
    clock_words: _Words = _NONE
    before_a_time: _Words = _NONE
    before_an_hour: _Words = _NONE
    after_an_hour: _Words = _NONE
    before_a_duration: _Words = _NONE
    time_links: _Words = _NONE
    day_parts: _Words = _NONE
    before_a_day_part: _Words = _NONE
    day_part_prefixes: _Words = _NONE
    morning: _Words = _NONE
    after_noon: _Words = _NONE
    night: _Words = _NONE
    # Negations.
    negations: _Words = _NONE
    negating_prefixes: _Words = _NONE
    negated_verbs: dict[str, str] = {}
    # Names of people.
    titles: _Words = _NONE
    name_particles: _Words = _NONE
    before_a_name: _Words = _NONE
    after_a_name: _Words = _NONE
    always_capital: _Words = _NONE
    # The names of a backend's fields.
    label_fields: _Words = _NONE
    count_fields: _Words = _NONE
    money_fields: _Words = _NONE
    rate_fields: _Words = _NONE
    percent_fields: _Words = _NONE
    duration_fields: _Words = _NONE
    time_fields: _Words = _NONE
    day_fields: _Words = _NONE
    vague_money_fields: _Words = _NONE
    lists_of_days: _Words = _NONE
    # The course of a reply.
    abbreviations: _Words = _NONE
    repeats_on_purpose: _Words = _NONE

    def __or__(self, other: "Cues") -> "Cues":
        both: dict[str, Any] = {key: own | getattr(other, key) for key, own in self}
        return self.but(**both)


class Pack(_Table):
    cues_count_everywhere: bool = False
    speech: Speech = Speech()
    numbers: Numbers = Numbers()
    text: Text = Text()
    letters: Letters = Letters()
    names: Names = Names()
    cues: Cues = Cues()


def family(language: str) -> str:
    """`nl`, of `nl-BE`."""
    return language.split("-")[0]


@cache
def packs() -> dict[str, Pack]:
    """By language code."""
    return {path.stem: _read(path) for path in sorted(FOLDER.glob("*.toml"))}


@cache
def pack_for(language: str) -> Pack:
    code = family(language)
    return _with_cldr(packs()[code], code) if code in packs() else _NO_PACK


@cache
def cues_for(language: str) -> Cues:
    """The language's own, with those that count in a call of any language."""
    cues = Cues()
    for code, pack in packs().items():
        if pack.cues_count_everywhere or code == family(language):
            cues |= pack_for(code).cues
    return cues


def lines_path(language: str) -> Path:
    """Where a pack keeps the interrogator's lines, if it has any."""
    return FOLDER / f"{family(language)}.lines.yaml"


def _with_cldr(pack: Pack, code: str) -> Pack:
    numbers, cues = pack.numbers, pack.cues
    words: dict[str, Any] = {}
    if not numbers.date_marks:
        words["months"] = numbers.months or cldr.months(code)
        words["ordinals"] = numbers.ordinals or cldr.ordinals(code)
    measures, currencies = cldr.measures(code) | cues.measures, cldr.currencies(code)
    cues = cues.but(measures=measures, currencies=currencies | cues.currencies)
    return pack.but(numbers=numbers.but(**words), cues=cues)


def _read(path: Path) -> Pack:
    try:
        return Pack.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        hint = f"{FOLDER / 'en.toml'} shows each key."
        raise RigError(f"{path} is no language pack: {error}", hint) from None


_NO_PACK = Pack()
