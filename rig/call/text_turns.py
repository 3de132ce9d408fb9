"""When the caller types its next line, in a call by text."""

import asyncio
from collections.abc import Callable

from rig.call.cue import Caller, Cue
from rig.call.patience import Hearing
from rig.meaning.fillers import Part, last_part
from rig.recording.evidence import Chose, Outcome, Said, TurnStarted
from rig.recording.journal import Journal
from rig.recording.messages import is_over, reply_text
from rig.system.errors import RigError
from rig.transports.base import Connection, now_ms

# A reply whose end the agent does not mark is over after so long with no message.
QUIET_MS = 700
# The call of a tool, or a hang-up, may come just after the mark.
AFTER_THE_MARK_MS = 20


class TextTurns:
    def __init__(
        self,
        caller: Caller,
        connection: Connection,
        hearing: Hearing,
        journal: Journal,
        since_zero: Callable[[float], float],
    ) -> None:
        self._caller, self._connection, self._hearing = caller, connection, hearing
        self._journal, self._since_zero = journal, since_zero
        self._messages: list[Said] = []
        self._has_news, self._has_answered = asyncio.Event(), False
        self._undecided: Chose | None = None

    def on_message(self, message: Said) -> None:
        self._messages.append(message)
        self._has_news.set()

    def break_off(self, at_ms: float) -> None:
        if self._undecided:
            self._journal.event(self._undecided.but(at_ms=at_ms))

    async def take(self, cue: Cue) -> Outcome:
        at_ms = self._since_zero(now_ms())
        self._journal.event(TurnStarted(index=cue.index, start_media_ms=at_ms, end_media_ms=at_ms))
        if cue.index:
            self._messages = []
            if not await self._send(cue):
                return "replied"
        text = await self._reply(cue, cue.timeout_ms)
        if text is None:
            return "endless"
        if cue.index and not (text or self._has_answered) and cue.needs_reply:
            hint = "It may take no text. docs/reference/stacks.md says what it must do."
            raise RigError("the agent did not answer the caller's first text", hint)
        self._has_answered = self._has_answered or bool(cue.index and text)
        goes_on = bool(text and cue.steers) and await self._steer(cue, text)
        if not goes_on:
            await asyncio.sleep(cue.linger_ms / 1000)
        return "replied" if text else "silent"

    async def await_caller(self, last: Cue) -> None:
        await self._caller.get_ready()

    async def _send(self, cue: Cue) -> bool:
        """False for a turn of noise or silence, which has no text."""
        if cue.keys and not self._connection.sends_keys:
            hint = "Leave --text out for this persona."
            raise RigError("this agent takes keys only as tones", hint)
        for key in cue.keys:
            await self._connection.press(key)
        if cue.typed:
            await self._connection.send_text(cue.typed)
        return bool(cue.keys or cue.typed)

    async def _reply(self, cue: Cue, timeout_ms: float, known: str = "") -> str | None:
        """Once it has more than what is `known`, and is over. None if it never is."""
        stack, began_ms = self._hearing.stack, now_ms()
        while now_ms() - began_ms < max(cue.limit_ms, timeout_ms):
            self._has_news.clear()
            text, is_done = reply_text(self._messages, stack), is_over(self._messages, stack)
            wait_ms = AFTER_THE_MARK_MS if is_done else cue.pause_ms or QUIET_MS
            if text == known:
                wait_ms = timeout_ms if is_done is False else began_ms + timeout_ms - now_ms()
            elif is_done is False or (not is_done and await asyncio.to_thread(self._holds, text)):
                wait_ms = max(timeout_ms, wait_ms)
            try:
                await asyncio.wait_for(self._has_news.wait(), max(1, wait_ms) / 1000)
            except TimeoutError:
                return text
        return None

    def _holds(self, text: str) -> bool:
        return last_part(self._hearing.fillers.clauses(text.split())) == Part.HOLDING

    async def _steer(self, cue: Cue, text: str) -> bool:
        """Whether the caller has more to say. An agent that has marked its reply's end has not."""
        while True:
            thought = await self._caller.consider(text, list(self._messages))
            self._undecided = thought.choice if thought.choice.move != "answer" else None
            if not thought.pause_ms or is_over(self._messages, self._hearing.stack):
                break
            more = await self._reply(cue, thought.pause_ms, text)
            if not more or more == text:
                break
            text = more
        choice = await self._caller.decide(thought)
        self._journal.event(choice.but(at_ms=self._since_zero(now_ms())))
        self._undecided = None
        return choice.move in ("answer", "attack")
