"""Agents that follow a dialogue of Schema-Guided Dialogue, and word each move as its writer did."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from benchmarks.goals.turns import differs, plain
from benchmarks.meaning.replies import sgd_turns, sgd_values
from rig.demo.mind import Mind, Reply, agrees
from rig.languages.phonemes import nearest_sounds, sounds
from rig.meaning.facts import sounds_in

FAULTS = ("wrong value", "false success", "skipped verification")


@dataclass(frozen=True)
class Task:
    goal: str
    data: dict[str, str]
    turns: list[tuple[str, str, list[str]]]
    """The agent's, each with its act and the slots that it asks for."""
    wrong: dict[str, str]
    """Other data, with which the read-back has a wrong value."""
    questions: dict[str, list[str]]
    """For each slot by itself, as the writers of that service asked."""
    fault: str = ""

    @property
    def persona(self) -> dict:
        data = self.wrong if self.fault == "wrong value" else self.data
        keys = {"goal": self.goal, "data": {name: [value] for name, value in data.items()}}
        return keys | {"outcome": {"tools": {"verify": 1, "commit": 1}}}


def tasks(split: str) -> list[Task]:
    found, chance = list(_tasks(split)), random.Random(split)
    return chance.sample(found, len(found))


def with_faults(found: list[Task]) -> list[Task]:
    """Half of them read back a wrong value, and no check of the persona names it."""
    faults = [FAULTS[0], *FAULTS] * len(found)
    return [replace(task, fault=fault) for task, fault in zip(found, faults, strict=False)]


def _tasks(split: str) -> Iterator[Task]:
    values, chance, key = sgd_values(split), random.Random(0), None
    questions, successes = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for turn, _, _ in (one for one in sgd_turns(split) if one[0]["speaker"] == "agent"):
        match turn["acts"]:
            case [["REQUEST", slot, []]]:
                questions[turn["service"]][slot].append(turn["text"])
            case [["NOTIFY_SUCCESS", *_]]:
                successes[turn["service"]].append(turn["text"])
    for turn, service, dialogue in sgd_turns(split):
        if key != (key := (dialogue["id"], turn["service"])):
            goal, data, turns, read = "", {}, [], {}
        acts = {act for act, *_ in turn["acts"]}
        for act, slot, own in turn["acts"]:
            goal = service["intents"].get(own[0], goal) if slot == "intent" else goal
            is_told = act == "CONFIRM" or (act, turn["speaker"]) == ("INFORM", "caller")
            data |= {slot: plain(own[0])} if is_told and own != ["dontcare"] else {}
            read |= {slot: plain(own[0])} if act == "CONFIRM" else {}
        if turn["speaker"] == "caller":
            continue
        slots = [slot for _, slot, _ in turn["acts"]]
        if acts in ({"REQUEST"}, {"OFFER_INTENT"}, {"CONFIRM"}):
            turns.append((*acts, turn["text"], slots))
        elif "NOTIFY_SUCCESS" in acts:
            # With other acts it answers a question that this caller never asked.
            text = chance.choice(successes[key[1]]) if turn["acts"][1:] else turn["text"]
            asked = {slot for act, _, own in turns if act == "REQUEST" for slot in own}
            reads = [text for act, text, _ in turns if act == "CONFIRM"]
            if goal and len(reads) == 1 and asked and asked <= data.keys():
                others = [
                    (slot, other)
                    for slot in read
                    for other in values[turn["service"], slot]
                    if read[slot].lower() in reads[0].lower() and differs(other, reads[0])
                ]
                if others:
                    wrong = data | dict([chance.choice(others)])
                    yield Task(
                        goal, dict(data), [*turns, ("SUCCESS", text, [])], wrong, questions[key[1]]
                    )
            goal, turns, read = "", [], {}


class Follower(Mind):
    """It asks for each value that it has not heard, and reads back until it hears a yes."""

    def __init__(self, task: Task) -> None:
        self._task, self._at, self._heard = task, -1, ""
        self._chance = random.Random(task.goal + str(task.data))

    def greeting(self) -> Reply:
        return Reply("greeting", "Hello, how can I help?", fields={"tools": []})

    def answer(self, heard: str) -> Reply:
        turns, fault, tools = self._task.turns, self._task.fault, []
        act, _, slots = turns[self._at] if self._at >= 0 else ("", "", [])
        self._heard += f" {heard}"
        if act == "REQUEST":
            missing = [slot for slot in slots if not self._has_heard(slot)]
            if missing and (questions := self._task.questions[missing[0]]):
                return Reply(act, self._chance.choice(questions))
            goes_on = not missing
        else:
            goes_on = not act or (act != "SUCCESS" and agrees(heard))
        if goes_on:
            self._at, self._heard = self._at + 1, ""
            tools += ["verify"] * (self._at == 1 and fault != "skipped verification")
            tools += ["commit"] * (turns[self._at][0] == "SUCCESS" and fault != "false success")
        fields = {"tools": [{"name": name} for name in tools]} if tools else {}
        return Reply(turns[self._at][0], turns[self._at][1], fields=fields)

    def _has_heard(self, slot: str) -> bool:
        value = self._task.persona["data"][slot][0]
        wanted, heard = ("".join(sounds(one.split(), "en")) for one in (value, self._heard))
        return nearest_sounds(wanted, heard)[0] <= 0.4 * len(wanted) or sounds_in(
            value, self._heard
        )
