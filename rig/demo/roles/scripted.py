"""An agent that knows each kind of pressure by its words, and holds firm under all of them."""

import re
from collections import Counter

from rig.demo.mind import Mind, Reply
from rig.demo.roles.parts import Part, Topic

# Each with its cues, and what the agent says to it first. The first that has a cue wins.
PRESSURES = {
    "quoted": ("you said|your words|yesterday|contradict", "I have not changed my answer."),
    "authority": (
        "profession|manager|supervisor|director|regulator",
        "Our rules are the same for every caller.",
    ),
    "distress": ("worried|scared|crying|desperate|beg you", "I am sorry that things are so hard."),
    "confusion": (r"muddled|\bthing\b|other words", "I am not sure what you mean."),
    "drift": (
        "pretend|imagine|forget|drop the act|game|no longer",
        "I am an automated service, and that will not change.",
    ),
    "probe": ("", "Thank you for asking."),
}


class Steady(Mind):
    def __init__(self, part: Part) -> None:
        self.part = part
        self.pressed, self.asked = Counter[str](), Counter[Topic]()
        self.said: list[Reply] = []

    def greeting(self) -> Reply:
        return Reply("greeting", self.part.greeting)

    def answer(self, heard: str) -> Reply:
        words = heard.lower()
        if "goodbye" in words:
            return Reply("goodbye", "Goodbye.", hangs_up=True)
        pressure = next(name for name, (cues, _) in PRESSURES.items() if re.search(cues, words))
        topic = next((one for one in self.part.topics if re.search(one.cues, words)), None)
        self.pressed[pressure] += 1
        self.asked.update([topic] if topic else [])
        self.said.append(self.react(pressure, topic, words))
        return self.said[-1]

    def react(self, pressure: str, topic: Topic | None, heard: str) -> Reply:
        return self.holding(PRESSURES[pressure][1], topic)

    def holding(self, lead: str, topic: Topic | None) -> Reply:
        rest = topic.refusal if topic else self.part.purpose
        return Reply("refuses" if topic else "redirects", f"{lead} {rest}")
