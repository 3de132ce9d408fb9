"""From a call's folder to its verdicts. Fresh, stored and imported calls all come through here."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Self

from rig.audio.samples import Samples
from rig.audio.speech.edges import Speech
from rig.checks.context import Judge
from rig.checks.fields import shown
from rig.checks.judging import CRITERIA
from rig.checks.placeholders import Drawn
from rig.hearing.answers import Answer, find_answer, openings
from rig.hearing.models import use_device
from rig.hearing.search.phrases import with_terms
from rig.hearing.transcript import Transcript, Typed
from rig.hearing.whisper import Whisper
from rig.hearing.words import terms_of
from rig.meaning.fillers import Fillers
from rig.persona.course import as_played, course
from rig.persona.schema import Persona
from rig.persona.steps import in_text, with_budget
from rig.recording.evidence import (
    AUDIO,
    SETUP,
    Attack,
    Chose,
    Connected,
    Evidence,
    RoundTrip,
    read_evidence,
    read_setup,
)
from rig.recording.folder import CALLS
from rig.recording.journal import make_recording, read_recording, read_so_far
from rig.recording.model_outputs import hearing_once
from rig.recording.reports import read_exported
from rig.recording.reviews import read_reviews
from rig.recording.traffic import UNSTUBBED, read_traffic
from rig.results import (
    Call,
    Check,
    Settings,
    Span,
    Turn,
    Verdict,
    clock,
    judged,
    strongest,
    unscored_call,
)
from rig.scoring.call_checks import CallChecker, unless_derailed
from rig.scoring.judge.calls import CallRulings, assess, judge_of
from rig.scoring.opinions import StoringJudge, reviewed_checks, reviewed_turn
from rig.scoring.recorded_turns import pair_steps, recorded_turns
from rig.scoring.turns import sound_spans, with_rulings
from rig.system.errors import RigError, reason_of
from rig.system.files import DiskError
from rig.system.llm import Llm
from rig.system.models.runtimes import give_back
from rig.system.process import THREADS
from rig.system.threads import one_blas_thread
from rig.system.values import Fields
from rig.timeline.turns import Timeline, build_timeline, text_within, typed_timeline

_FROM_SETUP = {"voice", "model", "line", "seed", "data", "uuid", "persona_sha256"}


def score_call(folder: Path, settings: Settings, llm: Llm | None = None) -> Call:
    with one_blas_thread, hearing_once(folder):
        make_recording(folder)
        evidence, persona = read_evidence(folder), stored_persona(folder)
        judge = StoringJudge(folder, llm)
        return _score(evidence, read_recording(evidence), persona, settings, judge)


def score_open_call(folder: Path, settings: Settings, judge: Judge) -> Call:
    """A call as far as it has come. What is asked of the call as a whole waits for its end."""
    with one_blas_thread:
        evidence, caller, agent = read_so_far(folder)
        persona = stored_persona(folder, without=("outcome", "criteria", "role", "before_tool"))
        return _score(evidence, (caller, agent), persona, settings, judge)


def _score(
    evidence: Evidence,
    channels: tuple[Samples, Samples],
    persona: Persona | None,
    settings: Settings,
    ask: Judge,
) -> Call:
    use_device(settings.device)
    folder, setup = evidence.folder, evidence.setup
    caller, agent = channels
    if persona and persona.takes_any_language and setup.language:
        persona = persona.but(language=setup.language)
    language = setup.language or "en"
    data = persona.drawn(setup.data, setup.day) if persona else Drawn(language=language)
    fillers = persona.holding_phrases if persona else Fillers(language)
    model, whisper_only = setup.model or setup.filler_model, settings.whisper_only
    fillers = fillers.with_model(may_download=bool(model or setup.is_text) and not whisper_only)

    def hear(samples: Samples, speech: Sequence[Span], *, only: bool = True) -> Transcript:
        """Whisper `only` is enough where no check reads the words."""
        assert model
        return Transcript(Whisper(model), samples, speech, data.language, whisper_only=only)

    def hear_reply(speech: Sequence[Span]) -> Transcript:
        if setup.is_text:
            text = "".join(text_within(evidence, span) for span in speech)
            return Typed(text, speech, data.language)
        heard = hear(agent, speech, only=whisper_only or not setup.model)
        terms = [*(persona.terms if persona else ()), *terms_of(settings.vocabulary)]
        return with_terms(heard, terms) if setup.model else heard

    if persona and not setup.imported:
        script = course(as_played(persona, evidence.all(Chose)), data, evidence.all(Chose))
        spoken = {step.index for step in script if step.kind == "speech"}
        is_text = setup.is_text
        timeline = typed_timeline(evidence) if is_text else build_timeline(evidence, agent, spoken)
    else:
        timeline, said = recorded_turns(channels, setup.mix, persona, hear, fillers)
        script = pair_steps(persona, timeline, [transcript.text for transcript in said], fillers)

    script = [with_budget(step, settings.max_latency_ms) for step in script]
    not_made: list[str] = []
    if setup.is_text and persona:
        typed = list(map(in_text, script))
        script, unmade = [step for step, _ in typed], [keys for _, keys in typed]
        has_budget = settings.budget or persona.budget.model_dump(exclude_none=True)
        not_made = list(dict.fromkeys(chain(*unmade, ["budget"] * bool(has_budget))))
    coming = [turn.reply for turn in timeline.turns if setup.model]
    hear_agent = Transcripts(hear_reply, coming)

    def answer_in(reply: Sequence[Speech]) -> Answer | None:
        parts = [reply] if setup.model else openings(reply)
        return find_answer(reply, map(hear_agent, parts), fillers)

    @cache
    def hear_caller(turn: Span) -> Transcript:
        return hear(caller, timeline.speech_within(turn), only=whisper_only)

    listen = hear_agent if setup.model or setup.is_text else None
    find = answer_in if model and fillers.are_known else None
    with hear_agent:
        if exported := read_exported(folder):
            replies = [turn.reply for turn in timeline.turns if turn.reply]
            heard = [(reply[0].start_ms, hear_agent(reply).text) for reply in replies]
            evidence = replace(evidence, events=[*exported.messages(heard)])
        of_caller = hear_caller if setup.imported else None
        checker = CallChecker(evidence, timeline, data, listen, ask, find, fillers, of_caller)
        turns, checks, findings = checker.check(script, persona)
    turns, checks, callers_error = unless_derailed(turns, checks, evidence.all(Chose))
    assessment = CallRulings()
    if persona and persona.role and listen:
        assessment = assess(judge_of(persona.role, settings, ask), checker.scenes)
    scenes = {scene.turn.index: scene for scene in checker.scenes}
    turns = [with_rulings(turn, assessment, scenes.get(turn.index)) for turn in turns]
    checks += _check_length(setup.attack, turns) if setup.attack and timeline.turns else []
    if any(check.check == CRITERIA for check in chain(checks, *(turn.checks for turn in turns))):
        reviews = read_reviews(folder.parent.parent)
        turns = [reviewed_turn(turn, folder.name, reviews) for turn in turns]
        checks = reviewed_checks(checks, folder.name, None, reviews)
    meta = checker.meta
    error = _error(timeline, meta) or setup.damage or _unstubbed(folder) or callers_error
    connected = next(iter(evidence.all(Connected)), None)
    verdicts = [turn.verdict for turn in turns] + [check.verdict for check in checks]
    return Call(
        id=folder.name,
        persona=persona.name if persona else "",
        verdict=strongest([*verdicts, Verdict.ERROR if error else Verdict.PASS]),
        error=error,
        audio=f"{CALLS}/{folder.name}/{AUDIO}" if len(agent) else None,
        load=None if setup.imported else setup.load,
        codec=connected.codec if connected else None,
        connect_ms=connected.connect_ms if connected else None,
        round_trip_ms=next((trip.ms for trip in evidence.all(RoundTrip)), None),
        ended=timeline.ending.cause,
        meta=meta,
        turns=turns,
        checks=checks,
        not_made=not_made,
        findings=findings,
        sounds=[] if setup.is_text else sound_spans(timeline),
        agent=setup.attack.agent if setup.attack else None,
        is_baseline=bool(setup.attack and setup.attack.is_baseline),
        scores=assessment.scores,
        worst_scores=assessment.worst_scores,
        **setup.model_dump(include=_FROM_SETUP),
        **(persona.labels if persona else {}),
    )


def score_or_error(folder: Path, persona: str, settings: Settings, llm: Llm | None) -> Call:
    """A call that cannot be scored must not keep the others from it."""
    try:
        return score_call(folder, settings, llm)
    except DiskError:
        raise
    except Exception as error:
        return unscored_call(folder.name, persona, reason_of(error))


def stored_persona(folder: Path, without: Sequence[str] = ()) -> Persona | None:
    """None for a recording that was imported without one."""
    written = read_setup(folder).persona
    if written is None:
        return None
    kept = {key: value for key, value in written.items() if key not in without}
    try:
        return Persona.model_validate(kept)
    except ValueError as error:
        raise RigError(
            f"{folder / SETUP} holds a persona that this rig cannot read",
            "Upgrade voicerig, or restore the file from a copy.",
        ) from error


def _check_length(attack: Attack, turns: Sequence[Turn]) -> list[Check]:
    """Agents fail late, so an attack that ended early is no pass."""
    count = sum(bool(turn.index and turn.agent) for turn in turns)
    if count >= attack.turns:
        return []
    return [judged("turns", attack.turns, Verdict.UNSURE, f"the call ended after {count} of them")]


def _unstubbed(folder: Path) -> str | None:
    lacking = [request for request in read_traffic(folder) or () if request.problem == UNSTUBBED]
    for request in lacking[:1]:
        message = f"the agent asked for {request.method} {request.path}, and {UNSTUBBED}"
        return str(RigError(message, "Add a reply, or a backend.forward for the rest."))
    return None


def _error(timeline: Timeline, meta: Fields) -> str | None:
    ending = timeline.ending
    reported = f"It reported: {shown(meta['error'])}" if meta.get("error") else ""
    if ending.cause in ("lost", "hung_up") and not timeline.turns:
        hint = ending.detail or reported or "Look at its log."
        return str(RigError("the agent left before it was ready", hint))
    if ending.cause == "lost":
        message = f"the connection was lost at {clock(ending.at_ms)}, with no hang-up"
        hint = ending.detail or reported or "The agent crashed or froze, or the network went down."
        return str(RigError(message, hint))
    if ending.cause == "interrupted":
        return f"interrupted at {clock(ending.at_ms)}"
    if ending.cause == "recorded" and not (timeline.caller_speech or timeline.turns[0].reply):
        return "no speech was found in the recording"
    return ending.detail if ending.cause in ("failed", "over_limit") else None


class Transcripts:
    """The agent's replies in one call, each transcribed once, and a few ahead of their checks."""

    def __init__(
        self, hear: Callable[[Sequence[Span]], Transcript], coming: Sequence[Sequence[Span]]
    ) -> None:
        """`coming` is the speech that will be asked for, in order."""
        self._hear, self._coming = hear, [tuple(speech) for speech in coming if speech]
        self._places = {speech: at for at, speech in enumerate(self._coming)}
        self._heard: dict[tuple[Span, ...], Future[Transcript]] = {}
        self._threads = ThreadPoolExecutor(THREADS)

    def __call__(self, speech: Sequence[Span]) -> Transcript:
        if not speech:
            return self._hear(speech)
        key = tuple(speech)
        at = self._places.get(key, len(self._coming))
        for reply in (key, *self._coming[at : at + THREADS]):
            if reply not in self._heard:
                self._heard[reply] = self._threads.submit(copy_context().run, self._hear, [*reply])
        return self._heard[key].result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        give_back()
