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


def found(kind: FindingKind, turn: int, span: Span, detail: str) -> Finding:
    start_ms, end_ms = round(span.start_ms, 1), round(span.end_ms, 1)
    return Finding(kind=kind, turn=turn, start_ms=start_ms, end_ms=end_ms, detail=detail)
