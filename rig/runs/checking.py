"""A call's turns put to their checks, one after another, and then the call as a whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rig import progress
from rig.audio.samples import Span
from rig.checks.backend import check_requests
from rig.checks.interruption import unless_missed
from rig.checks.ledger import check_receipts, check_rows
from rig.checks.metadata import check_metadata
from rig.checks.scene import Heard, Judge, Scene
from rig.checks.stalls import unless_stalled
from rig.checks.stretch import Stretch
from rig.checks.timing import reply_problem
from rig.checks.turn import check_turn, unchecked_checks
from rig.checks.until import check_until
from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.findings.call import check_findings, find_all
from rig.findings.finding import Finding
from rig.hearing.transcript import Transcript
from rig.persona.data import Drawn
from rig.persona.expectations import Expect
from rig.persona.schema import Persona
from rig.persona.steps import ASKING, Step
from rig.recording.evidence import (
    Chose,
    Evidence,
    Said,
)
from rig.recording.ledger import read_history
from rig.recording.logged import read_logged
from rig.recording.messages import TOOLS, Fields, metadata
from rig.recording.traffic import read_traffic
from rig.runs.results import Turn
from rig.runs.turns import played_turn, unreached_turn
from rig.timeline.turns import TimedTurn, Timeline


class CallChecker:
    def __init__(
        self,
        evidence: Evidence,
        timeline: Timeline,
        data: Drawn,
        listen: Callable[[Sequence[Span]], Transcript] | None,
        judge: Judge,
    ) -> None:
        """With no way to `listen` to the agent, its words go unchecked."""
        self._evidence, self._timeline, self._data = evidence, timeline, data
        self._listen, self._judge = listen, judge
        self._messages = evidence.all(Said)
        self.scenes: list[Scene] = []
        self._history, self._traffic = read_history(evidence.folder), read_traffic(evidence.folder)
        self._logged, self._asking = read_logged(evidence), list[int]()
        sent, logged = metadata(self._messages, evidence.setup.stack), self._logged.meta()
        self.meta = logged | sent  # What the agent both sent and logged must not count twice.
        names = [sorted(str(call["name"]) for call in one.get(TOOLS, [])) for one in (sent, logged)]
        if TOOLS in sent and names[1] and names[0] != names[1]:
            problem = "the log has other calls of tools than the agent sent"
            self._logged = self._logged.model_copy(update={"problem": problem})

    def check(
        self, script: Sequence[Step], persona: Persona | None
    ) -> tuple[list[Turn], list[Check], list[Finding]]:
        """The turns, the call's own checks, and its findings."""
        turns: list[Turn] = []
        checks: list[Check] = []
        timed = {turn.index: turn for turn in self._timeline.turns}
        self._asking = [s.index for s in script if s.kind in ASKING and s.index in timed]
        for step in script:
            turn, name = timed.get(step.index), self._evidence.folder.name
            progress.status(f"Checking {name}: turn {step.index} of {len(script) - 1}")
            if step.kind == "greeting" and not (turn and turn.reply):
                checks += _no_greeting(step, turn, self._timeline) if turn else []
            elif turn:
                self.scenes.append(self._scene(step, turn, script[-1].scripted - step.scripted))
                goes_on = (
                    step.index + 1 in timed and script[step.index + 1].scripted == step.scripted
                )
                turns.append(self._check_latest(is_closing=bool(step.until) and not goes_on))
            elif not (self.scenes and self.scenes[-1].step.scripted == step.scripted):
                turns.append(unreached_turn(step))

        rules = persona.finding_rules if persona else {}
        noticed = find_all(self.scenes, self._evidence.packets["agent"])
        findings = [finding for finding in noticed if rules.get(finding.kind) != "mute"]
        if persona and timed:
            checks += check_findings(persona, findings, self.scenes)
            checks += self._check_outcome(persona, _cut_short(self._timeline, turns))
        return turns, unless_stalled(checks, self._timeline.turns), findings

    def _check_outcome(self, persona: Persona, cut_short: str | None) -> Iterator[Check]:
        outcome, meta, whole = persona.outcome, self.meta, Stretch(self._history)
        doubt = self._logged.problem or cut_short
        yield from check_metadata(outcome, meta, TOOLS in meta, self._data, doubt)
        yield from check_rows(outcome, whole, self._data, cut_short)
        yield from check_requests(outcome, self._traffic, None, cut_short)
        if outcome.receipts_intact:
            yield check_receipts(persona.ledger.receipts if persona.ledger else None, whole)

    def _scene(self, step: Step, turn: TimedTurn, turns_left: int) -> Scene:
        listen = self._listen
        return Scene(
            step=step,
            turn=turn,
            timeline=self._timeline,
            heard=Heard(listen(turn.reply), listen(turn.spill)) if listen else None,
            meta=self._meta_of(turn, turn),
            meta_doubt=self._log_doubt,
            ledger=self._ledger_of(turn, turn),
            traffic=self._traffic,
            caller_said=[
                one.text for one in (*(s.step for s in self.scenes), step) if one.kind in ASKING
            ],
            reports_tools=TOOLS in self.meta,
            data=self._data,
            judge=self._judge,
            turns_left=turns_left,
            before=self.scenes[-1] if self.scenes and step.interrupts else None,
        )

    def _check_latest(self, is_closing: bool) -> Turn:
        scene = self.scenes[-1]
        exchange = [one for one in self.scenes if one.step.scripted == scene.step.scripted]
        if is_closing:
            choices = {choice.index: choice for choice in self._evidence.all(Chose)}
            choice, first = choices.get(scene.step.index), exchange[0].turn
            if choice and choice.move == "gap":  # The caller was not going to go on anyway.
                exchange[-1] = replace(scene, turns_left=0)
            meta, ledger = self._meta_of(first, scene.turn), self._ledger_of(first, scene.turn)
            checks = list(_closing_checks(exchange, choice, meta, ledger))
        else:
            checks = check_turn(scene)
        so_far = [turn for turn in self._timeline.turns if turn.index <= scene.turn.index]
        checks = unless_stalled(unless_missed(checks, scene), so_far)
        return played_turn(scene, checks, exchange[0].step)

    def _meta_of(self, first: TimedTurn, last: TimedTurn) -> Fields:
        from_ms, to_ms = self._timeline.window(first).start_ms, self._timeline.window(last).end_ms
        own = (message for message in self._messages if from_ms <= message.at_ms < to_ms)
        counted = enumerate([0, *self._asking] if not self._log_doubt else [])
        logged = self._logged.meta({n for n, at in counted if first.index <= at <= last.index})
        return logged | metadata(own, self._evidence.setup.stack)

    def _ledger_of(self, first: TimedTurn, last: TimedTurn) -> Stretch:
        turns = range(first.index, last.index + 1)
        is_first = not self.scenes or self.scenes[0].turn is first
        return Stretch(self._history, turns, last is self._timeline.turns[-1], is_first)

    @property
    def _log_doubt(self) -> str | None:
        return self._logged.problem or self._logged.doubt_of_turns(len(self._asking))


def _closing_checks(
    exchange: Sequence[Scene], choice: Chose | None, meta: Fields, ledger: Stretch
) -> Iterator[Check]:
    """For the last reply to a turn with `until`. `meta` and `ledger` cover the whole exchange."""
    scene, steering = exchange[-1], list(check_until(exchange, choice))
    closing = scene.step.closing or Expect()
    yield from steering
    if all(check.verdict == Verdict.PASS for check in steering if check.check == "until"):
        expect = Expect.model_validate(scene.step.expect.asked() | closing.asked())
        yield from check_turn(
            replace(scene, step=replace(scene.step, expect=expect), meta=meta, ledger=ledger)
        )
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
