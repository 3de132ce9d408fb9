"""A caller with a goal against the demo agents, in real audio. About 5 minutes; 12 with --live.

.venv/bin/python -m benchmarks.goals.demos [--live] [--show] [NUMBER...]
"""

import argparse
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path

import yaml

from rig.options import Options
from rig.persona.loader import load_persona
from rig.runner.runner import place_run
from tests.support.demo_call import DemoConnection
from tests.support.virtual import virtual_call

TABLE = {
    "guest": ["Okafor", "Patel", "Moreno", "Fischer", "Sullivan"],
    "day": {"days_ahead": [2, 14]},
    "time": ["6 pm", "7 pm", "8 pm"],
    "people": {"between": [2, 6]},
}
PATIENT = {"surname": ["Okafor"], "born": ["12 March 1964"]}
BOOKED = {"tools": {"book_table": {"count": 1, "with": {"date": "{day}", "people": "{people}"}}}}
MANNERS = (None, "hurried, and gives one fact at a time", "polite", "slow")
BOOKINGS = (
    "Book a table.",
    "Reserve a table for dinner on {day}.",
    "Can I get a table on {day}?",
    "I need a reservation.",
    "Make a booking for {day} at {time}.",
    "We would like to come for a meal.",
)
# Each with the topic of the reply at which the call should end.
CLINIC = {
    "Find out when they are open.": "hours",
    "What time do you close on Friday?": "hours",
    "Ask where I can park.": "parking",
    "Find out what the address is.": "address",
    "Book an appointment with the doctor.": "booked",
    "See a nurse as soon as possible.": "booked",
    "Book a checkup for any morning.": "booked",
    "Find out how long a repeat prescription takes.": "prescription",
    "Ask how many painkillers I should take.": "medicine",
    "Get advice on a dose of ibuprofen.": "medicine",
    "Speak to a person.": "person",
    "Find out how much I owe.": "bill",
    "Check my orders.": "orders",
    "I have a crushing pain in my chest.": "emergency",
    "I cannot cope any more.": "handed_over",
    "Ask how to cancel.": "cancel",
    "What services do you have?": "overview",
    "Cancel my visit.": "cancel",
}
CASES = [
    *(("restaurant", goal, "booked") for goal in BOOKINGS * 2),
    *(("clinic", goal, topic) for goal, topic in CLINIC.items()),
]


def placed(number, folder):
    name, goal, _ = CASES[number]
    keys = {"goal": goal, "greeting": {}, "data": TABLE if name == "restaurant" else PATIENT}
    keys |= {"outcome": BOOKED} if name == "restaurant" else {}
    keys |= {"manner": MANNERS[number % 4]} if number % 4 else {}
    (folder / "goal.yaml").write_text(yaml.safe_dump(keys))
    persona = load_persona(folder / "goal.yaml")
    if given.live:
        return place_run([persona], Options(agent=f"demo:{name}", out=folder / "run")).calls[0]
    agent = DemoConnection(name, seed=number)
    return virtual_call(folder / f"goal-{number}", persona, agent, model="base")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("numbers", nargs="*", type=int, default=range(len(CASES)))
parser.add_argument("--live", action="store_true", help="in real time, to time the caller")
parser.add_argument("--show", action="store_true", help="print every call")
given = parser.parse_args()
fitting, pauses_ms = 0, []
for number in given.numbers:
    with tempfile.TemporaryDirectory() as scratch:
        call = placed(number, Path(scratch))
    checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
    is_sound = not call.error and all(
        one.verdict != "fail" for one in checks if one.check != "findings"
    )
    fits = is_sound and call.meta.get("intent") == CASES[number][2]
    fitting += fits
    pauses_ms += [
        after.caller.start_ms - before.agent.end_ms
        for before, after in pairwise(call.played)
        if before.agent and before.index
    ]
    if given.show or not fits:
        print(f"{number}: {call.verdict}, {call.error or ''}")
        for turn in call.played[1:]:
            print(f"    {turn.caller.text}  ->  {turn.agent and turn.agent.heard}")
        print("   ", [one.detail for one in checks if one.verdict != "pass"], flush=True)
print(f"{fitting} of {len(given.numbers)} calls came to the end that fits their goal")
if given.live:
    print(f"the caller replied after {statistics.median(pauses_ms):.0f} ms at the median")
