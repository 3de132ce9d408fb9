"""A persona's greeting and turns, with its defaults worked in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rig.checks.expectations import COUNTED, KEYS, PROHIBITIONS, Expect
from rig.persona.schema import Exchange, Persona, ScriptedTurn, Utterance
from rig.results.run import Kind
from rig.system import shipped

# Real agents answer in 1 to 4 s, and a cold start or a tool call takes longer.
REPLY_TIMEOUT_MS = 10_000
# How long to listen for a reply that need not come: past the slowest of ordinary answers.
OPTIONAL_REPLY_MS = 4500
# People pause for up to 1.1 s inside a string of digits.
REPLY_PAUSE_MS = 1500
# A short reply may be "one moment", so unless the persona sets the pause, the caller waits
# longer after one. Agents start to ask whether anyone is there after 4 or 5 s.
FILLER_PAUSE_MS = 3500
# After a question that it can answer, the caller need not wait to see if more is coming.
QUESTION_PAUSE_MS = 900
# A gap can only break its budget if the caller listens for longer than that.
PAST_GAP_BUDGET_MS = 3000
REPLY_LIMIT_MS = 60_000
# How long an agent that the persona does not expect to greet may take to do so anyway.
LEAD_IN_MS = 1000
# How long past a reply a line must stay open to count as not hung up.
STAYS_OPEN_MS = 3000

# The turns that ask something of the agent, and whose latency counts.
ASKING = ("speech", "dtmf")
OF_INTERRUPTIONS = ("yields_within_ms", "keeps_talking")
_NEED_A_REPLY = (
    "says",
    "says_any",
    "affirms",
    "says_reference",
    "number",
    "matches",
    "means",
    "max_latency_ms",
)
# A turn that needs no reply inherits none of these, but for the counts that forbid something.
_OF_A_REPLY = (
    *_NEED_A_REPLY,
    *COUNTED,
    *("stays_silent", "any_of", "meta", "hears", "yields_within_ms"),
)
# In a turn with `until`, these hold for every reply, and the other checks for the last.
_THROUGHOUT = {*PROHIBITIONS, "language", *(key for key in KEYS if key.startswith("max_"))}


@dataclass(frozen=True)
class Step:
    index: int
    """0 for the greeting, and from 1 for the turns of a call."""
    id: str
    kind: Kind
    turn: Utterance | None
    expect: Expect
    needs_reply: bool
    timeout_ms: float
    pause_ms: float
    filler_pause_ms: float
    question_pause_ms: float
    limit_ms: float
    text: str
    """The caller's words, or for any other turn a description in brackets."""
    scripted: int
    """The position in the persona of this turn, or of the one that this answer follows."""
    until: Expect | None = None
    closing: Expect | None = None
    """With `until`: the checks of the reply at which it comes to hold."""
    labels: Mapping[str, list[str]] = field(default_factory=dict)
    """Its notes, requirements and hazards."""
    criteria: Sequence[str] = ()

    @property
    def interrupts(self) -> bool:
        return isinstance(self.turn, ScriptedTurn) and self.turn.interrupts


def steps(persona: Persona) -> list[Step]:
    """The greeting, whether or not one is expected, and then each turn."""
    exchanges = [persona.greeting or Exchange(), *persona.turns]
    return [_step(persona, index, own) for index, own in enumerate(exchanges)]


def answer_step(persona: Persona, scripted: int, answer: Utterance) -> Step:
    """An answer inherits from the turn that it follows, as that turn does from the persona."""
    turn = persona.turns[scripted - 1]
    first = _step(persona, scripted, turn)
    waits = {key: value for key, value in turn if key.startswith("reply_") and value}
    step = _step(persona.model_copy(update={"expect": first.expect, **waits}), scripted, answer)
    return replace(step, until=first.until, closing=first.closing, needs_reply=True)


def with_budget(step: Step, max_latency_ms: float | None) -> Step:
    """The step with its latency budget replaced. A spoken turn that had none gets one."""
    if max_latency_ms and (
        step.expect.max_latency_ms or (step.kind in ASKING and step.needs_reply)
    ):
        return replace(
            step, expect=step.expect.model_copy(update={"max_latency_ms": max_latency_ms})
        )
    return step


def within(expect: Expect | None, key: str) -> list[Any]:
    """Each value that a check has, here or in any composed one."""
    return [
        part.asked()[key] for _, part in (expect.parts() if expect else ()) if key in part.asked()
    ]


def _step(persona: Persona, index: int, own: Exchange) -> Step:
    turn = own if isinstance(own, Utterance) else None
    kind, until = _kind(turn), own.until if isinstance(own, ScriptedTurn) else None
    is_unasked = kind == "greeting" and persona.greeting is None
    own_expect, closing = own.expect, None
    if until:
        closing = own.expect.only(set(own.expect.asked()) - _THROUGHOUT)
        given = {KEYS[name]: getattr(own.expect, name) for name in own.expect.model_fields_set}
        own_expect = Expect.model_validate(
            {k: v for k, v in given.items() if k not in closing.asked()}
        )
    expect = _merged(persona.expect, own_expect, kind, is_unasked)
    if closing:
        expect = _without_counts_of(closing, expect)
    if not (isinstance(own, ScriptedTurn) and own.interrupts):
        inherited = {key for key in OF_INTERRUPTIONS if not getattr(own_expect, key)}
        expect = expect.only(set(expect.asked()) - inherited)
    if kind == "greeting":
        needs_reply = persona.greeting is not None
    else:
        may_be_silent = any(within(expect, "stays_silent") + within(expect, "keeps_talking"))
        needs_reply = (
            (kind in ASKING and not may_be_silent) or bool(until) or _asks_for_reply(expect)
        )

    if needs_reply:
        # An agent that is within its budget must not be cut off.
        least_ms = max(within(expect, "max_latency_ms"), default=0) + 1000
        timeout_ms = persona.reply_timeout_ms or max(REPLY_TIMEOUT_MS, least_ms)
    elif kind in ("greeting", "silence"):
        timeout_ms = persona.lead_in_ms or LEAD_IN_MS if kind == "greeting" else 0
    else:
        timeout_ms = persona.reply_timeout_ms or OPTIONAL_REPLY_MS
    pause_ms = own.reply_pause_ms or persona.reply_pause_ms
    least_ms = max((ms + PAST_GAP_BUDGET_MS for ms in within(expect, "max_gap_ms")), default=0)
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
        question_pause_ms=pause_ms or QUESTION_PAUSE_MS,
        limit_ms=own.reply_limit_ms or persona.reply_limit_ms or REPLY_LIMIT_MS,
        scripted=index,
        until=until,
        closing=closing,
        labels=own.labels,
        criteria=own.criteria,
    )


def _text(turn: Utterance) -> str:
    if turn.silence_ms:
        return f"[silence for {turn.silence_ms / 1000:g} s]"
    if turn.dtmf:
        return f"[presses {turn.dtmf}]"
    if turn.noise:
        return f"[noise: {turn.noise}]"
    return turn.say or f"[plays {turn.play}]"


def _kind(turn: Utterance | None) -> Kind:
    if turn is None:
        return "greeting"
    if turn.dtmf:
        return "dtmf"
    fixture = turn.noise or (turn.play if turn.play in shipped.fixtures() else None)
    if turn.silence_ms or fixture == "silence":
        return "silence"
    return "noise" if fixture else "speech"


def _asks_for_reply(expect: Expect) -> bool:
    if expect.stays_silent is False or any(getattr(expect, key) for key in _NEED_A_REPLY):
        return True
    return bool(expect.any_of) and all(map(_asks_for_reply, expect.any_of or []))


def _merged(defaults: Expect, own: Expect, kind: Kind, is_unasked: bool) -> Expect:
    inherited = defaults.asked()
    if own.stays_silent or own.keeps_talking or is_unasked:
        inherited |= dict.fromkeys(_OF_A_REPLY) | defaults.caps().asked()
    if kind in ("noise", "silence"):
        inherited["max_latency_ms"] = None  # Nothing was asked, so no answer is late.
    return laid_over(own, Expect.model_validate(inherited))


def laid_over(own: Expect, inherited: Expect) -> Expect:
    """Prohibitions add up, and so do counts of rows and requests. All else is replaced."""
    merged = inherited.asked()
    for name in own.model_fields_set:
        key, value = KEYS[name], getattr(own, name)
        if key in PROHIBITIONS and isinstance(value, list):
            earlier = merged.get(key) or []
            value = [*earlier, *(one for one in value if one not in earlier)]
        if key in COUNTED and value:
            counts = inherited.caps().tools if key == "tools" else merged.get(key)
            value = (counts or {}) | value
        merged[key] = value
    return Expect.model_validate(merged)


def _without_counts_of(closing: Expect, expect: Expect) -> Expect:
    """What a turn with `until` counts over its whole exchange, no default counts reply by reply."""
    kept = expect.asked()
    for key in kept.keys() & COUNTED:
        own = getattr(closing, key) or {}
        kept[key] = {name: count for name, count in kept[key].items() if name not in own} or None
    return Expect.model_validate(kept)
