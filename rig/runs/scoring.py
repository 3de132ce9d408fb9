"""From a call's folder to its verdicts. Fresh calls and stored ones both come through here."""

from functools import partial
from pathlib import Path

from rig import progress
from rig.audio.files import read_channels
from rig.audio.samples import Samples, silence
from rig.checks.timing import reply_problem
from rig.checks.turn import check_turn, unreached_checks
from rig.checks.verdicts import Check, Verdict, clock, judged, strongest
from rig.checks.words import Heard
from rig.errors import RigError
from rig.hearing.phrases import find_phrase
from rig.hearing.whisper import load_whisper, transcript
from rig.persona.schema import Persona
from rig.persona.steps import Step, steps
from rig.recording.evidence import (
    AUDIO,
    SETUP,
    Connected,
    Ended,
    Evidence,
    RoundTrip,
    read_evidence,
    read_setup,
)
from rig.recording.journal import make_recording
from rig.runs.folder import CALLS
from rig.runs.results import AgentSide, Call, CallerSide, Settings, Turn
from rig.timeline.turns import TimedTurn, Timeline, build_timeline


def score_call(folder: Path, settings: Settings) -> Call:
    make_recording(folder)
    evidence = read_evidence(folder)
    persona = stored_persona(folder)
    agent = _agent_audio(evidence)
    timeline = build_timeline(evidence, agent)
    timed = {turn.index: turn for turn in timeline.turns}

    turns: list[Turn] = []
    checks: list[Check] = []
    for step in steps(persona, settings.max_latency_ms):
        turn = timed.get(step.index)
        if step.kind == "greeting" and not (turn and turn.reply):
            problem = reply_problem(step, turn, timeline.ending) if turn else None
            if problem and step.needs_reply:
                checks.append(judged("greeting", None, *problem))
            elif timeline.ending.cause == "hung_up" and len(timed) == 1:
                detail = f"the agent hung up at {clock(timeline.ending.at_ms)}, before any turn"
                checks.append(judged("hangs_up", False, Verdict.FAIL, detail))
        elif turn:
            progress.status(f"Checking {folder.name}: turn {step.index} of {len(persona.turns)}")
            turns.append(_played(persona, step, turn, timeline, agent, evidence.setup.model))
        else:
            turns.append(_unreached(step))

    error = _error(timeline.ending)
    connected = next(iter(evidence.all(Connected)), None)
    verdicts = [turn.verdict for turn in turns] + [check.verdict for check in checks]
    return Call(
        id=folder.name,
        persona=persona.name,
        verdict=strongest([*verdicts, Verdict.ERROR if error else Verdict.PASS]),
        error=error,
        audio=f"{CALLS}/{folder.name}/{AUDIO}" if len(agent) else None,
        voice=evidence.setup.voice,
        model=evidence.setup.model,
        line=evidence.setup.line,
        codec=connected.codec if connected else None,
        connect_ms=connected.connect_ms if connected else None,
        round_trip_ms=next((trip.ms for trip in evidence.all(RoundTrip)), None),
        ended=timeline.ending.cause,
        turns=turns,
        checks=checks,
    )


def stored_persona(folder: Path) -> Persona:
    try:
        return Persona.model_validate(read_setup(folder).persona)
    except ValueError as error:
        raise RigError(
            f"{folder / SETUP} holds a persona that this rig cannot read",
            "Upgrade voicerig, or restore the file from a copy.",
        ) from error


def _agent_audio(evidence: Evidence) -> Samples:
    if not any(evidence.packets.values()):
        return silence(0)
    return read_channels(evidence.folder / AUDIO)[-1]


def _played(
    persona: Persona,
    step: Step,
    turn: TimedTurn,
    timeline: Timeline,
    agent: Samples,
    model: str | None,
) -> Turn:
    heard = text = None
    if model:
        language = persona.language
        reply, spill = (
            load_whisper(model).hear(agent, s, language) for s in (turn.reply, turn.spill)
        )
        text = transcript(reply)
        heard = Heard(*(partial(find_phrase, words=w, language=language) for w in (reply, spill)))
    checks = check_turn(step, turn, timeline, heard, len(persona.turns) - step.index)
    spans = [(round(span.start_ms, 1), round(span.end_ms, 1)) for span in turn.reply]
    gap = turn.longest_gap
    latency = turn.latency if step.kind != "silence" else None
    start_ms, end_ms = round(turn.caller.start_ms, 1), round(turn.caller.end_ms, 1)
    return Turn(
        index=step.index,
        id=step.id,
        kind=step.kind,
        status="played",
        verdict=strongest(check.verdict for check in checks),
        caller=CallerSide(text=step.text, start_ms=start_ms, end_ms=end_ms) if step.turn else None,
        agent=AgentSide(heard=text, start_ms=spans[0][0], end_ms=spans[-1][1], spans=spans)
        if spans
        else None,
        latency_ms=round(latency.ms, 1) if latency else None,
        latency_error_ms=round(latency.error_ms, 1) if latency else None,
        latency_unsure=bool(latency and latency.unsure),
        longest_gap_ms=round(gap.length_ms if gap else 0, 1) if spans else None,
        checks=checks,
    )


def _unreached(step: Step) -> Turn:
    return Turn(
        index=step.index,
        id=step.id,
        kind=step.kind,
        status="not_reached",
        verdict=Verdict.UNSURE,
        caller=CallerSide(text=step.text),
        checks=unreached_checks(step),
    )


def _error(ending: Ended) -> str | None:
    if ending.cause == "lost":
        message = f"the connection was lost at {clock(ending.at_ms)}, with no hang-up"
        return str(RigError(message, "The agent crashed or froze, or the network went down."))
    if ending.cause == "interrupted":
        return f"interrupted at {clock(ending.at_ms)}"
    return ending.detail if ending.cause == "failed" else None
