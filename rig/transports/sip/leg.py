"""One end of a SIP call once it is up: all that the far end may ask of it, and the hang-up."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count

from aiosipua import SipDigestAuth, SipRequest, SipResponse, parse_auth, stringify_auth
from aiosipua.auth import build_credentials

from rig.results import ON_HOLD, PRESSED, TRANSFER
from rig.system.secrets import without_sip_secrets
from rig.transports.base import Closed, Listener, Message, Tasks, at_most, now_ms, reported
from rig.transports.sip.dialog import Dialog, Transactions, response_to, sequence_of, tag_of
from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.media import EVENTS, Media
from rig.transports.sip.offers import UnusableError

# Long enough to ask three times over UDP.
PING_S = 3.0
BYE_WITHIN_S = 1.6
# An agent that has handed the call on mostly hangs up at once. Its last words need this long.
AFTER_TRANSFER_S = 2.0
# Q.850's causes for a call that was ended on purpose. Any other tells of a failure.
_NORMAL_CAUSES = ("16", "31")
# A challenge of the proxy and one of the far end, each gone stale once, and a floor on the timer.
MOST_RETRIES = 5
_CHALLENGES = {
    401: ("WWW-Authenticate", "Authorization"),
    407: ("Proxy-Authenticate", "Proxy-Authorization"),
}


class Leg:
    def __init__(
        self, dialog: Dialog, media: Media, listener: Listener, login: SipDigestAuth | None = None
    ) -> None:
        self.dialog, self.media, self.listener, self._login = dialog, media, listener, login
        self.transactions, self.tasks = Transactions(), Tasks()
        self.is_up = False
        self.early_tags: set[str] = set()
        """Of each phone that rings for our INVITE."""
        self._updated_by: str | None = None
        self.acknowledged = asyncio.Event()
        self._sequences, self._far_sequence = count(1), -1
        self._acks: dict[tuple[int, str], SipRequest] = {}
        self._awaits_answer = self._is_offering = False
        self._timer: asyncio.Task[None] | None = None

    async def ask(
        self,
        method: str,
        headers: Mapping[str, str] | None = None,
        body: str = "",
        *,
        dialog: Dialog | None = None,
        on_progress: Callable[[SipRequest, SipResponse | None], None] = lambda *_: None,
    ) -> SipResponse:
        """It meets a challenge of the proxy and one of the far end, and a floor on the timer."""
        own, dialog = dict(headers or {}), dialog or self.dialog
        for _ in range(1 + MOST_RETRIES):
            request = dialog.request(method, next(self._sequences), own, body)
            on_progress(request, None)
            on_early = partial(on_progress, request)
            response = await self.transactions.ask(request, dialog.flow, on_early)
            if not (more := self._demands(request, response)):
                break
            own |= more
        return response

    def accept(self, response: SipResponse) -> None:
        """The SDP in a response to our INVITE, unless that phone's UPDATE has outdated it."""
        if tag_of(response, "To") != self._updated_by:
            self._updated_by = None
            self.media.accept(response.text)

    def acknowledge(self, answer: SipResponse, dialog: Dialog) -> None:
        self._acks[sequence_of(answer), dialog.far_tag] = dialog.request("ACK", sequence_of(answer))
        dialog.flow.send(self._acks[sequence_of(answer), dialog.far_tag])

    def answer(self, invite: SipRequest, flow: Flow, *, wants_srtp: bool = False) -> None:
        """An INVITE or an UPDATE. Raises `UnusableError`, once it has refused it."""
        try:
            if invite.body:
                sdp = self.media.answer(invite.text, wants_srtp=wants_srtp)
            else:
                sdp = self.media.offer(wants_srtp=wants_srtp) if invite.method == "INVITE" else ""
        except UnusableError:
            self.respond(invite, flow, 488)
            raise
        self._awaits_answer = bool(sdp) and not invite.body
        self._far_sequence, self.is_up = sequence_of(invite), True
        self.dialog, headers = self.dialog.moved(invite), self.dialog.own_headers
        if timer := _timer_in(invite):
            is_theirs = "timer" in invite.headers.get("Supported") and timer[1] != "uas"
            headers["Session-Expires"] = f"{timer[0]};refresher={'uac' if is_theirs else 'uas'}"
            headers |= {"Require": "timer"} if "timer" in invite.headers.get("Supported") else {}
            self._start_timer(timer[0], is_ours=not is_theirs)
        self.respond(invite, flow, 200, headers, sdp)

    def keep_alive(self, answer: SipResponse) -> None:
        """Start the session timer, if the answer to our INVITE asks for one."""
        if timer := _timer_in(answer):
            self._start_timer(timer[0], is_ours=timer[1] != "uas")

    def respond(
        self,
        request: SipRequest,
        flow: Flow,
        status: int,
        headers: Mapping[str, str] | None = None,
        sdp: str = "",
    ) -> None:
        response = response_to(request, flow, status, self.dialog.own_tag, headers, sdp)
        self.transactions.respond(request, flow, response)

    def take(self, message: Sip, flow: Flow) -> None:
        if self.transactions.absorbs(message, flow) or message.call_id != self.dialog.call_id:
            return
        if isinstance(message, SipResponse):
            self._take_late(message)
        elif message.method == "ACK":
            self._take_ack(message)
        elif message.method == "UPDATE" and self._is_early(message):
            self._take_early_update(message, flow)
        elif not (self.is_up and self.dialog.holds(message)):
            self.respond(message, flow, 481)
        elif sequence_of(message) <= self._far_sequence and message.method != "BYE":
            self.respond(message, flow, 500)
        else:
            self._far_sequence = sequence_of(message)
            self._take_request(message, flow)

    def lose(self, flow: Flow, reason: str) -> None:
        if flow == self.dialog.flow and self.is_up:
            self.is_up = False
            self.listener(Closed(False, now_ms(), f"SIP over {flow.transport} ended: {reason}."))

    def tell(self, text: str) -> None:
        self.tasks.spawn(self.ask("INFO", {"Content-Type": "application/json"}, text))

    async def probe(self) -> None:
        asked_ms = now_ms()
        await asyncio.sleep(0.06)
        if self.media.heard_ms > asked_ms or not self.is_up:
            return
        async with at_most(PING_S):
            if (await self.ask("OPTIONS")).status_code not in (408, 481):
                return
        if self.is_up and self.media.heard_ms < now_ms() - PING_S * 500:
            self.listener(Closed(hung_up=False, at_ms=self.media.heard_ms or asked_ms))

    async def hang_up(self) -> None:
        try:
            if self.is_up:
                self.is_up = False
                async with at_most(BYE_WITHIN_S):
                    await self.ask("BYE", {"Reason": 'Q.850;cause=16;text="Normal clearing"'})
        finally:
            self.tasks.cancel()
            self.transactions.close()
            self.media.close()

    def _demands(self, request: SipRequest, response: SipResponse) -> dict[str, str]:
        """Credentials go again only if the nonce was stale, since a wrong password stays wrong."""
        status, least = response.status_code, (response.get_header("Min-SE") or "").split(";")[0]
        if status in _CHALLENGES and self._login:
            asked, given = _CHALLENGES[status]
            for challenge in map(parse_auth, response.headers.get(asked)):
                is_stale = challenge.params.get("stale", "").lower() == "true"
                own = build_credentials(self._login, challenge, request.method, request.uri)
                if own and (is_stale or not request.get_header(given)):
                    return {given: stringify_auth(own)}
        is_new_floor = status == 422 and least and least != request.get_header("Min-SE")
        return {"Session-Expires": least, "Min-SE": least} if is_new_floor else {}

    def _is_early(self, request: SipRequest) -> bool:
        is_ours = tag_of(request, "To") == self.dialog.own_tag
        return is_ours and not self._acks and tag_of(request, "From") in self.early_tags

    def _take_early_update(self, update: SipRequest, flow: Flow) -> None:
        if update.body and not self.media.codec:  # Our own offer still waits for its answer.
            self.respond(update, flow, 491)
            return
        try:
            sdp = self.media.answer(update.text) if update.body else ""
        except UnusableError:
            self.respond(update, flow, 488)
            return
        self.respond(update, flow, 200, self.dialog.own_headers, sdp)
        if sdp:
            self._updated_by = tag_of(update, "From")
            self.media.open_the_way_back()

    def _take_late(self, response: SipResponse) -> None:
        """An answer that comes again lacks its ACK. One from a second phone is hung up on."""
        is_answer = response.cseq and response.cseq.method == "INVITE"
        if not (is_answer and 200 <= response.status_code < 300 and self._acks):
            return
        if ack := self._acks.get((sequence_of(response), tag_of(response, "To"))):
            self.dialog.flow.send(ack)
        elif tag_of(response, "To") != self.dialog.far_tag and len(self._acks) < 100:
            other = self.dialog.as_answered(response)
            self.acknowledge(response, other)
            other.flow.send(other.request("BYE", next(self._sequences)))

    def _take_ack(self, ack: SipRequest) -> None:
        if not (self.is_up and self.dialog.holds(ack)):
            return
        self.transactions.acknowledge(ack)
        if self._awaits_answer:
            self._awaits_answer, was_held = False, self.media.is_held
            with contextlib.suppress(UnusableError):
                self.media.accept(ack.text)
            self._tell_of_hold(was_held=was_held)
        self.acknowledged.set()

    def _take_request(self, request: SipRequest, flow: Flow) -> None:
        match request.method:
            case "INVITE" if self._is_offering:
                self.respond(request, flow, 491)
            case "INVITE" | "UPDATE":
                was_held = self.media.is_held
                with contextlib.suppress(UnusableError):  # The call goes on as it was.
                    self.answer(request, flow)
                self._tell_of_hold(was_held=was_held)
            case "BYE":
                self.respond(request, flow, 200)
                self._take_bye(without_sip_secrets("; ".join(request.headers.get("Reason"))))
            case "REFER":
                self.respond(request, flow, 202, self.dialog.own_headers)
                self.tasks.spawn(self._be_transferred(request))
            case "INFO" | "MESSAGE":
                self.respond(request, flow, 200)
                self._take_text(request.text)
            case "OPTIONS" | "NOTIFY":
                self.respond(request, flow, 200, self.dialog.own_headers)
            case _:
                self.respond(request, flow, 405, self.dialog.own_headers)

    def _tell_of_hold(self, *, was_held: bool) -> None:
        if self.media.is_held != was_held:
            self.listener(reported({"state": "listening" if was_held else ON_HOLD}))

    def _take_bye(self, reason: str) -> None:
        self.is_up = False
        causes = re.findall(r"(?i)(Q\.850|SIP) *; *cause *= *(\d+)", reason)
        has_failed = any(
            cause[0] in "45" if kind.upper() == "SIP" else cause not in _NORMAL_CAUSES
            for kind, cause in causes
        )
        if reason:
            self.listener(reported({"hangup_reason": reason}))
        detail = f"Its BYE tells of a failure: {reason[:200]}" if has_failed else ""
        self.listener(Closed(not has_failed, now_ms(), detail))

    def _take_text(self, text: str) -> None:
        if signal := re.match(r"(?i)\s*Signal\s*=\s*(\d{1,2}|[*#A-D])", text):
            key = signal[1].upper()
            key = EVENTS[int(key) :][:1] if key.isdigit() else key
            self.listener(reported({PRESSED: key}))
        elif text.lstrip().startswith("{"):
            self.listener(Message(text, now_ms()))

    async def _be_transferred(self, refer: SipRequest) -> None:
        """The rig dials no address that its user did not give, and only says that it has."""
        target = without_sip_secrets(refer.get_header("Refer-To") or refer.get_header("r") or "")
        self.listener(reported({TRANSFER: re.sub(r".*<|[>?].*", "", target)}))
        headers = {
            "Event": f"refer;id={sequence_of(refer)}",
            "Subscription-State": "terminated;reason=noresource",
            "Content-Type": "message/sipfrag",
        }
        async with at_most(AFTER_TRANSFER_S):
            if (refer.get_header("Refer-Sub") or "").lower() != "false":
                await self.ask("NOTIFY", headers, "SIP/2.0 200 OK\r\n")
            await asyncio.Future()
        self.listener(Closed(hung_up=True, at_ms=now_ms()))

    def _start_timer(self, interval_s: int, *, is_ours: bool) -> None:
        if self._timer and self._timer is not asyncio.current_task():
            self._timer.cancel()
        self._timer = self.tasks.spawn((self._refresh if is_ours else self._lapse)(interval_s))

    async def _lapse(self, interval_s: int) -> None:
        await asyncio.sleep(interval_s)
        detail = f"The agent let its own session timer of {interval_s} s run out."
        self.listener(Closed(False, now_ms(), detail))

    async def _refresh(self, interval_s: int) -> None:
        await asyncio.sleep(interval_s / 2)
        headers = {"Supported": "timer", "Session-Expires": f"{interval_s};refresher=uac"}
        self._is_offering = True
        try:
            answer = await self.ask("INVITE", headers, self.media.offer())
        finally:
            self._is_offering = False
        if answer.status_code >= 300:  # Then try again in half the time that is left.
            self._start_timer(max(2, interval_s // 2), is_ours=True)
            return
        self.dialog = self.dialog.moved(answer)
        self.acknowledge(answer, self.dialog)
        with contextlib.suppress(UnusableError):
            self.media.accept(answer.text)
        self.keep_alive(answer)


def _timer_in(message: Sip) -> tuple[int, str] | None:
    """Its interval in seconds, and who is to refresh it."""
    header = message.get_header("Session-Expires") or message.get_header("x") or ""
    found = re.match(r"(?i)([1-9]\d{0,6})\b(?:.*refresher *= *(ua[cs]))?", header)
    return (int(found[1]), (found[2] or "").lower()) if found else None
