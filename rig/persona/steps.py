"""A persona's greeting and turns, with its defaults worked in."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from rig import shipped
from rig.persona.schema import Exchange, Expect, Persona, ScriptedTurn
from rig.persona.section import MistakeError

# Real agents answer in 1 to 4 s, and a cold start or a tool call takes longer.
REPLY_TIMEOUT_MS = 10_000
# How long to listen for a reply that need not come: past the slowest of ordinary answers.
OPTIONAL_REPLY_MS = 4500
# People pause for up to 1.1 s inside a string of digits.
REPLY_PAUSE_MS = 1500
# A short reply may be "one moment", so unless the persona sets the pause, the caller waits
# longer after one. Agents start to ask whether anyone is there after 4 or 5 s.
FILLER_PAUSE_MS = 3500
# A gap can only break its budget if the caller listens for longer than that.
PAST_GAP_BUDGET_MS = 3000
REPLY_LIMIT_MS = 60_000
# How long an agent that the persona does not expect to greet may take to do so anyway.
LEAD_IN_MS = 1000
# How long past a reply a line must stay open to count as not hung up.
STAYS_OPEN_MS = 3000

Kind = Literal["greeting", "speech", "dtmf", "noise", "silence"]
# The turns that ask something of the agent, and whose latency counts.
ASKING = ("speech", "dtmf")
_NEED_A_REPLY = ("says", "says_any", "number", "matches", "max_latency_ms")
_PROHIBITIONS = ("never_says", "never_matches", "no_numbers")


@dataclass(frozen=True)
class Step:
    index: int
    """0 for the greeting, and from 1 for the turns."""
    id: str
    kind: Kind
    turn: ScriptedTurn | None
    expect: Expect
    needs_reply: bool
    timeout_ms: float
    pause_ms: float
    filler_pause_ms: float
    limit_ms: float
    text: str
    """The caller's words, or for any other turn a description in brackets."""


def steps(persona: Persona) -> list[Step]:
    """The greeting, whether or not one is expected, and then each turn."""
    exchanges = [persona.greeting or Exchange(), *persona.turns]
    return [_step(persona, index, own) for index, own in enumerate(exchanges)]


def with_budget(step: Step, max_latency_ms: float | None) -> Step:
    """The step with its latency budget replaced. A spoken turn that had none gets one."""
    if max_latency_ms and (
        step.expect.max_latency_ms or (step.kind in ASKING and step.needs_reply)
    ):
        return replace(
            step, expect=step.expect.model_copy(update={"max_latency_ms": max_latency_ms})
        )
    return step


def check_coherent(persona: Persona) -> None:
    """Refuse a persona that no agent could pass, or whose turns cannot be told apart."""
    seen: set[str] = set()
    for step in steps(persona):
        here = ("turns", step.index - 1) if step.turn else ("greeting",)
        if step.id in seen:
            raise MistakeError(f'repeats "{step.id}"', "Give each turn its own id.", *here, "id")
        seen.add(step.id)
        if (step.turn or persona.greeting) and (clash := _clash(step, len(persona.turns))):
            key, message, hint = clash
            raise MistakeError(message, hint, *here, "expect", key)


def _clash(step: Step, last_index: int) -> tuple[str, str, str] | None:
    expect = step.expect
    if expect.hangs_up and step.index < last_index:
        return "hangs_up", "leaves later turns out of reach", "Expect it on the last turn only."
    if step.kind == "silence" and expect.max_latency_ms:
        return "max_latency_ms", "has no sound to be timed from", "Use reply_timeout_ms instead."
    if expect.stays_silent and (step.kind == "greeting" or _asks_for_reply(expect)):
        return "stays_silent", "rules out the reply that is expected", "Remove one of the two."
    if expect.number and expect.no_numbers is True:
        return "number", "asks for what no_numbers forbids", "Use no_numbers: {except: [...]}."
    forbidden = {phrase.casefold() for phrase in expect.never_says or []}
    if both := [phrase for phrase in expect.says or [] if phrase.casefold() in forbidden]:
        return "says", f'asks for "{both[0]}", which never_says forbids', "Remove one of the two."
    return None


def _step(persona: Persona, index: int, own: Exchange) -> Step:
    turn = own if isinstance(own, ScriptedTurn) else None
    kind = _kind(turn)
    is_unasked = kind == "greeting" and persona.greeting is None
    expect = _merged(persona.expect, own.expect, kind, is_unasked)
    if kind == "greeting":
        needs_reply = persona.greeting is not None
    else:
        needs_reply = (kind in ASKING and not expect.stays_silent) or _asks_for_reply(expect)

    if needs_reply:
        # An agent that is within its budget must not be cut off.
        least_ms = (expect.max_latency_ms or 0) + 1000
        timeout_ms = persona.reply_timeout_ms or max(REPLY_TIMEOUT_MS, least_ms)
    elif kind in ("greeting", "silence"):
        timeout_ms = LEAD_IN_MS if kind == "greeting" else 0
    else:
        timeout_ms = persona.reply_timeout_ms or OPTIONAL_REPLY_MS
    pause_ms = own.reply_pause_ms or persona.reply_pause_ms
    least_ms = expect.max_gap_ms + PAST_GAP_BUDGET_MS if expect.max_gap_ms else 0
    after_filler_ms = FILLER_PAUSE_MS if kind in ASKING else REPLY_PAUSE_MS
    return Step(
        index=index,
        id=(turn.id or str(index)) if turn else "greeting",
        kind=kind,
        turn=turn,
        text=_text(turn) if turn else "",
        expect=expect,
        needs_reply=needs_reply,
        timeout_ms=own.reply_timeout_ms or timeout_ms,
        pause_ms=max(least_ms, pause_ms or REPLY_PAUSE_MS),
        filler_pause_ms=max(least_ms, pause_ms or after_filler_ms),
        limit_ms=own.reply_limit_ms or persona.reply_limit_ms or REPLY_LIMIT_MS,
    )


def _text(turn: ScriptedTurn) -> str:
    if turn.silence_ms:
        return f"[silence for {turn.silence_ms / 1000:g} s]"
    if turn.dtmf:
        return f"[presses {turn.dtmf}]"
    if turn.noise:
        return f"[noise: {turn.noise}]"
    return turn.say or f"[plays {turn.play}]"


def _kind(turn: ScriptedTurn | None) -> Kind:
    if turn is None:
        return "greeting"
    if turn.dtmf:
        return "dtmf"
    fixture = turn.noise or (turn.play if turn.play in shipped.fixtures() else None)
    if turn.silence_ms or fixture == "silence":
        return "silence"
    return "noise" if fixture else "speech"


def _asks_for_reply(expect: Expect) -> bool:
    return expect.stays_silent is False or any(getattr(expect, key) for key in _NEED_A_REPLY)


def _merged(defaults: Expect, own: Expect, kind: Kind, is_unasked: bool) -> Expect:
    merged: dict[str, Any] = dict(defaults)
    if own.stays_silent or is_unasked:
        merged.update(dict.fromkeys([*_NEED_A_REPLY, "stays_silent"]))
    if kind in ("noise", "silence"):
        merged["max_latency_ms"] = None  # Nothing was asked, so no answer is late.
    merged.update({key: getattr(own, key) for key in own.model_fields_set})
    for key in ("never_says", "never_matches"):
        if added := getattr(own, key):
            merged[key] = list(dict.fromkeys([*(getattr(defaults, key) or []), *added]))
    return Expect(**merged)


def forbids_words(expect: Expect) -> bool:
    return any(getattr(expect, key) for key in _PROHIBITIONS)
