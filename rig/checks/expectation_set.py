"""Some checks with their values, as they stand under `expect`, `until` or `outcome`."""

from collections.abc import Container, Iterator
from typing import Any, Self

from pydantic import JsonValue

from rig.checks.declaration import DECLARED, CheckType, Form, Trait, unsure
from rig.checks.values import Section, is_cap
from rig.results import Check
from rig.system.values import Place


class ExpectationSet(Section):
    """Each check is a field, named by its key."""

    def get(self, key: str) -> Any:
        return self.asked().get(key)

    def asked(self) -> dict[str, Any]:
        """Each check by its key. A prohibition that is set to false asks nothing."""
        return {
            key: value
            for key, value in self
            if value is not None and not (value is False and DECLARED[key].has(Trait.PROHIBITION))
        }

    def typed(self) -> dict[str, JsonValue]:
        """The same as plain data."""
        written = self.model_dump(mode="json", exclude_unset=True, by_alias=True)
        return {key: written[key] for key in self.asked()}

    def only(self, keys: Container[str]) -> Self:
        return self.model_validate({key: own for key, own in self.asked().items() if key in keys})

    def without(self, keys: Container[str]) -> Self:
        return self.only({key for key in self.asked() if key not in keys})

    def caps(self) -> Self:
        """Just the counts that forbid something."""
        caps = {}
        for key, counts in self.asked().items():
            if DECLARED[key].value.form == Form.COUNTS:
                caps[key] = {name: count for name, count in counts.items() if is_cap(count)}
        return self.model_validate({key: own for key, own in caps.items() if own})

    def parts(self, *place: str | int) -> Iterator[tuple[Place, Self]]:
        """Itself, and all that it is composed of, each with its place."""
        yield place, self
        for key, items in self.asked().items():
            if DECLARED[key].value.form == Form.CONDITIONS:
                for at, item in enumerate(items):
                    yield from item.parts(*place, key, at)

    def has(self, traits: Trait) -> bool:
        """Whether any check in it, at any depth, has one of them."""
        return any(DECLARED[key].has(traits) for _, part in self.parts() for key in part.asked())

    @property
    def forbids(self) -> bool:
        return self.has(Trait.PROHIBITION) or any(part.caps().asked() for _, part in self.parts())

    def unmade(self) -> list[str]:
        """The keys of the checks that a run by text cannot make."""
        return [key for key in self.asked() if DECLARED[key].has(Trait.NEEDS_SOUND)]

    def unchecked(self, reason: str) -> list[Check]:
        """What was never put to the test passes nothing."""
        return [unsure(reason).named(kind.key, subject) for kind, _, subject in self.items()]

    def items(self) -> Iterator[tuple[CheckType, Any, JsonValue]]:
        """Each single thing that it asks: its kind, its value, and that value as typed."""
        typed = self.typed()
        for key, value in self.asked().items():
            for item, subject in DECLARED[key].items(value, typed[key]):
                yield DECLARED[key], item, subject
