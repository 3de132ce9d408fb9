"""The part of a ledger's history that a check looks at: some turns of a call, or all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rig.recording.ledger import ID, Difference, History, Row, Snapshot, is_kept


@dataclass(frozen=True)
class Stretch:
    history: History | None = None
    turns: range | None = None
    """None for the whole call."""
    is_last: bool = True
    """Whether it runs on to the snapshot after the call."""
    is_first: bool = False
    """Whether it starts with the call, even if the agent spoke no greeting."""

    def doubt_of(self, table: str) -> str | None:
        """Why what became of the table here is not known."""
        if self.history is None or table not in self.history.sha256:
            return f"the table {table} was not read during this call"
        places, taken = self._places(), self.history.snapshots
        if not places or (self.is_last and taken[-1].after_turn is not None):
            return "the call broke off before the ledger was read"
        # After a snapshot that failed, the next holds the differences of both.
        around = taken[max(0, places[0] - 1) : places[-1] + 1]
        return next((snapshot.problem for snapshot in around if snapshot.problem), None)

    def withheld_of(self, table: str, paths: Iterable[str]) -> str | None:
        """Why the values of these fields are not known."""
        kept = self.history.kept if self.history else None
        for path in paths:
            if kept is not None and not is_kept(path, kept.get(table, [])):
                return f"{table}.{path} was not kept; add it to ledger.keep, and call again"
        return None

    def may_hide_a_change(self, table: str) -> bool:
        """Whether a row went and one came, with no key to tell if they are the same."""
        if self.history is None or table not in self.history.keyless:
            return False
        for at in self._places():
            unnamed = [
                difference
                for difference in _of(table, [self.history.snapshots[at]])
                if difference.row.get(ID) is None
            ]
            if {one.kind for one in unnamed} >= {"added", "removed"}:
                return True
        return False

    def differences(self, table: str) -> list[Difference]:
        taken = self.history.snapshots if self.history else []
        return _of(table, [taken[at] for at in self._places()])

    def added_by_now(self, table: str) -> list[Row]:
        """The rows that the call has added and left standing, as they are at the stretch's end."""
        taken = self.history.snapshots if self.history else []
        rows: dict[str, Row] = {}
        for difference in _of(table, taken[: max(self._places(), default=-1) + 1]):
            if difference.kind == "removed":
                rows.pop(difference.key, None)
            elif difference.kind == "added" or difference.key in rows:
                rows[difference.key] = difference.row
        return list(rows.values())

    def _places(self) -> list[int]:
        def is_within(turn: int | None) -> bool:
            if turn is None:
                return self.is_last
            return self.turns is None or turn in self.turns or (self.is_first and turn == 0)

        taken = self.history.snapshots if self.history else []
        return [at for at, snapshot in enumerate(taken) if is_within(snapshot.after_turn)]


def _of(table: str, snapshots: Sequence[Snapshot]) -> list[Difference]:
    return [
        difference
        for snapshot in snapshots
        for difference in snapshot.differences
        if difference.table == table
    ]
