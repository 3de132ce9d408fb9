"""Mistakes that show only in a persona as a whole."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise, product

from rig.checks.catalogue import keys_of, keys_with
from rig.checks.declaration import DECLARED, Form, Trait
from rig.checks.placeholders import DATE_PARTS, PLACEHOLDER, Drawn, draw, is_date_source
from rig.checks.values import MistakeError, excepted
from rig.languages.caller_words import LANGUAGE, caller_words, has_manner
from rig.languages.numbers.figures import day_names
from rig.languages.numbers.match import read_wanted
from rig.languages.pack import family, pack_for, packs
from rig.persona.lint.sounds import check_speakable
from rig.persona.schema import LABELS, Persona
from rig.persona.steps import Step, steps, within
from rig.persona.surroundings import CALL_UUID
from rig.system.errors import RigError, nearest
from rig.system.values import Place, texts_in

_OF_INTERRUPTIONS = keys_with(Trait.NEEDS_INTERRUPTION)
_OF_LEDGER, _OF_BACKEND = keys_with(Trait.NEEDS_LEDGER), keys_with(Trait.NEEDS_BACKEND)
# The caller cannot tell these while the call goes on.
NOT_LIVE = (*keys_with(Trait.AFTER_THE_CALL), *_OF_LEDGER, *_OF_BACKEND)
_TAKES_NO_DATA = (
    "backend",
    "name",
    "data",
    "voice",
    "line",
    "phrases",
    "before_call",
    "role",
    "tags",
)
_NEAR_PLACEHOLDER = re.compile(r"\{\{+\w+\}+|\{ *[^\W\d][\w .-]*\}")


def check_coherent(persona: Persona) -> None:
    """Refuse a persona that no agent could pass, or whose turns cannot be told apart."""
    seen: set[str] = set()
    for step in steps(persona):
        here = ("turns", step.index - 1) if step.turn else ("greeting",)
        if step.id in seen:
            raise MistakeError(f'repeats "{step.id}"', "Give each turn its own id.", *here, "id")
        seen.add(step.id)
        clash = _clash(step, len(persona.turns)) if step.turn or persona.greeting else None
        if clash:
            key, message, hint = clash
            raise MistakeError(message, hint, *here, "expect", key)
    for at, answer in enumerate(persona.answers):
        if answer.id in seen:
            raise MistakeError(f'repeats "{answer.id}"', "Give it its own id.", "answers", at, "id")
        seen.add(answer.id or "greeting")
    if persona.role and family(persona.role.language) != family(persona.language):
        hint = f"Add language: {persona.role.language} to the persona, or name another card."
        raise MistakeError(f"is not in the persona's language, {persona.language}", hint, "role")
    for name in (name for name, guard in persona.before_tool.items() if not guard.bans.asked()):
        raise MistakeError("forbids nothing", "Add one, such as never_says.", "before_tool", name)
    interrupts = any(turn.interrupts for turn in persona.turns)
    for key in _OF_INTERRUPTIONS:
        if getattr(persona.expect, key) and not interrupts:
            hint = "Add interrupt_after_ms or interrupt_on to a turn, or unset it with null."
            raise MistakeError("needs a turn that interrupts", hint, "expect", key)
    check_speakable(persona)
    _check_language(persona)
    _check_steering(persona)
    _check_placeholders(persona)
    _check_numbers(persona)
    _check_tables(persona)
    _check_backend(persona)


def _clash(step: Step, last_index: int) -> tuple[str, str, str] | None:
    expect = step.expect
    for key in keys_with(Trait.ENDS_THE_CALL):
        is_asked = expect.get(key) or (step.closing and step.closing.get(key))
        if is_asked and step.index < last_index:
            return key, "leaves later turns out of reach", "Expect it on the last turn only."
    for key in _OF_INTERRUPTIONS:
        if within(expect, key) and not step.interrupts:
            return key, "needs a turn that interrupts", "Add interrupt_after_ms or interrupt_on."
    if expect.get("yields_within_ms") and expect.get("keeps_talking"):
        return "keeps_talking", "rules out yields_within_ms", "Remove one of the two."
    for key in keys_with(Trait.NEEDS_ECHO):
        if within(expect, key) and not (step.turn and step.turn.echo_db is not None):
            return key, "needs an echo to ignore", "Add echo_db: -20 to the turn."
    if step.kind == "silence" and expect.get("max_latency_ms"):
        return "max_latency_ms", "has no sound to be timed from", "Use reply_timeout_ms instead."
    if expect.get("stays_silent") and (step.kind == "greeting" or step.needs_reply):
        return "stays_silent", "rules out the reply that is expected", "Remove one of the two."
    if expect.get("number") and expect.get("no_numbers") is True:
        return "number", "asks for what no_numbers forbids", "Use no_numbers: {except: [...]}."
    forbidden = {phrase.casefold() for phrase in expect.get("never_says") or []}
    both = [phrase for phrase in expect.get("says") or [] if phrase.casefold() in forbidden]
    if both:
        return "says", f'asks for "{both[0]}", which never_says forbids', "Remove one of the two."
    return None


def _check_language(persona: Persona) -> None:
    for place, expect in persona.expectations():
        for key in expect.asked():
            if not (needs := DECLARED[key].needs)(pack_for(persona.language)):
                able = ", ".join(code for code, pack in packs().items() if needs(pack))
                others = "Use says or never_says, or a language model's meaning."
                message = f"cannot be checked in {persona.language}"
                raise MistakeError(message, f"It works in: {able}. {others}", *place, key)


def _check_steering(persona: Persona) -> None:
    if persona.pursues and family(persona.language) != LANGUAGE:
        hint = "So far that takes English. Write turns with until and answers instead."
        raise MistakeError(
            f"cannot follow a goal by itself in {persona.language}", hint, "language"
        )
    manner = persona.manner
    if manner and not any(has_manner(manner, name) for name in caller_words().manners):
        hint = (
            "It can be hurried, slow, terse, polite or angry. It can give one fact at a time, "
            "change its mind, give a wrong fact, ramble, interrupt, and ask for a person."
        )
        raise MistakeError("names nothing that the caller can play", hint, "manner")
    if persona.answers and not any(turn.steers for turn in persona.turns):
        hint = 'Add "until:" to the turn after which the agent asks its questions.'
        raise MistakeError("would never be given", hint, "answers")
    for at, (turn, following) in enumerate(pairwise(persona.turns), start=1):
        if turn.steers and following.interrupts:
            hint = "Which reply is the last is known only when it is over. Put a turn in between."
            raise MistakeError("cannot interrupt a turn with until", hint, "turns", at)
    for place, expect in persona.expectations():
        for key in expect.asked():
            if "until" in place and key in NOT_LIVE:
                hint = 'Put it under "expect:".'
                raise MistakeError("cannot be told during the call", hint, *place, key)


def _check_placeholders(persona: Persona) -> None:
    for place, text in texts_in(persona.as_written()):
        is_connection = place[0] == "ledger" and place[1] != "where"
        is_label = {*LABELS, "criteria"} & set(place[-2:])
        takes_data = not (place[0] in _TAKES_NO_DATA or is_connection or is_label)
        takes_data = takes_data or place[:2] == ("backend", "replies")
        may_be_json = place[0] in ("body", "backend", "tool_results")
        for near in _NEAR_PLACEHOLDER.findall(text):
            if takes_data and not may_be_json and not PLACEHOLDER.fullmatch(near):
                hint = "Write {name}, with letters, digits and _ alone between one pair of braces."
                raise MistakeError(f"has {near}, which is no placeholder", hint, *place)
        for match in PLACEHOLDER.finditer(text):
            name, part = match.groups()
            if place[0] == "before_call" and name in persona.data:
                hint = f"It gets its data through the environment, as RIG_DATA_{name.upper()}."
                raise MistakeError(f"cannot hold {match[0]}", hint, *place)
            if not takes_data or (place[0] == "ledger" and name == CALL_UUID):
                continue
            if place[-1] in ("id", "play") and not {"with", "where"} & set(place):
                raise MistakeError(
                    f"cannot hold {match[0]}", "It is the same on every call.", *place
                )
            if name not in persona.data:
                hint = nearest(name, persona.data) if persona.data else 'Add it under "data:".'
                if name in persona.phrases:
                    hint = f"For the list of phrases, write ${name}."
                raise MistakeError(f"has {match[0]}, which is not in data", hint, *place)
            if part and not (part in DATE_PARTS and is_date_source(persona.data[name])):
                hint = f"Only a date has parts: {', '.join(DATE_PARTS)}."
                raise MistakeError(f"has {match[0]}, which is no part of it", hint, *place)


def _check_numbers(persona: Persona) -> None:
    typed: list[tuple[Place, str]] = []
    for place, expect in persona.expectations():
        for key in keys_of(Form.NUMBERS):
            typed += [((*place, key), text) for text in expect.get(key) or []]
        for key in ("no_numbers", "grounded"):
            days = day_names(persona.language) if key == "grounded" else ()
            allowed = excepted(expect.get(key))
            typed += [((*place, key), text) for text in allowed if text.lower() not in days]
    for (place, text), drawn in product(typed, _draws(persona)):
        try:
            read_wanted(drawn.written(text), persona.language)
        except RigError as error:
            raise MistakeError(error.message, error.hint, *place) from None
    for (place, text), drawn in product(texts_in(persona.as_written()), _draws(persona)):
        if place[-1] == "dtmf" and drawn.written(text).strip("0123456789*#"):
            hint = "Draw it with digits or between."
            raise MistakeError(f'is not on a keypad: "{drawn.written(text)}"', hint, *place)


def _check_tables(persona: Persona) -> None:
    known = persona.ledger.all_tables if persona.ledger else []
    for (place, effects), key in product(persona.expectations(), _OF_LEDGER):
        for name in getattr(effects, key, None) or ():
            table = name.rpartition(".")[0] if key == "says_reference" else name
            if not table:
                raise MistakeError(f'has no table in "{name}"', "Write TABLE.FIELD.", *place, key)
            if isinstance(own := getattr(effects, key), dict) and own[name].succeeded:
                raise MistakeError(
                    "is only for tools", "Remove it.", *place, key, name, "succeeded"
                )
            if table not in known:
                hint = nearest(table, known) if known else 'Add "ledger:" with its url and tables.'
                raise MistakeError(
                    f'names "{table}", which is not in ledger.tables', hint, *place, key
                )
    if persona.outcome.get("receipts_intact") and not (persona.ledger and persona.ledger.receipts):
        hint = 'Say how they are chained, under "ledger: receipts:".'
        raise MistakeError("has no receipts to check", hint, "outcome", "receipts_intact")


def _check_backend(persona: Persona) -> None:
    users: list[tuple[Place, object]] = [*persona.expectations()]
    for key, turns in (("turns", persona.turns), ("answers", persona.answers)):
        users += [((key, at), turn) for at, turn in enumerate(turns)]
    for (place, user), key in product(users, (*_OF_BACKEND, "backend_fault")):
        is_stubbed = key == "grounded" and persona.tool_results
        if getattr(user, key, None) and not (persona.backend or is_stubbed):
            hint = 'Add "backend:" with listen and forward, and point the agent at listen.'
            raise MistakeError("needs the rig before the backend", hint, *place, key)


def _draws(persona: Persona) -> Iterator[Drawn]:
    """Enough of them that each listed value comes up."""
    usual = draw(persona.data, 0, date(2030, 1, 1))
    lists = {name: source for name, source in persona.data.items() if isinstance(source, list)}
    for at in range(max(map(len, lists.values()), default=1)):
        yield persona.drawn(usual | {name: own[at % len(own)] for name, own in lists.items()})
