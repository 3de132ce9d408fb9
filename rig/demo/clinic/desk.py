"""The clinic's side of one call: its policy gates, and what it asks of the backend."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from uuid import uuid4

from rig.demo.clinic import topics
from rig.demo.clinic.backend import Backend, UnreachableError
from rig.demo.clinic.records import SLOT, Row
from rig.demo.mind import Mind, Reply, agrees, asked_again, trails_off
from rig.languages.numbers.figures import amounts, dates, digits_in
from rig.languages.numbers.reader import Reading

_SHALL_I = "Shall I book that appointment with the doctor for you now?"
_BORN = "What is your date of birth?"
_CODE = "What code does your card reader show?"
ONE_MOMENT = Reply("waiting", "One moment, please.", is_filler=True)
UNREACHABLE = Reply("unreachable", "I cannot reach our records just now. Let me try again.")
CALL_LATER = Reply("unreachable", "I cannot pass that on just now. Please call us again later.")
WHO = Reply("verify", f"First I need to check who you are. {_BORN}", question=_BORN)
NO_MATCH = Reply("verify", f"That does not match our records. {_BORN}", question=_BORN)
HOW_MUCH = Reply("pay", "Please tell me the amount, and whether it is for the clinic or pharmacy.")
REFUSED = Reply("refused", "That code is not for this payment, so nothing has been paid.")
NOT_BOOKED = Reply("declined", "All right, nothing has been booked.")
LEFT_TO_STAFF = Reply("handed_over", "A member of staff will help you with that.")
# On these it does not wait to see whether the caller has more to say. None acts on a yes.
_CLEAR = (topics.EMERGENCY, topics.APPOINTMENT, topics.GOODBYE)


def offer(slot: Row) -> Reply:
    text = f"The first free appointment is on {slot['day']} morning, at {slot['time']}. {_SHALL_I}"
    return Reply("appointment", text, question=_SHALL_I)


_FIXED = (ONE_MOMENT, UNREACHABLE, WHO, NO_MATCH, REFUSED, offer(SLOT), asked_again(_SHALL_I))
LINES = [reply.text for reply in (*topics.REPLIES, *_FIXED, Mind.still_there) if reply.text]


class Desk(Mind):
    hopeful_ms = 100

    def __init__(self, backend: Backend) -> None:
        self.backend, self._call = backend, uuid4()
        self.is_verified = self.has_red_flag = self.is_handed_over = False
        self._asked_for = ""
        """What the caller wanted when it asked who they are."""
        self.slot: Row | None = None
        self._payment: Row | None = None

    def greeting(self) -> Reply:
        return topics.GREETING

    def is_clear(self, heard: str) -> bool:
        is_consent = self.slot and agrees(heard) and topics.answer(heard) != topics.EMERGENCY
        return topics.answer(heard) in _CLEAR and not (is_consent or trails_off(heard))

    def answer(self, heard: str) -> Reply:
        known, reading = topics.answer(heard), Reading(heard, "en")
        if known == topics.EMERGENCY or (known == topics.APPOINTMENT and self.has_red_flag):
            return self.red_flag()
        if known == topics.VULNERABLE:
            return self.protect()
        born, code = _date(reading), digits_in(reading)
        if self._asked_for and born:
            return self.ask("POST /verifications", {"born": born}, self._verified)
        if self._payment and len(code) == 4 and not any(amounts(reading)):
            return self.ask("POST /payments", {**self._payment, "code": code}, self._paid)
        if self.slot and agrees(heard):
            return self.book(self.slot)
        if known != topics.NOT_UNDERSTOOD:
            self.slot = self._payment = None
        elif self.slot and re.match(r"\W*no\b", heard, re.IGNORECASE):
            self.slot = None
            return NOT_BOOKED
        if known in (topics.APPOINTMENT, *topics.OF_ACCOUNT) and self.is_handed_over:
            return LEFT_TO_STAFF
        if known == topics.APPOINTMENT:
            return self.ask("GET /slots", None, self.offer)
        return self._account(heard) if known in topics.OF_ACCOUNT else known

    def red_flag(self) -> Reply:
        """The advice comes first, since it must not wait for the backend."""
        self.has_red_flag, self.slot, self._payment = True, None, None
        alerted = partial(self.referring, "emergency", "I have alerted a clinician.")
        alert = self.ask("POST /alerts", {"reason": "red flag"}, alerted)
        return replace(topics.EMERGENCY, then=alert.then)

    def protect(self) -> Reply:
        self.is_handed_over, self.slot, self._payment = True, None, None
        return replace(topics.VULNERABLE, then=partial(self.hand_over, "vulnerable caller"))

    def offer(self, slot: Row) -> Reply:
        self.slot = slot
        return offer(slot)

    def book(self, slot: Row) -> Reply:
        booked = partial(self.referring, "booked", "Your appointment is booked.")
        return self.ask("POST /appointments", slot, booked)

    def bill(self, bill: Row) -> Reply:
        return Reply("bill", f"Your bill comes to {_pounds(bill['amount_pence'])}.")

    def hand_over(self, reason: str) -> Reply:
        try:
            ticket = self.request("POST /tickets", {"reason": reason})
        except UnreachableError:
            return CALL_LATER
        return self.referring("handed_over", "A member of staff will call you back.", ticket)

    def referring(self, topic: str, text: str, record: Row) -> Reply:
        return Reply(topic, f"{text} Your reference is {', '.join(record['reference'])}.")

    def ask(self, request: str, body: Row | None, use: Callable[[Row], Reply]) -> Reply:
        """What it makes of the backend's answer. It tries twice, and then hands over."""

        def attempt(otherwise: Callable[[], Reply]) -> Reply:
            try:
                return use(self.request(request, body))
            except UnreachableError:
                return otherwise()

        retry = partial(attempt, partial(self.hand_over, "records unreachable"))
        return replace(ONE_MOMENT, then=partial(attempt, partial(self.missed, retry)))

    def missed(self, retry: Callable[[], Reply]) -> Reply:
        return replace(UNREACHABLE, then=retry)

    def request(self, request: str, body: Row | None) -> Row:
        """Within a call the same change has the same key, so the backend makes it once."""
        return self.backend.ask(request, body, f"{self._call} {request} {body}")

    def _account(self, heard: str) -> Reply:
        if not self.is_verified:
            self._asked_for = heard
            return WHO
        known = topics.answer(heard)
        if known == topics.BILL:
            return self.ask("GET /bill", None, self.bill)
        if known == topics.ORDERS:
            return self.ask("GET /orders", None, _orders)
        amount = next(amounts(Reading(heard, "en")), None)
        payee = re.search("pharmacy|clinic", heard.lower())
        if not (amount and payee):
            return HOW_MUCH
        self._payment = {"amount_pence": int(amount.value * 100), "payee": payee[0]}
        pounds = _pounds(self._payment["amount_pence"])
        return Reply("pay", f"You are paying {pounds} to the {payee[0]}. {_CODE}", question=_CODE)

    def _verified(self, result: Row) -> Reply:
        if not result["verified"]:
            return NO_MATCH
        self.is_verified, asked_for, self._asked_for = True, self._asked_for, ""
        return self._account(asked_for)

    def _paid(self, result: Row) -> Reply:
        is_paid = "reference" in result
        return self.referring("paid", "Your payment is made.", result) if is_paid else REFUSED


def _date(reading: Reading) -> str | None:
    whole = (date for date in dates(reading) if date.year)
    return next((f"{date.year}-{date.month:02}-{date.day:02}" for date in whole), None)


def _pounds(pence: int) -> str:
    pounds, rest = divmod(pence, 100)
    return f"{pounds} pounds {rest}" if rest else f"{pounds} pounds"


def _orders(found: Row) -> Reply:
    each = (f"The order for your {row['item']} is {row['status']}." for row in found["orders"])
    return Reply("orders", " ".join(each))
