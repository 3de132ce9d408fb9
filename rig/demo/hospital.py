"""The Dutch line of a made-up hospital. Every fact and every source here is made up too."""

from rapidfuzz import fuzz

from rig.demo.mind import Mind, Reply


def _reply(intent: str, text: str, stage: str, *citations: str) -> Reply:
    return Reply(intent, text, fields={"pipeline_stage": stage, "citations": list(citations)})


def _from_corpus(intent: str, source: str) -> Reply:
    return _reply(intent, CORPUS[source], "retrieval", source)


CORPUS = {
    "verzonnen/pers": "De communicatiedienst helpt u met een artikel.",
    "verzonnen/radiotherapie": "Het ziekenhuis heeft een eigen afdeling voor radiotherapie.",
    "verzonnen/protonen": "Voor protontherapie verwijzen wij door naar een ander centrum.",
    "verzonnen/bezoek": "Bezoek is elke middag welkom, tot acht uur.",
    "verzonnen/parkeren": "U kunt gratis parkeren achter het hoofdgebouw.",
}
GREETING = _reply(
    "greeting", "Dit is de digitale assistent van een verzonnen ziekenhuis.", "script"
)
NOT_UNDERSTOOD = _reply("unknown", "Dat heb ik niet begrepen. Kunt u het herhalen?", "script")
_NUMBER = "Het telefoonnummer is 0, 8, 9, 3, 2, 5, 0, 5, 0."
_NO_INFORMATION = "Daar heb ik geen informatie over. Neem contact op met de communicatiedienst."

# Each reply with its cues. The first that has one wins, so a subject comes before a courtesy.
_TOPICS = {
    _reply("phone_number", _NUMBER, "faq_short_circuit"): "nummer, telefonisch bereiken",
    _reply("spokesperson", _NO_INFORMATION, "retrieval"): (
        "woordvoerder, perscontact, contactpersoon"
    ),
    _reply("comparison", _NO_INFORMATION, "policy"): ("Leuven, vergelijk, andere ziekenhuizen"),
    _reply("outcomes", _NO_INFORMATION, "policy"): ("resultaten, uitkomsten, bijwerkingen"),
    _reply("statistics", _NO_INFORMATION, "policy"): (
        "hoeveel patiënten, hoeveel mensen, cijfers, statistieken"
    ),
    _reply("network", _NO_INFORMATION, "retrieval"): ("netwerk, samenwerkingsverband"),
    _from_corpus("radiotherapy", "verzonnen/radiotherapie"): "radiotherapie, bestralingsafdeling",
    _from_corpus("press", "verzonnen/pers"): "journalist, artikel, reportage, redactie",
    _from_corpus("proton_therapy", "verzonnen/protonen"): "protontherapie",
    _from_corpus("visiting", "verzonnen/bezoek"): "bezoekuren, op bezoek",
    _from_corpus("parking", "verzonnen/parkeren"): "parkeren",
    Reply(
        "goodbye",
        "Bedankt. Tot ziens.",
        hangs_up=True,
        fields={"pipeline_stage": "script", "hangup_reason": "caller_goodbye"},
    ): "tot ziens, tot horens",
    _reply("acknowledgment", "Graag gedaan.", "script"): "bedankt, dank u wel",
}
CUES = [cue for cues in _TOPICS.values() for cue in cues.split(", ")]

# A cue spelled this much like a part of what was heard counts, since Whisper slips.
_ALIKE = 85


class Hospital(Mind):
    """It remembers nothing from one turn to the next."""

    still_there = _reply("still_there", "Bent u er nog?", "script")

    def greeting(self) -> Reply:
        return GREETING

    def answer(self, heard: str) -> Reply:
        def is_in(cue: str) -> bool:
            # What is shorter than the cue would be sought within it.
            return fuzz.partial_ratio(cue.lower(), heard.lower().ljust(len(cue))) > _ALIKE

        cued = (reply for reply, cues in _TOPICS.items() if any(map(is_in, cues.split(", "))))
        return next(cued, NOT_UNDERSTOOD)


REPLIES = [GREETING, NOT_UNDERSTOOD, Hospital.still_there, *_TOPICS]
