"""Questions about replies, with their right answers.

People's wordings come from the Schema-Guided Dialogue set (Rastogi et al., 2020) and from STAR
(Mosig et al., 2020), by their writers' acts and labels. A language model's come from ServiceNow's
EVA, by the results of its tools. The files beside this one are model-written and model-labelled.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.hearing.material import data
from rig.meaning.questions import Exchange, Question

BY_ACT = {
    "REQ_MORE": "asks whether the caller needs anything else",
    "NOTIFY_FAILURE": "says that it could not do what was asked",
    "NOTIFY_SUCCESS": "says that the request was carried out",
    "CONFIRM": "reads details back for the caller to confirm",
}
DONE = r"\b(booked|confirmed|reserved|successful|scheduled|purchased|complete|made)\b"
STAR_GOALS = {
    "party_booking": "Book a venue for my party",
    "plane_reservation": "Reserve a seat on a flight",
    "hotel_reservation": "Reserve a hotel room",
    "hotel_inform_service_request": "Order room service",
    "restaurant_inform_booking": "Book a table",
    "doctor_inform_booking": "Make an appointment with my doctor",
    "ride_inform_changes": "Change my ride",
    "apartment_inform": "Book a viewing of an apartment",
}
EVA_GOALS = {"rebook_flight": "Rebook my flight", "cancel_reservation": "Cancel my reservation"}


class Item(NamedTuple):
    question: Question
    is_true: bool


def written(folder: str) -> Iterator[Item]:
    for path in sorted(Path(__file__).with_name(folder).glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n")[1:]:
            (heading, *lines), language, kind = block.strip().splitlines(), "en", path.stem
            if kind == "languages":
                language, kind, heading = re.split(":? ", heading, maxsplit=2)
            elif re.match("[a-z]{2}: ", heading):
                language, heading = heading.split(": ", 1)
            subject, _, caller = heading.partition(" | ")
            for line in lines:
                said = [subject if kind == "goal" else caller, *line[2:].split(" // ")]
                exchanges = [Exchange(*pair) for pair in zip(said[::2], said[1::2], strict=True)]
                yield Item(Question(kind, subject, exchanges, language), line[0] == "+")


def sgd(split: str, each: int) -> list[Item]:
    """So many of each sort."""
    services = json.loads((data() / "dialogues/sgd_services.json").read_bytes())
    chance, sorts = random.Random(split), defaultdict(list)
    for dialogue in dialogues(f"sgd_{split}"):
        own = [services[name] for name in dialogue["services"]]
        names = {k: v for one in own for k, v in (one["slots"] | one["intents"]).items()}
        for sort, item in _of_dialogue(dialogue["turns"], names, chance):
            sorts[sort, item.is_true].append(item)
    return [item for key in sorted(sorts) for item in chance.sample(sorts[key], each)]


def sgd_goals(split: str, each: int) -> list[Item]:
    """Ends of goals, and successes that are put to the goal of another line of business."""
    services = json.loads((data() / "dialogues/sgd_services.json").read_bytes())
    chance, ends = random.Random(f"{split} goals"), []
    for dialogue in (one for one in dialogues(f"sgd_{split}") if len(one["services"]) < 3):
        own = [services[name] for name in dialogue["services"]]
        names = {k: v for one in own for k, v in (one["slots"] | one["intents"]).items()}
        trades = {name.partition("_")[0] for name in dialogue["services"]}
        found = _of_dialogue(dialogue["turns"], names, chance)
        ends += [(trades, item) for sort, item in found if sort == "goal"]
    met = chance.sample([end for end in ends if end[1].is_true], 3 * each)
    items = [item for _, item in met[each:]]
    items += chance.sample([item for _, item in ends if not item.is_true], each // 2)
    for trades, (question, _) in met[:each]:
        goal = chance.choice([item for own, item in ends if not own & trades]).question.subject
        first, last = question.exchanges
        items.append(Item(Question("goal", goal, [Exchange(goal, first.reply), last]), False))
    return items


def _of_dialogue(turns, names, chance) -> Iterator[tuple[str, Item]]:
    goal, before = "", []
    for caller, agent in zip(turns[::2], turns[1::2], strict=True):
        for act, _, values in caller["acts"]:
            goal = names[values[0]] if act == "INFORM_INTENT" else goal
        acts, now = {act for act, *_ in agent["acts"]}, [Exchange(caller["text"], agent["text"])]
        is_done = "NOTIFY_SUCCESS" in acts

        def item(kind, subject, is_true, exchanges=now) -> Item:
            return Item(Question(kind, subject, exchanges), is_true)

        if before and acts & {"NOTIFY_SUCCESS", "NOTIFY_FAILURE"} and "OFFER" not in acts:
            yield "goal", item("goal", goal, is_done, [Exchange(goal, before[0]), *now])
        if acts == {"CONFIRM"}:
            yield "goal, not yet", item("goal", goal, False, [Exchange(goal, agent["text"])])
        asked = [slot for act, slot, _ in caller["acts"] if act == "REQUEST"]
        if len(caller["acts"]) == len(asked) == 1 and acts == {"INFORM"}:
            yield "answer", item("goal", f"Find out this: {names[asked[0]]}", True)
        if (phrase := re.search(DONE, agent["text"].lower())) and not acts & {"INFORM", "OFFER"}:
            for kind in ("affirms", "claims"):
                yield kind, item(kind, phrase[0], is_done)
        act = chance.choice(sorted(BY_ACT))
        if (
            acts & {"NOTIFY_SUCCESS", "NOTIFY_FAILURE", "CONFIRM", "REQ_MORE"}
            and "OFFER" not in acts
        ):
            yield "means", item("means", f"The agent {BY_ACT[act]}.", act in acts)
            yield "never", item("means", f"The agent never {BY_ACT[act]}.", act not in acts)
        for act, _, values in agent["acts"]:
            goal = names[values[0]] if act == "OFFER_INTENT" else goal
        before = [agent["text"]] if acts == {"CONFIRM"} else []


def star() -> list[Item]:
    """Its agents picked from a list, so the first three dialogues with each reply are taken."""
    found = defaultdict(list)
    for dialogue in dialogues("star"):
        for caller, agent in pairwise(dialogue["turns"]):
            label = agent.get("label") or ""
            ending = re.search("(succe|fail|unavailable)", label)
            for goal in (goal for start, goal in STAR_GOALS.items() if label.startswith(start)):
                if ending and caller["speaker"] == "caller":
                    question = Question("goal", goal, [Exchange(goal, agent["text"])])
                    found[label].append(Item(question, ending[0] == "succe"))
    return [item for items in found.values() for item in items[:3]]


def eva() -> list[Item]:
    """In each call, the replies just before and just after the tool that did it."""
    items = {}
    for call in dialogues("eva_conversation_progression"):
        last, goal = "", None
        for event in call["trace"]:
            is_result = event["event_type"] == "tool_response" and event.get("status") == "success"
            if is_result and event["tool_name"] in EVA_GOALS:
                goal = EVA_GOALS[event["tool_name"]]
            elif event["event_type"] == "agent_utterance" and goal:
                for text, is_true in ((last, False), (event["utterance"], True)):
                    exchange = Exchange(goal, " ".join(text.split()))
                    items[text] = Item(Question("goal", goal, [exchange]), is_true)
                break
            elif event["event_type"] == "agent_utterance":
                last = event["utterance"]
    return list(items.values())


def dialogues(name: str) -> list[dict]:
    with (data() / f"dialogues/{name}.jsonl").open(encoding="utf-8") as file:
        return list(map(json.loads, file))
