"""One thing that was noticed."""

from rig.persona.schema import FindingKind
from rig.results.run import Finding
from rig.results.span import Span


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
