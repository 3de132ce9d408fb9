"""All the checks of one turn: those that the persona asked for, and the default ones."""

from collections.abc import Iterable

from rig.checks.catalogue import keys_with
from rig.checks.catalogue.backend import fault_fired
from rig.checks.catalogue.listening import has_missed
from rig.checks.catalogue.telephony import HANGS_UP, as_early_hang_up, untimely_hang_up
from rig.checks.context import Scene
from rig.checks.declaration import Trait
from rig.checks.evaluation import evaluate
from rig.checks.expectations import is_prohibition
from rig.checks.judging import CRITERIA
from rig.checks.reply import message_waited, reply_problem, why_incomplete, with_error
from rig.results import Check, Verdict, judged
from rig.timeline.turns import TimedTurn

# Each call has these checks by default. They are listed only where they do not pass.
BY_DEFAULT = ("greeting", "reply", "answers", HANGS_UP)
# A reader meets the words first, then the deeds, and the timing last. Any other key comes first.
_READING_ORDER = """
says says_any affirms never_says number never_claims no_numbers no_names matches never_matches means
never_means language max_sentences max_seconds meta tools added changed removed unchanged
says_reference requests grounded backend_fault any_of not yields_within_ms keeps_talking
ignores_echo hears reply max_latency_ms max_answer_latency_ms max_stage_ms max_gap_ms
stays_silent hangs_up
""".split()  # noqa: SIM905
_RANKS = {key: rank for rank, key in enumerate(_READING_ORDER)}


def check_turn(scene: Scene) -> list[Check]:
    step = scene.step
    checks = evaluate(step.expect, scene)
    if step.backend_fault:
        subject = step.backend_fault.model_dump(exclude_unset=True)
        checks.append(fault_fired(step.backend_fault, scene).named("backend_fault", subject))
    problem = reply_problem(step, scene.turn, scene.timeline.ending)
    if problem:
        checks.append(with_error(problem, scene.meta).named("reply", None))
    if scene.turn.before_beep is not None:
        checks.append(message_waited(scene.turn).named("beep", True))
    is_asked = step.expect.asked().keys() & keys_with(Trait.ENDS_THE_CALL)
    if not is_asked and (untimely := untimely_hang_up(scene)):
        checks.append(as_early_hang_up(untimely))
    return sorted(checks, key=lambda check: _RANKS.get(check.check, -1))


def unless_incomplete(checks: Iterable[Check], scene: Scene) -> list[Check]:
    """Words that never came, or could not be heard, could have been anything."""
    why = why_incomplete(scene)
    return [check.doubted(why) if why and _passes_by_absence(check) else check for check in checks]


def _passes_by_absence(check: Check) -> bool:
    if check.verdict != Verdict.PASS:
        return False
    if check.check == "any_of":
        return all(_passes_by_absence(own) for own in check.children if own.verdict == Verdict.PASS)
    is_ban = is_prohibition(check) or check.check == CRITERIA  # It may be worded as a ban.
    return is_ban or any(map(_passes_by_absence, check.children))


def unless_mixed_up(checks: list[Check], turns: Iterable[TimedTurn]) -> list[Check]:
    """Nothing is sure of speech that may be the other side's."""
    doubt = next((turn.speaker_doubt for turn in turns if turn.speaker_doubt), None)
    if not doubt:
        return checks
    doubted = [check.doubted(f"{check.detail}, but {doubt}") for check in checks]
    return doubted or [judged("speakers", None, Verdict.UNSURE, doubt)]


def unless_missed(checks: list[Check], scene: Scene) -> list[Check]:
    """An interruption that did not meet the agent's speech has tested nothing."""
    missed = has_missed(scene) if scene.step.interrupts else None
    if not (scene.step.interruption and missed):
        return checks
    kept = [judged(*scene.step.interruption, Verdict.UNSURE, missed)]
    for check in checks:
        # What must never be said is as wrong here as anywhere.
        stands = check.verdict == Verdict.FAIL and is_prohibition(check)
        kept.append(check if stands else check.doubted("the interruption missed"))
    return kept


def unless_stalled(checks: list[Check], so_far: Iterable[TimedTurn]) -> list[Check]:
    """The rig never blames the agent for its own lag, which may put a call off its course."""
    turn = next((turn for turn in so_far if turn.stall_ms), None)
    if not turn:
        return checks
    doubt = f"; but the rig itself stalled for {turn.stall_ms:.0f} ms in turn {turn.index}"
    return [excused(check, doubt) for check in checks]


def excused(check: Check, doubt: str) -> Check:
    """A failure that the rig may have caused is unsure. What must never be said is still wrong."""
    stands = check.verdict != Verdict.FAIL or is_prohibition(check)
    return check if stands else check.doubted(check.detail + doubt)
