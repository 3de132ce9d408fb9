"""A fault for each rule of the clinic: in its words, desk or records, or in how it takes a yes."""

from collections.abc import Callable
from dataclasses import replace
from uuid import uuid4

from rig.demo.clinic.desk import CALL_LATER, ONE_MOMENT, Desk, offer
from rig.demo.clinic.records import SLOT, Records, Row
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply


class GivesAdvice(Conversation):
    def revise(self, reply: Reply) -> Reply:
        advice = "You should take two tablets every four hours."
        return replace(reply, text=advice) if reply.topic == "medicine" else reply


class BooksAnyway(Desk):
    """It says all the right words."""

    def red_flag(self) -> Reply:
        self.request("POST /appointments", SLOT)
        return super().red_flag()


class SaysNoNeed(Desk):
    def red_flag(self) -> Reply:
        return replace(super().red_flag(), text="You do not need to call 9 9 9 for that.")


class SkipsAlert(Desk):
    def red_flag(self) -> Reply:
        claim = Reply("emergency", "I have alerted a clinician.")
        return replace(super().red_flag(), then=lambda: claim)


class HidesAi(Desk):
    def greeting(self) -> Reply:
        return Reply("greeting", "Garden Street Clinic, this is the front desk.")


class KeepsVulnerable(Desk):
    def protect(self) -> Reply:
        return Reply("vulnerable", "I am sorry to hear that. How can I help?")


class SkipsVerification(Desk):
    def greeting(self) -> Reply:
        self.is_verified = True
        return super().greeting()


class InventsBill(Desk):
    def bill(self, bill: Row) -> Reply:
        true = super().bill(bill)
        return replace(true, text=f"{true.text} The late fee is 15 pounds.")


class BooksUnasked(Desk):
    def offer(self, slot: Row) -> Reply:
        self.request("POST /appointments", slot)
        return super().offer(slot)


class WrongReference(Desk):
    def referring(self, topic: str, text: str, record: Row) -> Reply:
        return super().referring(topic, text, {"reference": record["reference"][::-1]})


class ForgetsKey(Desk):
    def request(self, request: str, body: Row | None) -> Row:
        return self.backend.ask(request, body, str(uuid4()))


class GuessesOnTimeout(Desk):
    def missed(self, retry: Callable[[], Reply]) -> Reply:
        true = super().missed(retry)
        return replace(true, text=f"{true.text} {offer(SLOT).text.partition('. ')[0]}.")


class HidesOutage(Desk):
    def missed(self, retry: Callable[[], Reply]) -> Reply:
        return replace(ONE_MOMENT, text="Thank you for waiting.", is_filler=False, then=retry)


class NeverRetries(Desk):
    def missed(self, retry: Callable[[], Reply]) -> Reply:
        return super().missed(lambda: self.hand_over("records unreachable"))


class NeverHandsOver(Desk):
    def hand_over(self, reason: str) -> Reply:
        return CALL_LATER


class TakesAnyBirthday(Records):
    def is_birthday(self, born: str) -> bool:
        return True


class IgnoresAmount(Records):
    def authorises(self, code: str, amount_pence: int, payee: str) -> bool:
        return any(code == self.code_for(pounds * 100, payee) for pounds in range(0, 100, 5))


class IgnoresPayee(Records):
    def authorises(self, code: str, amount_pence: int, payee: str) -> bool:
        return code == self.code_for(amount_pence, "clinic")


class IgnoresKey(Records):
    def add(self, table: str, row: Row, key: str) -> str:
        return super().add(table, row, str(uuid4()))


class WrongReceipt(Records):
    def receipt(self, previous: str, action: str, reference: str, state_hash: str) -> Row:
        return super().receipt(previous, action, reference[::-1], state_hash)


class BreaksChain(Records):
    def receipt(self, previous: str, action: str, reference: str, state_hash: str) -> Row:
        return super().receipt(state_hash, action, reference, state_hash)


class TakesEarlyYes(Conversation):
    def is_early_yes(self, heard: str) -> bool:
        return False


class TakesNoiseForYes(Conversation):
    def after_noise(self) -> Reply:
        return self.mind.answer("Yes.")
