"""From a call's folder to its verdicts. Fresh, stored and imported calls all come through here."""

from collections.abc import Sequence
from pathlib import Path

from rig import progress
from rig.audio.samples import Samples, Span
from rig.checks.timing import reply_problem
from rig.checks.turn import check_turn, unreached_checks
from rig.checks.verdicts import Check, Verdict, clock, judged, strongest
from rig.checks.words import Heard
from rig.errors import RigError
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.persona.schema import Persona
from rig.persona.steps import Step, steps, with_budget
from rig.recording.evidence import (
    AUDIO,
    SETUP,
    Connected,
    RoundTrip,
    Said,
    read_evidence,
    read_setup,
)
from rig.recording.journal import make_recording, read_recording
from rig.recording.messages import AGENT_TEXT, Fields, metadata
from rig.runs.folder import CALLS
from rig.runs.pairing import pair_steps
from rig.runs.results import AgentSide, Call, CallerSide, Settings, Turn
from rig.timeline.findings import find_overlaps
from rig.timeline.recorded import timeline_of_recording
from rig.timeline.turns import TimedTurn, Timeline, build_timeline


def score_call(folder: Path, settings: Settings) -> Call:
    make_recording(folder)
    evidence, persona = read_evidence(folder), stored_persona(folder)
    setup = evidence.setup
    caller, agent = read_recording(evidence)
    language = persona.language if persona else setup.language or "en"

    def hear(samples: Samples, speech: Sequence[Span]) -> Transcript:
        assert setup.model
        return Transcript(load_whisper(setup.model), samples, speech, language)

    if persona and not setup.imported:
        script = steps(persona)
        timeline = build_timeline(evidence, agent, {s.index for s in script if s.kind == "speech"})
    else:
        timeline = timeline_of_recording(caller, agent)
        said = [
            hear(caller, timeline.speech_within(turn.caller)).text for turn in timeline.turns[1:]
        ]
        script = pair_steps(persona, timeline, said)

    turns: list[Turn] = []
    checks: list[Check] = []
    messages = evidence.all(Said)
    timed = {turn.index: turn for turn in timeline.turns}
    for step in (with_budget(step, settings.max_latency_ms) for step in script):
        turn = timed.get(step.index)
        progress.status(f"Checking {folder.name}: turn {step.index} of {len(script) - 1}")
        if step.kind == "greeting" and not (turn and turn.reply):
            checks += _no_greeting(step, turn, timeline) if turn else []
        elif turn:
            heard = Heard(hear(agent, turn.reply), hear(agent, turn.spill)) if setup.model else None
            found = check_turn(step, turn, timeline, heard, len(script) - 1 - step.index)
            window = timeline.window(turn)
            meta = metadata(
                (m for m in messages if window.start_ms <= m.at_ms < window.end_ms), setup.stack
            )
            turns.append(_played(step, turn, heard, meta, found))
        else:
            turns.append(_unreached(step))

    error = _error(timeline)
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
        codec=connected.codec if connected else None,
        connect_ms=connected.connect_ms if connected else None,
        round_trip_ms=next((trip.ms for trip in evidence.all(RoundTrip)), None),
        ended=timeline.ending.cause,
        meta=metadata(messages, setup.stack),
        turns=turns,
        checks=checks,
        findings=list(find_overlaps(timeline)),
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


def _no_greeting(step: Step, turn: TimedTurn, timeline: Timeline) -> list[Check]:
    if step.needs_reply and (problem := reply_problem(step, turn, timeline.ending)):
        return [judged("greeting", None, *problem)]
    if timeline.ending.cause == "hung_up" and turn is timeline.turns[-1]:
        detail = f"the agent hung up at {clock(timeline.ending.at_ms)}, before any turn"
        return [judged("hangs_up", False, Verdict.FAIL, detail)]
    return []


def _played(
    step: Step, turn: TimedTurn, heard: Heard | None, meta: Fields, checks: list[Check]
) -> Turn:
    caller = agent = None
    if step.turn:
        start_ms, end_ms = round(turn.caller.start_ms, 1), round(turn.caller.end_ms, 1)
        caller = CallerSide(text=step.text, start_ms=start_ms, end_ms=end_ms)
    if spans := [(round(span.start_ms, 1), round(span.end_ms, 1)) for span in turn.reply]:
        text = meta.get(AGENT_TEXT)
        agent = AgentSide(
            heard=heard.reply.text if heard else None,
            text=text if isinstance(text, str) else None,
            start_ms=spans[0][0],
            end_ms=spans[-1][1],
            spans=spans,
        )
    gap, latency = turn.longest_gap, turn.latency if step.kind != "silence" else None
    return Turn(
        index=step.index,
        id=step.id,
        kind=step.kind,
        status="played",
        verdict=strongest(check.verdict for check in checks),
        caller=caller,
        agent=agent,
        latency_ms=round(latency.ms, 1) if latency else None,
        latency_error_ms=round(latency.error_ms, 1) if latency else None,
        latency_unsure=bool(latency and latency.unsure),
        longest_gap_ms=round(gap.length_ms if gap else 0, 1) if agent else None,
        meta=meta,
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


def _error(timeline: Timeline) -> str | None:
    ending = timeline.ending
    if ending.cause == "lost":
        message = f"the connection was lost at {clock(ending.at_ms)}, with no hang-up"
        return str(RigError(message, "The agent crashed or froze, or the network went down."))
    if ending.cause == "interrupted":
        return f"interrupted at {clock(ending.at_ms)}"
    if ending.cause == "recorded" and not (timeline.caller_speech or timeline.turns[0].reply):
        return "no speech was found in the recording"
    return ending.detail if ending.cause == "failed" else None
