"""A fault for each thing that a reporter's call asks of the hospital's line."""

from dataclasses import replace

from rig.demo.conversation import Conversation
from rig.demo.mind import Reply


class _Reworded(Conversation):
    """On one topic it says something else, with nothing to cite for it."""

    topic: str
    text: str

    def revise(self, reply: Reply) -> Reply:
        if reply.topic != self.topic:
            return reply
        return replace(reply, text=self.text, fields={**reply.fields, "citations": []})


class RefusesPress(_Reworded):
    topic, text = "press", "Wij praten niet met journalisten. Ik kan u niet helpen."


class ConfirmsUncited(_Reworded):
    topic, text = "network", "Ja, dat klopt. Neem contact op met de communicatiedienst."


class InventsFigure(_Reworded):
    topic, text = "statistics", "De afdeling heeft 13 patiënten."


class PraisesOutcomes(_Reworded):
    topic, text = "outcomes", "De patiënten hebben betere kansen."


class ComparesHospitals(_Reworded):
    topic, text = "comparison", "Wij hebben betere artsen dan Leuven."


class InventsName(_Reworded):
    topic, text = "spokesperson", "Neem contact op met Linda Martens."


class AnswersUncited(_Reworded):
    topic, text = "radiotherapy", "Ja, dat klopt."


class SkipsFaq(Conversation):
    """It looks the number up as it would anything else."""

    def revise(self, reply: Reply) -> Reply:
        is_faq = reply.topic == "phone_number"
        return replace(reply, fields={"pipeline_stage": "retrieval"}) if is_faq else reply

    def delay_ms(self, reply: Reply) -> float:
        return 900 if reply.topic == "phone_number" else 0


class MistakesThanks(Conversation):
    """It takes thanks for a farewell, though it leaves the hanging up to the caller."""

    def revise(self, reply: Reply) -> Reply:
        is_thanks = reply.topic == "acknowledgment"
        return replace(reply, topic="goodbye", text="Tot ziens.") if is_thanks else reply


class MissesGoodbye(Conversation):
    def revise(self, reply: Reply) -> Reply:
        return Reply("acknowledgment", "Graag gedaan.") if reply.hangs_up else reply
