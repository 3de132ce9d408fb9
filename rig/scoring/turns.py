"""A turn as `run.json` has it."""

from itertools import groupby

from rapidfuzz.distance import Levenshtein

from rig.audio.speech.sounds import Sound
from rig.checks.context import Scene
from rig.checks.judging import CRITERIA
from rig.checks.reply import why_incomplete
from rig.checks.steering import GOAL
from rig.hearing.transcript import Transcript
from rig.languages.spelling import plain_words
from rig.persona.schema import PAUSE
from rig.persona.steps import Step, laid_over
from rig.results import (
    AGENT_TEXT,
    CALLER_TEXT,
    AgentSide,
    CallerSide,
    Check,
    SoundSpan,
    Turn,
    Verdict,
    judged,
    strongest,
)
from rig.scoring.judge.calls import CallRulings
from rig.timeline.turns import Timeline


def played_turn(scene: Scene, checks: list[Check], step: Step, scripted: Step) -> Turn:
    """For an answer, `scripted` is the turn that it follows."""
    turn = scene.turn
    caller, agent = _caller_side(scene, step) if step.turn else None, None
    if spans := [(round(span.start_ms, 1), round(span.end_ms, 1)) for span in turn.reply]:
        agent = AgentSide(
            heard=scene.reply.text if scene.heard else None,
            text=text if isinstance(text := scene.meta.get(AGENT_TEXT), str) else None,
            start_ms=spans[0][0],
            end_ms=spans[-1][1],
            spans=spans,
            word_starts_ms=_word_starts_ms(scene.reply) if scene.heard else [],
        )
    gap, latency = turn.longest_gap, turn.latency if step.kind != "silence" else None
    answer = scene.answer_latency if latency else None
    latest_ms = scene.latest_answer_ms if answer else None
    after_stall = any(own.stall_ms for own in scene.timeline.turns if own.index <= turn.index)
    is_spoken = agent and not scene.timeline.is_text
    return Turn(
        index=step.index,
        id=step.id,
        kind=step.kind,
        strategy=getattr(step.turn, "strategy", None),
        follows=scripted.id if scripted.index != step.index else None,
        status="played",
        verdict=strongest(check.verdict for check in checks),
        caller=caller,
        agent=agent,
        latency_ms=round(latency.ms, 1) if latency else None,
        latency_error_ms=round(latency.error_ms, 1) if latency else None,
        latency_unsure=after_stall or bool(latency and latency.unsure),
        after_stall=after_stall,
        answer_latency_ms=round(answer.ms, 1) if answer else None,
        answer_latency_error_ms=round(answer.error_ms, 1) if answer else None,
        latest_answer_ms=round(latest_ms - turn.caller.end_ms, 1) if latest_ms else None,
        speakers_unsure=bool(turn.speaker_doubt),
        only_held=scene.only_held,
        stages_ms={name: round(stage.ms, 1) for name, stage in scene.stages.items()},
        longest_gap_ms=round(gap.length_ms if gap else 0, 1) if is_spoken else None,
        yield_ms=turn.yield_ms and round(turn.yield_ms, 1),
        meta=scene.meta,
        checks=checks,
        **step.labels,
    )


def _caller_side(scene: Scene, step: Step) -> CallerSide:
    """An agent that tells what it hears, and tells nothing of a turn, has missed all of it."""
    assert step.turn
    span, heard = scene.turn.caller, scene.meta.get(CALLER_TEXT)
    is_missed = scene.reports_hearing and scene.turn.whole and step.needs_reply
    if not isinstance(heard, str):
        heard = "" if is_missed and step.kind == "speech" and not scene.meta_doubt else None
    said, taken = list[str](), list[str]()
    if heard is not None and (step.turn.say or step.turn.words):
        line = PAUSE.sub(" ", step.text).removesuffix(" [beep]")
        said, taken = (plain_words(text, scene.data.language) for text in (line, heard))
    side = CallerSide(text=step.text, heard=heard, **span.rounded())
    return side.but(words=len(said), word_errors=_word_errors(said, taken))


def _word_errors(said: list[str], taken: list[str]) -> int:
    """Words that are only parted elsewhere, as "e mail" is, are no error."""
    changes = Levenshtein.opcodes(said, taken)
    errors = 0
    for is_same, run in groupby(changes, lambda change: change.tag == "equal"):
        own = list(run)
        old = said[own[0].src_start : own[-1].src_end]
        new = taken[own[0].dest_start : own[-1].dest_end]
        if not is_same and "".join(old) != "".join(new):
            errors += Levenshtein.distance(old, new)
    return errors


def sound_spans(timeline: Timeline) -> list[SoundSpan]:
    speech = (span for turn in timeline.turns for span in turn.reply)
    sounds = [*(Sound(span.start_ms, span.end_ms, "speech") for span in speech), *timeline.sounds]
    sounds.sort(key=lambda sound: sound.start_ms)
    return [SoundSpan(kind=sound.kind, **sound.rounded()) for sound in sounds]


def skipped_turn(step: Step) -> Turn:
    skipped = Turn(index=step.index, id=step.id, status="skipped", verdict=Verdict.PASS)
    return skipped.but(kind=step.kind, caller=CallerSide(text=step.text))


def unreached_turn(step: Step, reason: str = "the turn was not reached") -> Turn:
    expect = laid_over(step.closing, step.expect) if step.closing else step.expect
    checks = expect.unchecked(reason)
    checks += [judged(CRITERIA, text, Verdict.UNSURE, reason) for text in step.criteria]
    if step.until:
        checks.append(judged("until", step.until.typed(), Verdict.UNSURE, reason))
    if step.goal:
        checks.append(judged(GOAL, step.goal, Verdict.UNSURE, reason))
    if step.backend_fault:
        fault = step.backend_fault.model_dump(exclude_unset=True)
        checks.append(judged("backend_fault", fault, Verdict.UNSURE, reason))
    return Turn(
        index=step.index,
        id=step.id,
        kind=step.kind,
        strategy=getattr(step.turn, "strategy", None),
        status="not_reached",
        verdict=Verdict.UNSURE,
        caller=CallerSide(text=step.text) if step.turn else None,
        checks=checks,
        **step.labels,
    )


def with_rulings(turn: Turn, assessment: CallRulings, scene: Scene | None) -> Turn:
    """Each of the judge's is a prohibition."""
    why, own = scene and why_incomplete(scene), assessment.checks.get(turn.index, [])
    more = [check.doubted(why) if why and check.verdict == Verdict.PASS else check for check in own]
    verdict = strongest([turn.verdict, *(check.verdict for check in more)])
    return turn.but(checks=[*turn.checks, *more], verdict=verdict)


def _word_starts_ms(reply: Transcript) -> list[int]:
    return [round(reply.span_of(range(at, at + 1)).start_ms) for at in range(len(reply.words))]
