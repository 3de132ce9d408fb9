"""All the checks of one turn, composed ones included."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import JsonValue

from rig.checks.backend import check_fault, check_grounded, check_requests
from rig.checks.context import Scene
from rig.checks.expectations import COUNTED, OF_ROWS, OF_WORDS, Effects, Expect
from rig.checks.hang_up import check_hang_up
from rig.checks.interruption import check_interruption
from rig.checks.ledger import check_reference, check_rows
from rig.checks.manner import check_language, check_seconds, check_sentences
from rig.checks.meaning import check_meaning
from rig.checks.metadata import check_metadata
from rig.checks.placeholders import NoValueError, texts_in
from rig.checks.timing import check_timing
from rig.checks.words import check_words
from rig.persona.steps import within
from rig.results.verdicts import Check, Verdict, judged, strongest

# Of the checks that decide a condition. Its children hold them all.
MOST_TOLD = 3
# Their whole list is one check.
_ONE_FOR_ALL = ("says_any", "says_reference", "any_of")
# These measure a reply, so with none there is nothing to measure.
_OF_MANNER = {"language", "max_sentences", "max_seconds", "max_gap_ms"}


def check_turn(scene: Scene) -> list[Check]:
    """What the persona asked for, and what needs no asking."""
    step, turn, heard = scene.step, scene.turn, scene.heard
    expect, undrawn = _split_by_data(scene)
    cut_short = None if turn.whole else "the turn was cut short"
    meta_doubt, fields = scene.meta_doubt or cut_short, expect.says_reference
    return [
        *undrawn,
        *(check_words(expect, turn, heard, scene.data) if heard else []),
        *(check_meaning(expect, scene, heard) if heard else []),
        *(_check_manner(scene) if turn.reply else _check_no_manner(expect, scene)),
        *check_metadata(expect, scene.meta, scene.reports_tools, scene.data, meta_doubt),
        *check_rows(expect, scene.ledger, scene.data, cut_short),
        *([check_reference(fields, scene, heard)] if fields and heard else []),
        *_check_backend(expect, scene, cut_short),
        *_check_composed(expect, scene),
        *check_interruption(expect, scene),
        *check_timing(step, turn, scene.timeline.ending),
        *check_hang_up(scene),
    ]


def check_condition(key: str, condition: Expect, scene: Scene) -> Check:
    """Whether all of its keys hold."""
    # Silence neither is in a language nor is not, so it must not decide a condition.
    testable = (
        condition if scene.turn.reply else condition.only(condition.asked().keys() - _OF_MANNER)
    )
    found = check_turn(replace(scene, step=replace(scene.step, expect=testable)))
    children = [check for check in found if check.check in condition.asked()]
    unchecked = condition.asked().keys() - {check.check for check in children}
    children += unchecked_checks(condition.only(unchecked), "there was no reply")
    verdict = strongest(check.verdict for check in children)
    deciding = [check for check in children if check.verdict == verdict]
    detail = "; ".join(f"{check.title}: {check.detail}" for check in deciding[:MOST_TOLD])
    detail += f"; and {len(deciding) - MOST_TOLD} more" * (len(deciding) > MOST_TOLD)
    return _over(judged(key, typed(condition), verdict, detail), children, deciding[0])


def unchecked_checks(wanted: Effects, reason: str) -> list[Check]:
    """What was never put to the test passes nothing. Each has the name it would have had."""
    checks = []
    for key, value in typed(wanted).items():
        if isinstance(value, dict) and key in ("meta", *COUNTED):
            subjects: list[JsonValue] = [{name: one} for name, one in value.items()]
        elif isinstance(value, list) and key not in _ONE_FOR_ALL:
            subjects = value
        else:
            subjects = [value]
        checks += [judged(key, subject, Verdict.UNSURE, reason) for subject in subjects]
    return checks


def typed(expect: Effects) -> dict[str, JsonValue]:
    written = expect.model_dump(mode="json", exclude_unset=True, by_alias=True)
    return {key: written[key] for key in expect.asked()}


def _check_composed(expect: Expect, scene: Scene) -> Iterator[Check]:
    def is_checkable(item: Expect) -> bool:
        return bool(scene.heard) or not any(within(item, key) for key in OF_WORDS)

    if expect.any_of and all(map(is_checkable, expect.any_of)):
        children = [check_condition("all", item, scene) for item in expect.any_of]
        best = max(children, key=lambda check: list(Verdict).index(check.verdict))
        detail = "; ".join(check.detail for check in children if check.verdict == best.verdict)
        yield _over(judged("any_of", typed(expect)["any_of"], best.verdict, detail), children, best)
    for item in filter(is_checkable, expect.negated or []):
        check = check_condition("not", item, scene)
        opposite = {Verdict.PASS: Verdict.FAIL, Verdict.FAIL: Verdict.PASS}
        yield check.model_copy(update={"verdict": opposite.get(check.verdict, check.verdict)})


def _over(check: Check, children: list[Check], deciding: Check) -> Check:
    where = {"start_ms": deciding.start_ms, "end_ms": deciding.end_ms}
    return check.model_copy(update={"children": children, **where})


def _split_by_data(scene: Scene) -> tuple[Expect, list[Check]]:
    """A recording from elsewhere has no drawn values, so a check that needs one is unsure."""
    expect, undrawn = scene.step.expect, []
    for key, value in typed(expect).items():
        texts = [] if key in ("any_of", "not", "meta", "tools", *OF_ROWS) else texts_in(value)
        try:
            for _, text in texts:
                scene.data.written(text)
        except NoValueError as error:
            undrawn += unchecked_checks(expect.only({key}), error.message)
            expect = expect.only(set(expect.asked()) - {key})
    return expect, undrawn


def _check_backend(expect: Expect, scene: Scene, cut_short: str | None) -> Iterator[Check]:
    yield from check_requests(expect, scene.traffic, scene.ledger.turns, cut_short)
    if expect.grounded and scene.heard:
        yield check_grounded(expect.grounded, scene, scene.heard)
    if scene.step.turn and scene.step.turn.backend_fault:
        yield check_fault(scene.step.turn.backend_fault, scene)


def _check_manner(scene: Scene) -> Iterator[Check]:
    expect, turn, heard = scene.step.expect, scene.turn, scene.heard
    if expect.language and heard:
        yield check_language(expect.language, turn, heard.reply)
    if expect.max_sentences and heard:
        yield check_sentences(expect.max_sentences, turn, heard.reply)
    if expect.max_seconds:
        yield check_seconds(expect.max_seconds, turn)


def _check_no_manner(expect: Expect, scene: Scene) -> list[Check]:
    """An agent that was free to say nothing has kept to every limit on a reply."""
    limits = expect.only(_OF_MANNER if scene.heard else _OF_MANNER - set(OF_WORDS))
    checks = unchecked_checks(limits, "no reply")
    if scene.step.needs_reply or scene.turn.unheard or scene.turn.outcome == "replied":
        return checks
    silent = {"verdict": Verdict.PASS, "detail": "the agent said nothing"}
    return [check.model_copy(update=silent) for check in checks]
