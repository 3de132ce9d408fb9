"""A call's turns put to their checks, one after another, and then the call as a whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rig.audio.speech.edges import Speech
from rig.checks.before_tool import check_before_tool
from rig.checks.catalogue import keys_with
from rig.checks.catalogue.telephony import as_early_hang_up
from rig.checks.context import Deeds, Heard, Judge, Scene
from rig.checks.declaration import Trait, fails
from rig.checks.evaluation import evaluate, evaluate_deeds
from rig.checks.expectations import Expect, is_prohibition
from rig.checks.judging import check_criteria
from rig.checks.ledger import Stretch
from rig.checks.placeholders import Drawn
from rig.checks.reply import reply_problem, with_error
from rig.checks.steering import GOAL, check_goal, check_until, up_to_the_answer
from rig.checks.turn import (
    check_turn,
    excused,
    unless_incomplete,
    unless_missed,
    unless_mixed_up,
    unless_stalled,
)
from rig.hearing.answers import Answer
from rig.hearing.transcript import Transcript
from rig.meaning.fillers import Fillers
from rig.persona.schema import Persona
from rig.persona.steps import Step, has_text, laid_over
from rig.recording.evidence import Chose, Evidence, Said
from rig.recording.ledger import read_history
from rig.recording.messages import is_garbled, metadata, would_tell_of_tools
from rig.recording.reports import read_logged
from rig.recording.stages import Stage, stages_of
from rig.recording.traffic import read_traffic
from rig.results import (
    AGENT_TEXT,
    ASKING,
    CALLER_TEXT,
    TOOLS,
    TRANSFER,
    Check,
    Finding,
    Span,
    Turn,
    Verdict,
    clock,
)
from rig.scoring.findings.call import find_all
from rig.scoring.findings.rules import BlindSpot, blind_spots, check_findings, rule_for
from rig.scoring.turns import played_turn, skipped_turn, unreached_turn
from rig.system import progress
from rig.system.errors import RigError
from rig.system.values import Fields
from rig.timeline.turns import TimedTurn, Timeline

# With a detail, each of these moves says what the caller lacked.
DERAILING = ("unknown", "fact", "lost")


class CallChecker:
    def __init__(
        self,
        evidence: Evidence,
        timeline: Timeline,
        data: Drawn,
        listen: Callable[[Sequence[Span]], Transcript] | None,
        judge: Judge,
        find_answer: Callable[[Sequence[Speech]], Answer | None] | None,
        fillers: Fillers,
        hear_caller: Callable[[Span], Transcript] | None = None,
    ) -> None:
        """With no way to `listen` to the agent, its words go unchecked."""
        self._evidence, self._timeline, self._data = evidence, timeline, data
        self._listen, self._judge, self._find_answer = listen, judge, find_answer
        self._fillers, self._hear_caller = fillers, hear_caller
        self._messages = evidence.all(Said)
        self._would_tell_of_tools = would_tell_of_tools(self._messages)
        self.scenes: list[Scene] = []
        self._history, self._traffic = read_history(evidence.folder), read_traffic(evidence.folder)
        self._logged, self._asking = read_logged(evidence), list[int]()
        sent, logged = metadata(self._messages, evidence.setup.stack), self._logged.meta()
        self.meta = logged | sent  # What the agent both sent and logged must not count twice.
        names = [sorted(str(call["name"]) for call in own.get(TOOLS, [])) for own in (sent, logged)]
        if TOOLS in sent and names[1] and names[0] != names[1]:
            problem = "the log has other calls of tools than the agent sent"
            self._logged = self._logged.but(problem=problem)

    def check(
        self, script: Sequence[Step], persona: Persona | None
    ) -> tuple[list[Turn], list[Check], list[Finding]]:
        """The turns, the call's own checks, and its findings."""
        turns: list[Turn] = []
        checks: list[Check] = []
        timed = {turn.index: turn for turn in self._timeline.turns}
        self._is_verified = bool(persona and (persona.outcome.asked() or persona.criteria))
        self._asking = [s.index for s in script if s.kind in ASKING and s.index in timed]
        for step in script:
            turn, name = timed.get(step.index), self._evidence.folder.name
            progress.status(f"Checking {name}: turn {step.index} of {len(script) - 1}")
            if turn and turn.too_early:
                checks += self._check_too_early(step, turn)
            if step.kind == "greeting" and not (turn and turn.reply):
                checks += self._check_no_greeting(step, turn) if turn else []
                if step.needs_reply and (step.expect.asked() or step.criteria):
                    turns.append(unreached_turn(step, "there was no greeting"))
            elif turn and self._timeline.is_text and not has_text(step):
                turns.append(skipped_turn(step))
            elif turn:
                self.scenes.append(self._scene(step, turn, script[step.index + 1 :]))
                then = step.index + 1
                goes_on = then in timed and script[then].scripted == step.scripted
                turns.append(self._check_latest(script, is_closing=step.steers and not goes_on))
            elif self._evidence.setup.imported:
                turns.append(unreached_turn(step, "the turn was not found in the recording"))
            elif not (self.scenes and self.scenes[-1].step.scripted == step.scripted):
                turns.append(unreached_turn(step))

        asked = persona.findings if persona else {}
        findings = find_all(self.scenes, self._evidence.setup.day)
        findings = [finding for finding in findings if rule_for(finding.kind, asked) != "mute"]
        checks += check_findings(asked, findings, self._blind_spots())
        if persona:
            checks += self._check_outcome(persona, _cut_short(self._timeline, turns))
        checks = unless_mixed_up(checks, self._timeline.turns) if checks else checks
        return turns, unless_stalled(checks, self._timeline.turns), findings

    def _blind_spots(self) -> dict[str, BlindSpot]:
        has_logged_text = AGENT_TEXT in self._logged.meta()
        log_doubt = self._log_doubt if has_logged_text else self._logged.problem
        doubt = None if any(scene.agent_text for scene in self.scenes) else log_doubt
        is_heard = bool(self._listen)
        return blind_spots(self.scenes, self._timeline, is_transcribed=is_heard, text_doubt=doubt)

    def _check_no_greeting(self, step: Step, turn: TimedTurn) -> Iterator[Check]:
        """An agent can do what is forbidden without a word. The ledger shows that in turn 1."""
        ending, caps, meta = self._timeline.ending, step.expect.caps(), self._meta_of(turn, turn)
        problem = reply_problem(step, turn, ending) if step.needs_reply else None
        if problem:
            yield with_error(problem, meta).named("greeting", None)
        elif ending.cause == "hung_up" and turn is self._timeline.turns[-1]:
            detail = f"the agent hung up at {clock(ending.at_ms)}, before any turn"
            yield as_early_hang_up(fails(detail, ending.span))
        seen = {"tools": meta.get(TOOLS), "requests": self._traffic}
        before = Stretch(turns=range(turn.index, turn.index + 1))
        deeds = Deeds(meta, True, self._data, ledger=before, traffic=self._traffic)
        for check in evaluate_deeds(caps.only([key for key in seen if seen[key]]), deeds):
            if check.verdict != Verdict.PASS:
                yield check.but(detail=f"{check.detail}, before the first turn")

    def _check_too_early(self, step: Step, turn: TimedTurn) -> Iterator[Check]:
        """What must never be said is as wrong where it is no part of a reply."""
        heard = replace(turn, reply=list(turn.too_early), spill=[], latency=None, whole=True)
        bans = step.expect.only(keys_with(Trait.PROHIBITION)).without(keys_with(Trait.OF_DEEDS))
        when = "before the beep" if step.index else "before the call was answered"
        for check in evaluate(bans, self._scene(step, heard, [])):
            if check.verdict != Verdict.PASS:
                yield check.but(detail=f"{check.detail}, {when}")

    def _check_outcome(self, persona: Persona, cut_short: str | None) -> Iterator[Check]:
        deeds = Deeds(
            meta=self.meta,
            reports_tools=TOOLS in self.meta,
            would_tell_of_tools=self._would_tell_of_tools,
            data=self._data,
            cut_short=cut_short,
            meta_doubt=self._logged.problem or _garbling(self._messages),
            ledger=Stretch(self._history),
            traffic=self._traffic,
            chain=persona.ledger.receipts if persona.ledger else None,
            unseen_transfer=self._unseen_transfer(self._timeline.turns),
        )
        yield from evaluate_deeds(persona.outcome, deeds)
        if self._listen:
            yield from check_criteria(persona.criteria, self.scenes, cut_short)
            for name, guard in persona.before_tool.items():
                yield from check_before_tool(name, guard, self.scenes, self._listen)

    def _scene(self, step: Step, turn: TimedTurn, later: Sequence[Step]) -> Scene:
        listen, find_answer = self._listen, self._find_answer if turn.reply else None
        answer = find_answer(turn.reply) if find_answer else None
        meta = self._meta_of(turn, turn)
        if self._timeline.is_text and listen and turn.reply:
            meta[AGENT_TEXT] = listen(turn.reply).text
        so_far = [*(scene.step for scene in self.scenes), step]
        scene = Scene(
            step=step,
            turn=turn,
            timeline=self._timeline,
            heard=Heard(listen(turn.reply), listen(turn.spill)) if listen else None,
            meta=meta,
            unseen_transfer=self._unseen_transfer([turn]),
            cut_short=None if turn.whole else "the turn was cut short",
            meta_doubt=self._log_doubt or _garbling(self._messages_of(turn, turn)),
            ledger=self._ledger_of(turn, turn),
            traffic=self._traffic,
            caller_said=[ask.text for ask in so_far if ask.kind in ASKING],
            reports_tools=TOOLS in self.meta,
            reports_hearing=CALLER_TEXT in self.meta and not self._timeline.is_text,
            would_tell_of_tools=self._would_tell_of_tools,
            data=self._data,
            judge=self._judge,
            turns_left=later[-1].scripted - step.scripted if later else 0,
            fillers=self._fillers,
            said_next=later[0].text if later else "",
            answer=answer,
            only_held=bool(find_answer and not answer and not meta.get(TRANSFER)),
            before=self.scenes[-1] if self.scenes and step.interrupts else None,
            tools_so_far=self._meta_of(self._timeline.turns[0], turn).get(TOOLS, []),
            has_stubs=bool((self._evidence.setup.persona or {}).get("tool_results")),
            hear_caller=partial(self._hear_caller, turn.caller) if self._hear_caller else None,
        )
        return replace(scene, stages=self._stages_of(scene))

    def _stages_of(self, scene: Scene) -> dict[str, Stage]:
        turn, wait = scene.turn, scene.answer_latency or scene.turn.latency
        is_untimed = self._evidence.setup.imported or scene.step.kind == "silence"
        if is_untimed or not wait or wait.ms < 0 or scene.only_held:
            return {}
        span = Span(turn.caller.end_ms, turn.caller.end_ms + wait.ms)
        messages, stack = self._messages_of(turn, turn), self._evidence.setup.stack
        return stages_of(span, messages, scene.meta, stack, wait.error_ms)

    def _check_latest(self, script: Sequence[Step], *, is_closing: bool) -> Turn:
        scene = self.scenes[-1]
        exchange = [own for own in self.scenes if own.step.scripted == scene.step.scripted]
        if is_closing:
            choices = {choice.index: choice for choice in self._evidence.all(Chose)}
            choice, first = choices.get(scene.step.index), exchange[0].turn
            if choice and choice.move == "gap":  # The caller was not going to go on anyway.
                exchange[-1] = replace(scene, turns_left=0)
            whole = replace(
                exchange[-1],
                meta=self._meta_of(first, scene.turn),
                meta_doubt=self._log_doubt or _garbling(self._messages_of(first, scene.turn)),
                ledger=self._ledger_of(first, scene.turn),
            )
            checks = list(_closing_checks(exchange, choice, whole, is_verified=self._is_verified))
        else:
            checks = check_turn(scene)
        checks += _criteria_checks(exchange, is_closing=is_closing) if self._listen else []
        so_far = [turn for turn in self._timeline.turns if turn.index <= scene.turn.index]
        checks = unless_stalled(unless_missed(unless_incomplete(checks, scene), scene), so_far)
        checks = unless_mixed_up(checks, [scene.turn])
        return played_turn(scene, checks, script[scene.step.index], script[exchange[0].step.index])

    def _unseen_transfer(self, turns: Sequence[TimedTurn]) -> str | None:
        """A platform may bridge the call itself, or end the stream and dial on."""
        timeline, is_sip = self._timeline, self._evidence.setup.stack in ("sip", "sips", "answer")
        sounds = {sound.kind for turn in turns if turn.index for sound in turn.sounds}
        if heard := sorted(sounds & {"ringing", "music"}):
            return f"there was {' and '.join(heard)}"
        if timeline.ending.cause == "recorded":
            return "a recording does not show one"
        is_last = bool(turns) and turns[-1] is timeline.turns[-1]
        if is_last and timeline.ending.cause == "hung_up" and not is_sip:
            return f'the agent left, as it would for one; have it send {{"{TRANSFER}": ...}}'
        return None

    def _messages_of(self, first: TimedTurn, last: TimedTurn) -> list[Said]:
        from_ms, to_ms = self._timeline.window(first).start_ms, self._timeline.window(last).end_ms
        return [message for message in self._messages if from_ms <= message.at_ms < to_ms]

    def _meta_of(self, first: TimedTurn, last: TimedTurn) -> Fields:
        counted = enumerate([0, *self._asking] if not self._log_doubt else [])
        logged = self._logged.meta({n for n, at in counted if first.index <= at <= last.index})
        messages = self._messages_of(first, last)
        sent = metadata(messages, self._evidence.setup.stack)
        if TOOLS in sent:
            # A call of a tool belongs to the turn in which it began, wherever it ends.
            times_ms = {round(message.at_ms, 1) for message in messages}
            sent[TOOLS] = [call for call in self.meta[TOOLS] if call["at_ms"] in times_ms]
        return logged | sent

    def _ledger_of(self, first: TimedTurn, last: TimedTurn) -> Stretch:
        turns = range(first.index, last.index + 1)
        is_first = not self.scenes or self.scenes[0].turn is first
        return Stretch(self._history, turns, last is self._timeline.turns[-1], is_first)

    @property
    def _log_doubt(self) -> str | None:
        return self._logged.problem or self._logged.doubt_of_turns(len(self._asking))


def _closing_checks(
    exchange: Sequence[Scene], choice: Chose | None, whole: Scene, *, is_verified: bool
) -> Iterator[Check]:
    """For the last reply to a turn that steers. `whole` has the effects of all its replies."""
    closing = whole.step.closing or Expect()
    if whole.step.until:
        steering = list(check_until(exchange, choice))
    else:
        says_what_is_right = closing.has(Trait.NEEDS_WORDS | Trait.OF_DEEDS)
        is_verified = is_verified or says_what_is_right or bool(exchange[0].step.criteria)
        steering = list(check_goal(exchange, choice, is_verified=is_verified))
    yield from steering
    if not all(check.verdict == Verdict.PASS for check in steering if check.check != "answers"):
        # What must not happen is as wrong in an exchange that went nowhere.
        why = "until did not come to hold" if whole.step.until else "the goal came to no end"
        yield from (check for check in closing.unchecked(why) if not is_prohibition(check))
        closing = closing.caps()
    if whole.step.goal and (answer := up_to_the_answer(exchange)[-1]) is not exchange[-1]:
        yield from evaluate(closing.only(keys_with(Trait.NEEDS_WORDS)), answer)
        closing = closing.without(keys_with(Trait.NEEDS_WORDS))
    expect = laid_over(closing, whole.step.expect)
    yield from check_turn(replace(whole, step=replace(whole.step, expect=expect)))


def _criteria_checks(exchange: Sequence[Scene], *, is_closing: bool) -> Iterator[Check]:
    """Those of a turn with `until` speak of all its replies, and an answer's of its own."""
    first, last = exchange[0].step, exchange[-1].step
    if is_closing:
        yield from check_criteria(first.criteria, exchange, None)
    if exchange[1:] or not first.steers:
        yield from check_criteria(last.criteria, exchange[-1:], None)


def _garbling(messages: Sequence[Said]) -> str | None:
    garbled = next(filter(is_garbled, messages), None)
    return f"its message at {clock(garbled.at_ms)} is broken JSON" if garbled else None


def _cut_short(timeline: Timeline, turns: Sequence[Turn]) -> str | None:
    """Why the agent may not have had its chance to finish, through no fault of its own."""
    played = [check for turn in turns if turn.status == "played" for check in turn.checks]
    if any(check.check == "answers" for check in played):
        return "the caller ran out of answers"
    if any(check.check in ("until", GOAL) and check.verdict == Verdict.UNSURE for check in played):
        return "the caller may have stopped too soon"
    if timeline.ending.cause == "recorded":
        is_whole = all(turn.status == "played" for turn in turns)
        return None if is_whole else "the recording lacks a turn"
    is_whole = bool(timeline.turns) and timeline.ending.cause in ("finished", "hung_up")
    return None if is_whole else "the call broke off"


def unless_derailed(
    turns: list[Turn], checks: list[Check], choices: Sequence[Chose]
) -> tuple[list[Turn], list[Check], str | None]:
    """A caller who lacked a fact, or lost its way, is no failure of the agent.

    What failed after that is unsure, and the call an error. Prohibitions and findings stand.
    """
    slips = [c for c in choices if c.strategy in DERAILING and c.detail and c.move != "limit"]
    if not slips:
        return turns, checks, None

    def judge(check: Check, *, is_later: bool) -> Check:
        may_follow = check.check != "findings" and (is_later or check.check == GOAL)
        return excused(check, ", but the caller had lost its way") if may_follow else check

    def judge_turn(turn: Turn) -> Turn:
        own = [judge(check, is_later=turn.index > slips[0].index) for check in turn.checks]
        return turn if own == turn.checks or turn.index < slips[0].index else turn.with_checks(own)

    found = list(map(judge_turn, turns)), [judge(check, is_later=True) for check in checks]
    goals = (check for turn in turns for check in turn.checks if check.check == GOAL)
    is_harmless = found == (turns, checks) and all(goal.verdict == Verdict.PASS for goal in goals)
    if is_harmless and slips[-1].strategy != "lost":
        return turns, checks, None
    return *found, str(RigError("the caller lost its way", slips[0].detail))
