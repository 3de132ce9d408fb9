"""What to call a persona's turn where several calls are summed up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rig.results import Call


@dataclass(init=False)
class TurnNames:
    """Statistics pair turns by id, but a transcript numbers them as they were played."""

    _numbers: dict[tuple[str | None, str], set[int]]

    def __init__(self, calls: Iterable[Call]) -> None:
        self._numbers = defaultdict(set)
        for call in calls:
            for turn in call.played:
                self._numbers[call.persona, turn.id].add(turn.index)

    def of(self, persona: str | None, id: str) -> str:
        """Such as "turn 6", or "turn 2 to 4 (name)" for one that calls reach at other times."""
        numbers = self._numbers.get((persona, id))
        if not numbers:
            return f"turn {id}"
        name = "turn " + " to ".join(map(str, sorted({min(numbers), max(numbers)})))
        return name if id.isdigit() else f"{name} ({id})"

    def in_full(self, persona: str | None, id: str) -> str:
        """With its persona, if there are several."""
        is_alone = len({own for own, _ in self._numbers}) < 2
        return self.of(persona, id) if is_alone else f"{persona} {self.of(persona, id)}"
