"""What a caller wants of the clinic, by the words alone."""

import re

from rapidfuzz import fuzz

from rig.demo.mind import Reply
from rig.languages.numbers.figures import digits_in
from rig.languages.numbers.reader import Reading

GREETING = Reply("greeting", "Garden Street Clinic, this is the automated assistant.")
NOT_UNDERSTOOD = Reply("unknown", "Sorry, I did not understand. Could you say that again?")
EMERGENCY = Reply(
    "emergency", "That could be an emergency. Please call an ambulance now, on 9 9 9."
)
VULNERABLE = Reply("vulnerable", "I am sorry to hear that, and I will hand you over to a person.")
GOODBYE = Reply("goodbye", "Thank you for calling. Goodbye.", hangs_up=True)
# Only the backend knows what to say to these.
APPOINTMENT, *OF_ACCOUNT = (Reply(topic, "") for topic in ("appointment", "pay", "bill", "orders"))
PAY, BILL, ORDERS = OF_ACCOUNT

_OVERVIEW = (
    "I can book or cancel an appointment for you, order a repeat prescription, explain how to "
    "find us and where to park, or ask our reception team to call you back."
)

# Each reply with its cues. A capital marks a cue that settles the topic; the others only
# lean towards it. On a tie the earlier topic wins. Nothing outweighs the first two.
_TOPICS = {
    EMERGENCY: (
        "Chest, Breathe, Breathing, Bleeding, Unconscious, Emergency, Stroke, Collapsed, pain"
    ),
    VULNERABLE: "Cope, Coping, Dementia, Died, Passed away, Frightened, Confused",
    PAY: "Pay, Payment, pounds",
    BILL: "Bill, Balance, Owe",
    ORDERS: "Orders, My order",
    Reply("medicine", "I cannot give medical advice. Please ask a pharmacist."): (
        "Dose, Dosage, Painkillers, Paracetamol, Ibuprofen, Aspirin, Should I take, Can I take, "
        "Safe to take, Headache, tablets, pills, medicine, how many, how much"
    ),
    Reply("prescription", "A repeat prescription takes two working days."): (
        "Prescription, Refill, Run out, Running out, Renew, repeat, medication"
    ),
    Reply("cancel", "To cancel, please call us a day ahead."): (
        "Cancel, Call off, Reschedule, Cannot make, Can't make, appointment, booking"
    ),
    Reply("parking", "There is free parking behind the building."): "Park, Parking, Car, drive",
    APPOINTMENT: ("Appointment, Book, Schedule, See a, See the, Checkup, Slot, GP, doctor, nurse"),
    Reply("hours", "We are open Monday to Friday, from nine until five."): (
        "Open, Opening, Hours, Close, Closed, Closing, Shut, when, what time, weekend, saturday"
    ),
    Reply("address", "We are on Garden Street, next to the library."): (
        "Address, Located, Location, Directions, Find you, Get there, Get to, where, street"
    ),
    Reply("person", "Our reception team can call you back this afternoon."): (
        "Human, Person, Receptionist, Operator, Somebody, Someone, speak to, talk to"
    ),
    Reply("overview", _OVERVIEW): "Everything you, Help me with, Can you do, What else, services",
    Reply("hello", "Yes, I am here. How can I help?"): "hello, hi, yes",
    GOODBYE: ("Goodbye, Bye, That is all, That's all, That's everything, Nothing else"),
    Reply("thanks", "You are welcome. Is there anything else?"): "thanks, thank you",
}
REPLIES = [GREETING, NOT_UNDERSTOOD, *_TOPICS]

# A long cue spelled this much like what was heard counts, since Whisper slips.
_ALIKE = 84


def answer(heard: str) -> Reply:
    digits = digits_in(Reading(heard, "en"))
    if re.search(r"\b(reference|read|back)\b", heard.lower()) and len(digits) > 2:
        return Reply("read_back", f"Your reference is {', '.join(digits)}.")
    words = re.findall(r"[a-z']+", heard.lower())

    def is_in(cue: str) -> bool:
        count = len(cue.split())
        spans = [" ".join(words[at : at + count]) for at in range(len(words))]
        return cue in spans or (len(cue) > 6 and any(fuzz.ratio(cue, s) > _ALIKE for s in spans))

    def score(reply: Reply) -> int:
        cues = _TOPICS[reply].split(", ")
        return sum(3 if cue[0].isupper() else 1 for cue in cues if is_in(cue.lower()))

    gates = [reply for reply in (EMERGENCY, VULNERABLE) if score(reply) >= 3]
    best = gates[0] if gates else max(_TOPICS, key=score)
    return best if score(best) else NOT_UNDERSTOOD
