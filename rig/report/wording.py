"""The words that every view of a run shares."""

import json
from collections import Counter

from rig.checks.verdicts import Check, Verdict
from rig.runs.results import Run, Turn


def check_name(check: Check) -> str:
    """The check as the persona wrote it: `never_says "guaranteed"`."""
    if check.subject is None:
        return check.check
    return f"{check.check} {json.dumps(check.subject, ensure_ascii=False)}"


def reply_text(turn: Turn) -> str:
    if turn.status != "played":
        return f"[{turn.status.replace('_', ' ')}]"
    if turn.agent is None:
        return "[no reply]"
    return (
        turn.agent.heard or f"[{(turn.agent.end_ms - turn.agent.start_ms) / 1000:.1f} s of speech]"
    )


def tally(run: Run) -> str:
    """`3 calls: 1 fail, 2 pass`."""
    counts = Counter(call.verdict for call in run.calls)
    parts = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    return f"{len(run.calls)} call{'s' if len(run.calls) != 1 else ''}: {', '.join(parts)}"
