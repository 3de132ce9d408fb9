"""From each requirement and hazard id to the checks that bear on it."""

from collections import defaultdict
from dataclasses import dataclass

from rig.report.captions import worth_showing
from rig.results import Call, Check, Run, Turn, Verdict, and_more, strongest


@dataclass(frozen=True)
class Support:
    """The checks of one turn, or with no turn those of a call as a whole."""

    call: Call
    turn: Turn | None
    checks: list[Check]

    @property
    def verdict(self) -> Verdict:
        """Where nothing was checked, nothing was shown."""
        if self.turn is None and self.call.error:
            return strongest([Verdict.ERROR, *(check.verdict for check in self.checks)])
        return strongest([check.verdict for check in self.checks] or [Verdict.UNSURE])

    @property
    def start_ms(self) -> float | None:
        if self.turn is None:
            return 0
        side = self.turn.caller or self.turn.agent
        return side.start_ms if side else None


@dataclass(frozen=True)
class Trace:
    kind: str
    id: str
    supports: list[Support]
    is_doubted: bool

    @property
    def verdict(self) -> Verdict:
        verdicts = [support.verdict for support in self.supports]
        return strongest([*verdicts, Verdict.UNSURE if self.is_doubted else Verdict.PASS])


def doubt_of(run: Run) -> str:
    """Why the checks that were made may not be all that bear on an id."""
    if not run.settings.transcribe:
        return "No id can pass, since no phrase was checked."
    unknown = [call.id for call in run.calls if call.error and not call.ended]
    if unknown:
        which = and_more(unknown[0], len(unknown))
        return f"No id can pass, and some may be missing: nothing is known of {which}."
    return ""


def traces(run: Run) -> list[Trace]:
    """A persona's own ids rest on all its checks, and a turn's on those of that turn."""
    found: dict[tuple[str, str], list[Support]] = defaultdict(list)
    for call in run.calls:
        over_all = [check for check in run.checks if check.persona == call.persona]
        whole = Support(call, None, [*worth_showing(call.checks), *over_all])
        turns = [Support(call, turn, turn.checks) for turn in call.turns]
        checked = [own for own in (*turns, whole) if own.checks or own.verdict == Verdict.ERROR]
        for key in _ids(call):
            found[key] += checked or [whole]
        for turn, support in zip(call.turns, turns, strict=True):
            for key in _ids(turn) - _ids(call):
                found[key].append(support)
    is_doubted = bool(doubt_of(run))
    return [Trace(kind, id, found[kind, id], is_doubted) for kind, id in sorted(found)]


def _ids(part: Call | Turn) -> set[tuple[str, str]]:
    requirements = {("requirement", id) for id in part.requirements}
    return requirements | {("hazard", id) for id in part.hazards}
