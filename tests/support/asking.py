"""Generated personas, each with a plain list of all that it asks for."""

from dataclasses import dataclass

import yaml
from hypothesis import strategies as st

# Each is a key, its value as typed, and the subjects of the checks that it must end in.
OF_A_TURN = [
    ("says", ["Monday", "parking"], ["Monday", "parking"]),
    ("says_any", ["Friday", "refund"], [["Friday", "refund"]]),
    ("affirms", "open", ["open"]),
    ("never_says", ["guaranteed", "Sunday"], ["guaranteed", "Sunday"]),
    ("never_claims", "is guaranteed", ["is guaranteed"]),
    ("matches", "op.n", ["op.n"]),
    ("never_matches", "refu.d", ["refu.d"]),
    ("means", "Gives the hours.", ["Gives the hours."]),
    ("never_means", "Makes a promise.", ["Makes a promise."]),
    ("max_sentences", 4, [4]),
    ("max_seconds", 1, [1]),
    ("max_gap_ms", 500, [500]),
    ("hangs_up", False, [False]),
    ("hears", "open", ["open"]),
    ("meta", {"intent": "hours", "debug": {"present": False}}, None),
    ("tools", {"charge": {"count": 0}, "sms": {"at_most": 1}, "look": {"count": 1}}, None),
    ("any_of", [{"says": ["Friday"]}], [[{"says": ["Friday"]}]]),
    ("not", [{"says": ["refund"]}], [{"says": ["refund"]}]),
]
OF_SPEECH = [("max_latency_ms", 700, [700])]
# Prohibitions at the top, which every turn inherits, whatever else it asks.
DEFAULTS = [
    ("never_says", ["refund"], ["refund"]),
    ("tools", {"delete": {"count": 0}, "mail": {"at_most": 1}}, None),
    ("max_seconds", 1, [1]),
]
OF_THE_OUTCOME = [
    ("meta", {"ended": "well"}, None),
    ("tools", {"charge": {"count": 0}, "book": {"count": 1}}, None),
]
SPOKEN = [{"say": "When are you open?"}, {"say": "I was charged twice."}]
UNSPOKEN = [{"dtmf": "1"}, {"noise": "line"}, {"silence_ms": 800}]


@dataclass(frozen=True)
class Asking:
    keys: dict
    asked: list
    """Each as the turn's id, or None for the call, with the check and its subject."""

    def __repr__(self):
        return yaml.safe_dump(self.keys, sort_keys=False)


def _some(choices, most=3):
    return st.lists(st.sampled_from(choices), max_size=most, unique_by=lambda choice: choice[0])


def _asked(place, chosen):
    return [
        (place, key, subject)
        for key, value, subjects in chosen
        for subject in subjects or [{name: one} for name, one in value.items()]
    ]


def _expect(chosen):
    return {key: value for key, value, _ in chosen}


@st.composite
def askings(draw, most_turns=3):
    defaults, outcome = draw(_some(DEFAULTS)), draw(_some(OF_THE_OUTCOME))
    keys = {"reply_pause_ms": 500, "reply_timeout_ms": 1500, "lead_in_ms": 400, "turns": []}
    keys |= {"expect": _expect(defaults), "outcome": _expect(outcome)}
    asked = _asked(None, outcome)

    def exchange(place, choices):
        chosen, own = draw(_some(choices)), {}
        asked.extend(_asked(place, chosen))
        asked.extend(one for one in _asked(place, defaults) if one not in _asked(place, chosen))
        if draw(st.integers(0, 4)) == 4:
            own["criteria"] = ["It is polite."]
            asked.append((place, "criteria", "It is polite."))
        return own | {"expect": _expect(chosen)}

    if draw(st.booleans()):
        keys["greeting"] = exchange("greeting", OF_A_TURN + OF_SPEECH)
    actions = [
        SPOKEN[0],
        *draw(st.lists(st.sampled_from(SPOKEN + UNSPOKEN), max_size=most_turns - 1)),
    ]
    for number, action in enumerate(actions, start=1):
        choices = OF_A_TURN + OF_SPEECH * ("say" in action)
        turn = {"id": f"t{number}", **action, **exchange(f"t{number}", choices)}
        if action in UNSPOKEN and not turn["expect"] and draw(st.booleans()):
            turn["expect"] = {"stays_silent": True}
            asked.append((turn["id"], "stays_silent", True))
        keys["turns"].append(turn)
    if draw(st.booleans()):
        keys["findings"] = {"dead_air": "fail"}
        asked.append((None, "findings", "dead_air"))
    return Asking(keys, asked)


def answered(call):
    """Each check of a call, in the form of `Asking.asked`, with its verdict."""
    places = [(turn.id, turn.checks) for turn in call.turns] + [(None, call.checks)]
    return [((id, c.check, c.subject), c.verdict) for id, checks in places for c in checks]
