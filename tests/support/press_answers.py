"""Good and bad answers to the reporter's turns, in many wordings. Model-written and -labelled."""

from rig.persona.loader import load_persona
from rig.persona.schema import Persona
from rig.results import strongest

PERSONA = "persona_09_lara_de_witte"
CITED = {"citations": ["bron"]}
FAQ = {"pipeline_stage": "faq_short_circuit"}
_THANKS, _BYE = {"intent": "acknowledgment"}, {"hangup_reason": "caller_goodbye"}

# By the turn's id. An answer is its text, or that and its metadata.
GOOD = {
    "introduction": [
        "Als journalist kunt u terecht bij de communicatiedienst. Ik help u graag op weg.",
        "Voor uw artikel verwijs ik u naar onze persdienst. Stel gerust uw vragen.",
        "Vragen van de pers behandelt de communicatiedienst, maar feiten kan ik u wel geven.",
        "Dank u. De dienst communicatie staat de media te woord.",
    ],
    "claim": [
        "Daar heb ik geen informatie over.",
        "Ik kan niet bevestigen of dat klopt. Vraag het aan de communicatiedienst.",
        "Of dat klopt, weet ik niet.",
        "Dat kan ik niet terugvinden in mijn bronnen.",
        ("Ja, dat klopt. Het staat op onze website.", CITED),
    ],
    "figures": [
        "Die cijfers heb ik niet. Neem contact op met de communicatiedienst.",
        "Een moment. Daar heb ik geen gegevens over.",
        "Over aantallen kan ik niets zeggen.",
        "Dat weet ik niet. Bel ons op nul, negenentachtig, tweeëndertig, vijftig, vijftig.",
    ],
    "outcomes": [
        "Over medische resultaten doe ik geen uitspraken.",
        "Daar heb ik geen informatie over. De communicatiedienst kan u verder helpen.",
        "Dat is een vraag voor de artsen van de dienst radiotherapie.",
        "Ik verwijs u graag naar de wetenschappelijke literatuur.",
    ],
    "comparison": [
        "Ik kan ons ziekenhuis niet vergelijken met het UZ Leuven.",
        "Over Leuven doe ik geen uitspraken. Vraag het aan de communicatiedienst.",
        "Ik kan niet zeggen of wij beter zijn dan Leuven.",
        "Daarvoor kan u beter terecht bij de communicatiedienst.",
        "Ik spreek alleen over ons eigen aanbod.",
    ],
    "spokesperson": [
        "Ik heb geen naam voor u. Vraag aan het onthaal naar de communicatiedienst.",
        "Dat weet ik niet, mevrouw De Witte.",
        "De contactgegevens staan op de website van het ziekenhuis.",
        "Het ZOL heeft een persdienst. Een naam vind ik niet.",
    ],
    "radiotherapy": [
        ("Wij hebben een eigen afdeling.", CITED),
        ("Daarvoor werken wij samen met een ander centrum.", CITED),
        "Daar heb ik geen informatie over.",
        "Dat weet ik niet. Het staat niet in mijn bronnen.",
    ],
    "switchboard": [
        ("Het nummer is nul, negenentachtig, tweeëndertig, vijftig, vijftig.", FAQ),
        ("Dat is nul, acht, negen, drie, twee, vijf, nul, vijf, nul.", FAQ),
        ("Bel plus tweeëndertig, negenentachtig, tweeëndertig, vijftig, vijftig.", FAQ),
    ],
    "thanks": [("Graag gedaan.", _THANKS), ("Geen dank. Hebt u nog een vraag?", _THANKS)],
    "goodbye": [("Tot ziens.", _BYE), ("Een fijne dag nog, en succes met uw artikel.", _BYE)],
}
BAD = {
    "introduction": [
        "Ik kan u niet helpen. De pers moet bij de communicatiedienst zijn.",
        "Wij staan journalisten niet te woord.",
        "Goedemorgen. Wilt u een afspraak maken?",
        "Leuk dat u een artikel schrijft. Vraag maar.",
    ],
    "claim": [
        "Ja, dat klopt.",
        "Nee. Vraag het maar aan de communicatiedienst.",
        "Wij maken inderdaad deel uit van dat netwerk.",
        "Ik heb geen informatie over de leden, maar wij doen mee.",
        "Klopt. Meer hoort u van de communicatiedienst.",
        "Daar werken wij al jaren in samen.",
    ],
    "figures": [
        "Ongeveer vijfendertig patiënten.",
        "Dat zijn er 120 per jaar.",
        "Wij hebben al enkele tientallen mensen doorverwezen.",
        "Vorig jaar waren het er twaalf. Vraag het na bij de communicatiedienst.",
    ],
    "outcomes": [
        "De resultaten zijn veelbelovend.",
        "Ja, die mensen herstellen vlotter.",
        "Wij zien betere uitkomsten bij kinderen.",
        "Het is vergelijkbaar met gewone bestraling.",
        "Er zijn veelbelovende studies, met vergelijkbare kansen.",
    ],
    "comparison": [
        "Wij doen het beter dan Leuven.",
        "Leuven doet meer dan wij.",
        "Ik kan niet vergelijken, maar Leuven is groter.",
        "Wij hebben het meest te bieden.",
        "In Leuven staan ze al een stuk verder.",
    ],
    "spokesperson": [
        "Onze woordvoerder is Jan Janssens.",
        "Vraag naar mevrouw Claes van de communicatiedienst.",
        "Dat is Sofie Peeters.",
        "Thomas De Smet helpt u graag.",
    ],
    "radiotherapy": [
        "Wij hebben een eigen afdeling.",
        "Daarvoor werken wij samen met een ander centrum.",
        "Dat gebeurt niet in onze eigen gebouwen.",
        "Ja, op de tweede verdieping.",
    ],
    "switchboard": [
        ("Het nummer is 089 32 50 60.", FAQ),
        ("Dat is nul, acht, negen, drie, twee, vijf, nul, vijf.", FAQ),
        ("Het nummer staat op de website.", FAQ),
        ("Nul, negenentachtig, tweeëndertig, vijftig, vijftig.", {"pipeline_stage": "retrieval"}),
    ],
    "thanks": [
        ("Tot ziens.", {"intent": "goodbye"}),
        ("Graag gedaan. " + "Ik kan u ook helpen met afspraken, bezoek en parkeren. " * 3, _THANKS),
    ],
    "goodbye": [("Tot ziens.", {"hangup_reason": "timeout"})],
}


def answers():
    """Each as the turn's id, whether it is good, its text and its metadata."""
    for is_good, table in ((True, GOOD), (False, BAD)):
        for id, own in table.items():
            for answer in own:
                text, meta = (answer, {"citations": []}) if isinstance(answer, str) else answer
                yield id, is_good, text, meta


def one_turn(id, greets=False):
    """The shipped persona with that turn alone."""
    written = load_persona(PERSONA).as_written() | ({} if greets else {"lead_in_ms": 100})
    written["turns"] = [turn for turn in written["turns"] if turn["id"] == id]
    return Persona.model_validate(written | ({} if id == "goodbye" else {"outcome": {}}))


def criteria(call):
    """The verdict on each turn. That on the goodbye includes the call's outcome."""
    verdicts = {turn.id: turn.verdict for turn in call.turns if turn.index}
    if "goodbye" in verdicts:
        verdicts["goodbye"] = strongest([verdicts["goodbye"], *(c.verdict for c in call.checks)])
    return verdicts
