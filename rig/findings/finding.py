"""One thing that was noticed."""

from rig.audio.samples import Span
from rig.persona.schema import FindingKind
from rig.recording.evidence import Record


class Finding(Record):
    kind: str
    turn: int
    start_ms: float
    end_ms: float
    detail: str
    sure: bool = True
    """If not, the detail ends with the doubt."""


def found(
    kind: FindingKind, turn: int, span: Span, detail: str, doubt: str | None = None
) -> Finding:
    return Finding(
        kind=kind,
        turn=turn,
        start_ms=round(span.start_ms, 1),
        end_ms=round(span.end_ms, 1),
        detail=f"{detail}, but {doubt}" if doubt else detail,
        sure=not doubt,
    )
