"""The words that every view of a run shares."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rig.checks.fields import shown
from rig.results import (
    AGENT_TEXT,
    TOOLS,
    UNEXPLAINED,
    Call,
    Check,
    Finding,
    Run,
    Turn,
    Verdict,
    clock,
    counted,
)
from rig.scoring.findings.rules import is_passed_over
from rig.system.files import path_text

# A shorter silence within a reply is only a breath.
NOTABLE_GAP_MS = 1000
# A smaller error is not worth the reader's attention.
NOTABLE_ERROR_MS = 15
# More passes of one key would bury the other checks.
MOST_PASSES = 5


def latency_text(turn: Turn) -> str:
    return _reading(turn.latency_ms, turn.latency_error_ms)


def wait_text(turn: Turn) -> str:
    if turn.latency_ms is None:
        return "with no reply"
    return latency_text(turn) if turn.latency_ms >= 0 else "with a reply over the caller"


def stages_text(turn: Turn) -> str:
    if not turn.stages_ms.keys() - {UNEXPLAINED}:
        return ""
    return ", ".join(f"{name} {ms:.0f}" for name, ms in turn.stages_ms.items()) + " ms"


def misheard_text(turn: Turn) -> str:
    """What the agent took the caller to say, where that differs."""
    caller = turn.caller
    if not caller or caller.heard is None or (caller.words and not caller.word_errors):
        return ""
    heard = caller.heard
    return f"the agent heard: {heard}" if heard else "the agent reported hearing nothing"


def _reading(ms: float | None, error_ms: float | None) -> str:
    error = f" ± {error_ms:.0f}" if (error_ms or 0) > NOTABLE_ERROR_MS else ""
    return "" if ms is None else f"{ms:.0f}{error} ms"


def timing_remark(turn: Turn) -> str:
    """What the latency alone would hide."""
    remarks = ["the rig lagged, so this latency is unsure"] if turn.latency_unsure else []
    if turn.only_held:
        remarks.append("only a holding phrase came, and no answer")
    elif turn.answer_latency_ms not in (None, turn.latency_ms):
        reading = _reading(turn.answer_latency_ms, turn.answer_latency_error_ms)
        remarks.append(f"the answer came after {reading}")
    if turn.yield_ms is not None:
        remarks.append(f"the agent spoke on for {turn.yield_ms:.0f} ms after the caller cut in")
    if turn.longest_gap_ms and turn.longest_gap_ms >= NOTABLE_GAP_MS:
        remarks.append(f"a gap of {turn.longest_gap_ms:.0f} ms within the reply")
    return "; ".join(remarks)


def finding_text(finding: Finding) -> str:
    return f"{finding.kind} at {clock(finding.start_ms)}: {finding.detail}"


def reply_text(turn: Turn) -> str:
    if turn.status != "played":
        return f"[{turn.status.replace('_', ' ')}]"
    if turn.agent is None:
        return "[no reply]" if turn.yield_ms is None else "[no new reply]"
    length_s = (turn.agent.end_ms - turn.agent.start_ms) / 1000
    return turn.agent.heard or f"[{length_s:.1f} s of speech]"


def meant_text(turn: Turn) -> str:
    """The agent's own account of its words, where that is not what was heard."""
    meant, heard = turn.meta.get(AGENT_TEXT), turn.agent.heard if turn.agent else None
    if not isinstance(meant, str) or _letters(meant) == _letters(heard or ""):
        return ""
    return f"it reported: {meant}"


def action_texts(turn: Turn) -> list[str]:
    """The tools that it called, and any error that came with the turn."""
    calls = turn.meta.get(TOOLS)
    listed = [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
    texts = []
    for call in listed:
        arguments = f" {shown(call['arguments'])}" if call["arguments"] else ""
        texts.append(f"it called {call['name'] or 'a tool'}{arguments}")
    if turn.meta.get("error"):
        texts.append(f"error: {shown(turn.meta['error'])}")
    return texts


def worth_showing(checks: list[Check]) -> list[Check]:
    """A line for each kind of finding that did not turn up would bury the rest."""
    return [c for c in checks if (c.check, c.verdict) != ("findings", Verdict.PASS)]


def folded(checks: Sequence[Check]) -> list[Check]:
    """With one entry for all the passes of a key that has many."""
    passes = Counter(check.check for check in checks if check.verdict == Verdict.PASS)
    shown_once: dict[object, Check] = {}
    for at, check in enumerate(checks):
        most = 1 if check.check == "role" else MOST_PASSES
        if check.verdict == Verdict.PASS and passes[check.check] > most:
            name = f"{check.check}, {passes[check.check]} of them"
            shown_once[name] = Check(check=name, verdict=Verdict.PASS, detail="")
        else:
            shown_once[at] = check
    return list(shown_once.values())


def earlier_texts(call: Call) -> list[str]:
    reasons = (error.partition("\n")[0] for error in call.earlier_errors)
    return [f"An earlier attempt broke off: {reason}" for reason in reasons]


def unsought_texts(call: Call) -> list[str]:
    """The kinds of finding that could not be found, and the checks that were not made."""
    texts = [f"Findings {check.detail}" for check in call.checks if is_passed_over(check)]
    return texts + [f"Not made in text: {', '.join(call.not_made)}"] * bool(call.not_made)


def data_text(call: Call) -> str:
    return ", ".join(f"{name} {value}" for name, value in call.data.items())


def scores_text(call: Call) -> str:
    return ", ".join(f"{spoken(name)} {value:.2f}" for name, value in call.scores or ())


def run_name(run: Run) -> str:
    return run.settings.label or path_text(run.folder.resolve().name)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def _expects(call: Call) -> bool:
    return bool(worth_showing(call.checks)) or any(turn.checks for turn in call.turns)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def tally(run: Run, pending: Mapping[str, str] | None = None) -> str:
    """`3 calls: 1 fail, 2 pass`. `pending` has the state of each call that has no verdict yet."""
    if not run.calls:
        return "no calls"
    pending = pending or {}
    counts = Counter(call.verdict for call in run.calls if call.id not in pending)
    parts = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    if counts[Verdict.PASS] and not (run.checks or any(map(_expects, run.calls))):
        parts[-1] += " (nothing was expected of the replies)"
    parts += [f"{count} {state}" for state, count in Counter(pending.values()).items()]
    text = f"{counted(len(run.calls), 'call')}: {', '.join(parts)}"
    text += "; by text, with no check on sound or time" * run.settings.text
    if again := sum(bool(call.earlier_errors) for call in run.calls):
        text += f"; {again} placed again"
    notes = {note for call in run.calls for note in call.notes}
    notes |= {note for call in run.calls for turn in call.turns for note in turn.notes}
    left = f"{len(notes)} notes are" if len(notes) > 1 else "a note is"
    return f"{text}; {left} left to the person who listens" if notes else text
