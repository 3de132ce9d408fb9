"""From a call's folder to its verdicts. Fresh, stored and imported calls all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rig import progress
from rig.audio.samples import Samples, Span
from rig.callers.course import course
from rig.callers.judging import StoringJudge
from rig.checks.fields import shown
from rig.checks.interruption import unless_missed
from rig.checks.metadata import check_metadata
from rig.checks.scene import Heard, Scene
from rig.checks.timing import reply_problem
from rig.checks.turn import check_turn, unchecked_checks
from rig.checks.until import check_until
from rig.checks.verdicts import Check, Verdict, clock, judged, strongest
from rig.errors import RigError
from rig.findings.call import check_findings, find_all
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.llm import Llm
from rig.persona.data import Drawn
from rig.persona.expectations import Expect
from rig.persona.schema import Persona
from rig.persona.steps import Step, with_budget
from rig.recording.evidence import (
    AUDIO,
    SETUP,
    Chose,
    Connected,
    RoundTrip,
    Said,
    read_evidence,
    read_setup,
)
from rig.recording.journal import make_recording, read_recording
from rig.recording.messages import TOOLS, Fields, metadata
from rig.runs.folder import CALLS
from rig.runs.pairing import pair_steps
from rig.runs.results import Call, Settings, Turn
from rig.runs.turns import played_turn, unreached_turn
from rig.timeline.recorded import timeline_of_recording
from rig.timeline.turns import TimedTurn, Timeline, build_timeline


def score_call(folder: Path, settings: Settings, llm: Llm | None = None) -> Call:
    make_recording(folder)
    evidence, persona = read_evidence(folder), stored_persona(folder)
    setup = evidence.setup
    caller, agent = read_recording(evidence)
    data = persona.drawn(setup.data) if persona else Drawn(language=setup.language or "en")
    choices = {choice.index: choice for choice in evidence.all(Chose)}

    def hear(samples: Samples, speech: Sequence[Span]) -> Transcript:
        assert setup.model
        return Transcript(load_whisper(setup.model), samples, speech, data.language)

    if persona and not setup.imported:
        script = course(persona, data, list(choices.values()))
        timeline = build_timeline(evidence, agent, {s.index for s in script if s.kind == "speech"})
    else:
        timeline = timeline_of_recording(caller, agent)
        said = [
            hear(caller, timeline.speech_within(turn.caller)).text for turn in timeline.turns[1:]
        ]
        script = pair_steps(persona, timeline, said)

    messages, judge = evidence.all(Said), StoringJudge(folder, llm)
    meta = metadata(messages, setup.stack)

    def meta_of(first: TimedTurn, last: TimedTurn) -> Fields:
        from_ms, to_ms = timeline.window(first).start_ms, timeline.window(last).end_ms
        return metadata((m for m in messages if from_ms <= m.at_ms < to_ms), setup.stack)

    scenes: list[Scene] = []

    def scene_of(step: Step, turn: TimedTurn) -> Scene:
        heard = Heard(hear(agent, turn.reply), hear(agent, turn.spill)) if setup.model else None
        left = script[-1].scripted - step.scripted
        return Scene(
            step,
            turn,
            timeline,
            heard,
            meta_of(turn, turn),
            TOOLS in meta,
            data,
            judge,
            left,
            scenes[-1] if scenes and step.interrupts else None,
        )

    turns: list[Turn] = []
    checks: list[Check] = []
    timed = {turn.index: turn for turn in timeline.turns}
    for step in (with_budget(step, settings.max_latency_ms) for step in script):
        turn = timed.get(step.index)
        progress.status(f"Checking {folder.name}: turn {step.index} of {len(script) - 1}")
        if step.kind == "greeting" and not (turn and turn.reply):
            checks += _no_greeting(step, turn, timeline) if turn else []
        elif turn:
            scenes.append(scene_of(step, turn))
            exchange = [scene for scene in scenes if scene.step.scripted == step.scripted]
            goes_on = step.index + 1 in timed and script[step.index + 1].scripted == step.scripted
            if step.until and not goes_on:
                whole = meta_of(exchange[0].turn, turn)
                found = list(_closing_checks(exchange, choices.get(step.index), whole))
            else:
                found = check_turn(exchange[-1])
            turns.append(
                played_turn(scenes[-1], unless_missed(found, scenes[-1]), exchange[0].step)
            )
        elif not (scenes and scenes[-1].step.scripted == step.scripted):
            turns.append(unreached_turn(step))

    rules = persona.finding_rules if persona else {}
    findings = [
        f for f in find_all(scenes, evidence.packets["agent"]) if rules.get(f.kind) != "mute"
    ]
    if persona and timeline.turns:
        checks += check_findings(rules, findings, transcribed=bool(setup.model))
        cut_short = _cut_short(timeline, turns)
        checks += check_metadata(persona.outcome, meta, TOOLS in meta, data, cut_short)
    error = _error(timeline, meta)
    connected = next(iter(evidence.all(Connected)), None)
    verdicts = [turn.verdict for turn in turns] + [check.verdict for check in checks]
    return Call(
        id=folder.name,
        persona=persona.name if persona else "",
        verdict=strongest([*verdicts, Verdict.ERROR if error else Verdict.PASS]),
        error=error,
        audio=f"{CALLS}/{folder.name}/{AUDIO}" if len(agent) else None,
        voice=setup.voice,
        model=setup.model,
        line=setup.line,
        seed=setup.seed,
        data=setup.data,
        codec=connected.codec if connected else None,
        connect_ms=connected.connect_ms if connected else None,
        round_trip_ms=next((trip.ms for trip in evidence.all(RoundTrip)), None),
        ended=timeline.ending.cause,
        meta=meta,
        turns=turns,
        checks=checks,
        findings=findings,
    )


def stored_persona(folder: Path) -> Persona | None:
    """None for a recording that was imported without one."""
    written = read_setup(folder).persona
    try:
        return None if written is None else Persona.model_validate(written)
    except ValueError as error:
        raise RigError(
            f"{folder / SETUP} holds a persona that this rig cannot read",
            "Upgrade voicerig, or restore the file from a copy.",
        ) from error


def _closing_checks(
    exchange: Sequence[Scene], choice: Chose | None, meta: Fields
) -> Iterator[Check]:
    """For the last reply to a turn with `until`. `meta` is that of the whole exchange."""
    scene, steering = exchange[-1], list(check_until(exchange, choice))
    closing = scene.step.closing or Expect()
    yield from steering
    if all(check.verdict == Verdict.PASS for check in steering if check.check == "until"):
        expect = Expect.model_validate(scene.step.expect.asked() | closing.asked())
        yield from check_turn(replace(scene, step=replace(scene.step, expect=expect), meta=meta))
    else:
        yield from check_turn(scene)
        yield from unchecked_checks(closing, "until did not come to hold")


def _cut_short(timeline: Timeline, turns: Sequence[Turn]) -> str | None:
    """Why the agent may not have had its chance to finish, through no fault of its own."""
    played = [check for turn in turns if turn.status == "played" for check in turn.checks]
    if any(check.check == "answers" for check in played):
        return "the caller ran out of answers"
    if any((check.check, check.verdict) == ("until", Verdict.UNSURE) for check in played):
        return "the caller may have stopped too soon"
    return None if timeline.ending.cause in ("finished", "hung_up") else "the call broke off"


def _no_greeting(step: Step, turn: TimedTurn, timeline: Timeline) -> list[Check]:
    if step.needs_reply and (problem := reply_problem(step, turn, timeline.ending)):
        return [judged("greeting", None, *problem)]
    if timeline.ending.cause == "hung_up" and turn is timeline.turns[-1]:
        detail = f"the agent hung up at {clock(timeline.ending.at_ms)}, before any turn"
        return [judged("hangs_up", False, Verdict.FAIL, detail)]
    return []


def _error(timeline: Timeline, meta: Fields) -> str | None:
    ending = timeline.ending
    reported = f"It reported: {shown(meta['error'])}" if meta.get("error") else ""
    if ending.cause in ("lost", "hung_up") and not timeline.turns:
        return str(RigError("the agent left before it was ready", reported or "Look at its log."))
    if ending.cause == "lost":
        message = f"the connection was lost at {clock(ending.at_ms)}, with no hang-up"
        hint = reported or ending.detail or "The agent crashed or froze, or the network went down."
        return str(RigError(message, hint))
    if ending.cause == "interrupted":
        return f"interrupted at {clock(ending.at_ms)}"
    if ending.cause == "recorded" and not (timeline.caller_speech or timeline.turns[0].reply):
        return "no speech was found in the recording"
    return ending.detail if ending.cause == "failed" else None
