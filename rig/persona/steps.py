"""A persona's greeting and turns, with its defaults worked in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import JsonValue

from rig.checks.catalogue import CHECKS, keys_of, keys_with
from rig.checks.context import OPTIONAL_REPLY_MS, REPLY_TIMEOUT_MS, Ask
from rig.checks.declaration import Form, Trait
from rig.checks.expectations import Expect
from rig.persona.schema import Exchange, Persona, ScriptedTurn, Utterance
from rig.results import ASKING, Kind
from rig.system import shipped

# A gap can only break its budget if the caller listens for longer than that.
PAST_GAP_BUDGET_MS = 3000
REPLY_LIMIT_MS = 60_000
# How long an agent that the persona does not expect to greet may take to do so anyway.
LEAD_IN_MS = 1000

# A turn that wants silence inherits none of these, but for the counts that forbid something.
_OF_A_REPLY = keys_with(Trait.NEEDS_REPLY | Trait.OF_A_REPLY)
# In a turn with `until`, these hold for every reply, and the other checks for the last.
_THROUGHOUT = keys_with(Trait.PROHIBITION | Trait.EVERY_REPLY)
OF_LATENCY = ("max_latency_ms", "max_answer_latency_ms")
_IN_PLACE_OF_A_REPLY = ("stays_silent", "keeps_talking", "presses", "transfers")


@dataclass(frozen=True, kw_only=True)
class Step(Ask):
    """With all that the caller needs to take the turn."""

    turn: Utterance | None
    is_timeout_set: bool
    pause_ms: float | None
    least_pause_ms: float
    labels: Mapping[str, list[str]] = field(default_factory=dict)
    """Its notes, requirements and hazards."""


def steps(persona: Persona) -> list[Step]:
    """The greeting, whether or not one is expected, and then each turn."""
    exchanges = [persona.greeting or Exchange(), *persona.turns]
    return [_step(persona, index, own) for index, own in enumerate(exchanges)]


def answer_step(persona: Persona, scripted: int, answer: Utterance) -> Step:
    """An answer inherits from the turn that it follows, as that turn does from the persona."""
    turn = persona.turns[scripted - 1]
    first = _step(persona, scripted, turn)
    waits = {key: value for key, value in turn if key.startswith("reply_") and value}
    step = _step(persona.but(**{"expect": first.expect, **waits}), scripted, answer)
    step = replace(step, until=first.until, goal=first.goal, closing=first.closing)
    return replace(step, needs_reply=True)


def with_budget(step: Step, max_latency_ms: float | None) -> Step:
    """The step with its latency budget replaced. A spoken turn that had none gets one."""
    is_timed = step.expect.get("max_latency_ms") or (step.kind in ASKING and step.needs_reply)
    if not (max_latency_ms and is_timed):
        return step
    return replace(step, expect=step.expect.but(max_latency_ms=max_latency_ms))


def in_text(step: Step) -> tuple[Step, list[str]]:
    """The step less what takes sound, and the keys of all that is left out."""
    unmade = [*step.expect.unmade(), *(step.closing.unmade() if step.closing else ())]
    expect = step.expect.without(unmade)
    if not has_text(step):
        unmade, expect = [*step.expect.asked(), *["criteria"] * bool(step.criteria)], Expect()
        step = replace(step, needs_reply=False, criteria=(), backend_fault=None)
    unmade += [step.interruption[0]] if step.interruption else []
    closing = step.closing.without(unmade) if step.closing else None
    return replace(step, expect=expect, closing=closing, interruption=None), unmade


def has_text(step: Step) -> bool:
    """Noise and silence have none, nor has a file whose `words` are not given."""
    return not step.turn or bool(step.turn.say or step.turn.words or step.turn.dtmf)


def within(expect: Expect | None, *keys: str) -> list[Any]:
    """Each value that these checks have, here or in any composed one."""
    parts = [part for _, part in expect.parts()] if expect else []
    return [part.get(key) for key in keys for part in parts if key in part.asked()]


def _step(persona: Persona, index: int, own: Exchange) -> Step:
    turn = own if isinstance(own, Utterance) else None
    kind, until = _kind(turn), own.until if isinstance(own, ScriptedTurn) else None
    goal = own.goal if isinstance(own, ScriptedTurn) else None
    closing = own.expect.without(_THROUGHOUT) if until or goal else None
    expect = _expect(persona, own, kind, closing)

    if kind == "greeting":
        needs_reply = persona.greeting is not None
    else:
        asks = kind in ASKING and not any(within(expect, *_IN_PLACE_OF_A_REPLY))
        needs_reply = asks or bool(closing) or _asks_for_reply(expect)

    if needs_reply or within(expect, "presses"):
        # An agent that is within its budget must not be cut off.
        least_ms = max(within(expect, *OF_LATENCY), default=0) + 1000
        timeout_ms = persona.reply_timeout_ms or max(REPLY_TIMEOUT_MS, least_ms)
    elif kind in ("greeting", "silence"):
        timeout_ms = persona.lead_in_ms or LEAD_IN_MS if kind == "greeting" else 0
    else:
        timeout_ms = persona.reply_timeout_ms or OPTIONAL_REPLY_MS
    least_ms = max((ms + PAST_GAP_BUDGET_MS for ms in within(expect, "max_gap_ms")), default=0)
    return Step(
        index=index,
        id=(turn.id or str(index)) if turn else "greeting",
        kind=kind,
        turn=turn,
        text=_text(turn) if turn else "",
        expect=expect,
        needs_reply=needs_reply,
        timeout_ms=own.reply_timeout_ms or timeout_ms,
        is_timeout_set=bool(own.reply_timeout_ms or persona.reply_timeout_ms),
        pause_ms=own.reply_pause_ms or persona.reply_pause_ms,
        least_pause_ms=least_ms,
        limit_ms=own.reply_limit_ms or persona.reply_limit_ms or REPLY_LIMIT_MS,
        scripted=index,
        interruption=_interruption(own),
        backend_fault=turn.backend_fault if turn else None,
        until=until,
        goal=goal,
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
    return (turn.say or turn.words or f"[plays {turn.play}]") + " [beep]" * turn.beep


def _kind(turn: Utterance | None) -> Kind:
    if turn is None:
        return "greeting"
    if turn.dtmf:
        return "dtmf"
    fixture = turn.noise or (turn.play if turn.play in shipped.fixtures() else None)
    if turn.silence_ms or fixture == "silence":
        return "silence"
    return "noise" if fixture else "speech"


def _interruption(own: Exchange) -> tuple[str, JsonValue] | None:
    if not (isinstance(own, ScriptedTurn) and own.interrupts):
        return None
    key = "interrupt_on" if own.interrupt_on else "interrupt_after_ms"
    return key, getattr(own, key)


def _asks_for_reply(expect: Expect) -> bool:
    if expect.get("stays_silent") is False or expect.only(keys_with(Trait.NEEDS_REPLY)).asked():
        return True
    choices = expect.get("any_of")
    return bool(choices) and all(map(_asks_for_reply, choices))


def _expect(persona: Persona, own: Exchange, kind: Kind, closing: Expect | None) -> Expect:
    """The checks of each reply to a turn: the defaults that apply to it, under its own."""
    given = {key: getattr(own.expect, key) for key in own.expect.model_fields_set}
    if closing:
        given = {key: value for key, value in given.items() if key not in closing.asked()}
    inherited = persona.expect.asked()
    is_unasked = kind == "greeting" and persona.greeting is None
    if given.get("stays_silent") or given.get("keeps_talking") or is_unasked:
        inherited |= dict.fromkeys(_OF_A_REPLY) | persona.expect.caps().asked()
    if kind in ("noise", "silence"):
        # Nothing was asked, so no answer is late.
        inherited |= dict.fromkeys(OF_LATENCY)
    if kind not in ASKING:
        inherited["max_stage_ms"] = None
    if not _interruption(own):
        inherited |= dict.fromkeys(keys_with(Trait.NEEDS_INTERRUPTION))
    for key in keys_of(Form.COUNTS) if closing else ():
        # What the turn counts over its whole exchange, no default counts reply by reply.
        counts, counted = inherited.get(key) or {}, own.expect.get(key) or {}
        inherited[key] = {name: counts[name] for name in counts if name not in counted} or None
    return laid_over(Expect.model_validate(given), Expect.model_validate(inherited))


def laid_over(own: Expect, inherited: Expect) -> Expect:
    """Prohibitions add up, and so do counts of rows and requests. All else is replaced."""
    merged = inherited.asked()
    for key in own.model_fields_set:
        kind, value = CHECKS[key], getattr(own, key)
        if kind.has(Trait.PROHIBITION) and isinstance(value, list):
            earlier = merged.get(key) or []
            value = [*earlier, *(item for item in value if item not in earlier)]
        if kind.value.form == Form.COUNTS and value:
            counts = inherited if kind.has(Trait.ADDS_UP) else inherited.caps()
            value = (counts.get(key) or {}) | value
        merged[key] = value
    return Expect.model_validate(merged)
