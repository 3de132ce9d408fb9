"""Which numbers of a text have a source that gives them in the sense in which they are said."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from rig.languages.numbers.figures import Amount, amounts
from rig.languages.numbers.match import Digits, Wanted, find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.roles import FIGURE, ROLES
from rig.languages.numbers.senses import Sense, senses
from rig.system.errors import RigError

Source = tuple[str, Wanted]


def read_sources(numbers: Mapping[str, Sequence[str]], language: str) -> list[Source]:
    """`numbers` is by role, as `numbers_in` gives them."""
    found = []
    for role in numbers.keys() & {*ROLES, FIGURE}:
        for text in numbers[role]:
            with contextlib.suppress(RigError):
                found.append((role, read_wanted(text, language if role == FIGURE else "en")))
    return found


def grounded(sources: Sequence[Source], reading: Reading) -> tuple[set[int], set[int]]:
    """The tokens that have a source, and those that may have."""
    sure, doubtful, by_token = set[int](), set[int](), senses(reading)
    priced = list(amounts(reading))
    for role, wanted in sources:
        found = [found for found in find_number(wanted, reading) if found.is_certain]
        tokens = [at for one in found for at in one.tokens]
        if role == FIGURE:
            sure.update(tokens)
            continue
        said = [(at, by_token.get(at, "bare")) for at in tokens]
        # An amount counts whole: 42 and 50 are no source for "42 pounds 50".
        said = [(at, sense) for at, sense in said if sense not in ("money", "percent")]
        for at, sense in (*said, *_amounts_of(wanted, priced, by_token)):
            if sense in ROLES[role].grounds:
                sure.add(at)
            elif sense in ROLES[role].may_ground:
                doubtful.add(at)
    return sure, doubtful


def _amounts_of(
    wanted: Wanted, priced: Sequence[Amount], by_token: Mapping[int, Sense]
) -> Iterator[tuple[int, Sense]]:
    value = Decimal(wanted.digits) if isinstance(wanted, Digits) else wanted
    for amount in priced:
        in_cents = amount.value * 100 if amount.currency is None else None
        if value in (amount.value, in_cents):
            yield from ((at, by_token.get(at, "money")) for at in amount.tokens)
