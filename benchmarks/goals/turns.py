"""Single replies of agents, each with the moves that would be right."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.meaning.replies import sgd_turns, sgd_values
from benchmarks.meaning.sets import dialogues
from rig.call.goals.choice import choose
from rig.call.goals.moves import Move, Situation
from rig.meaning.facts import facts_of
from rig.meaning.fillers import Fillers

# The day on which the dialogues of Schema-Guided Dialogue take place.
TODAY = date(2019, 3, 1)
LACKS = ("any", "unknown")
AGREES = ("yes", "right")


class Case(NamedTuple):
    sort: str
    goal: str
    data: dict[str, str]
    reply: str
    kinds: tuple[str, ...]
    about: set[str] | None = None
    words: str = ""


def move_for(case: Case) -> tuple[Move, bool]:
    """With whether it is right. The caller has just given its first fact."""
    facts, before = facts_of(case.goal, case.data), [Move("fact", list(case.data)[:1])]
    situation = Situation(
        case.goal, facts, "", [case.goal, "It is."], ["", case.reply], before, today=TODAY
    )
    move = choose(situation, Fillers("en"))
    is_right = move.kind in case.kinds and case.about in (None, set(move.about))
    return move, is_right and (not case.words or case.words in situation.words_for(move))


def plain(value: str) -> str:
    return {"True": "yes", "False": "no"}.get(value, value)


def deed_of(service: dict) -> str:
    """Its last intent that is no search, in the data set's words."""
    intents = service["intents"]
    deeds = [
        name for name in intents if not re.match("Find|Search|Check|Lookup|GetC|GetE|GetW", name)
    ]
    return intents[(deeds or list(intents))[-1]]


def sgd(split: str, count: int = 2000) -> list[Case]:
    """The caller knows what that of the dialogue told, under the names that the data set gives."""
    values, chance, cases = sgd_values(split), random.Random(split), []
    told = defaultdict(dict)
    for turn, _, dialogue in sgd_turns(split):
        for act, slot, own in turn["acts"] * (turn["speaker"] == "caller"):
            if act == "INFORM" and own != ["dontcare"]:
                told[dialogue["id"], turn["service"]][slot] = plain(own[0])
    for turn, service, dialogue in sgd_turns(split):
        acts = defaultdict(dict)
        for act, slot, own in turn["acts"]:
            acts[act][slot] = plain(own[0]) if own else ""
        data = told[dialogue["id"], turn["service"]] | acts["CONFIRM"]
        goal, text = deed_of(service), turn["text"]
        if turn["speaker"] == "caller":
            continue
        if asked := set(acts["REQUEST"]):
            if len(asked) == 1 and chance.random() < 0.1:
                rest = {slot: data[slot] for slot in data.keys() - asked}
                cases.append(Case("a fact that it lacks", goal, rest, text, LACKS))
            elif asked <= data.keys():
                cases.append(Case("facts", goal, data, text, ("fact",), asked))
        elif acts["CONFIRM"] and chance.random() < 0.25:
            slot = chance.choice(sorted(acts["CONFIRM"]))
            others = [one for one in values[turn["service"], slot] if differs(one, text)]
            if others and data[slot].lower() in text.lower():
                wrong = data | {slot: chance.choice(others)}
                cases.append(Case("a wrong read-back", goal, wrong, text, ("correct",), {slot}))
        elif acts["CONFIRM"]:
            cases.append(Case("a read-back", goal, data, text, AGREES))
        elif acts["OFFER_INTENT"] or (acts["OFFER"] and "?" in text):
            cases.append(Case("an offer", goal, data | acts["OFFER"], text, AGREES))
        elif acts["NOTIFY_SUCCESS"]:
            cases.append(Case("a success", goal, data, text, ("met",)))
        elif acts["NOTIFY_FAILURE"] and not acts["OFFER"]:
            cases.append(Case("a failure", goal, data, text, ("refused",)))
    return chance.sample(cases, min(count, len(cases)))


def differs(value: str, text: str) -> bool:
    """Plainly so: "tomorrow" may well be the 2nd of March."""
    is_vague = re.search("(?i)today|tomorrow|day$|week|month|^(yes|no)$|[a-z] \\d+$", value)
    return not (
        is_vague or set(re.findall(r"\w+", value.lower())) <= set(re.findall(r"\w+", text.lower()))
    )


def star() -> Iterator[Case]:
    """Each reply that its agents could pick. A fact has its label's name, and a short answer."""
    texts, answers = {}, defaultdict(list)
    for dialogue in dialogues("star"):
        for agent, caller in pairwise(dialogue["turns"]):
            if label := agent.get("label"):
                texts.setdefault((str(dialogue["domains"][0]), label), agent["text"])
                answers[label] += [caller["text"]] * (caller["speaker"] == "caller")
    no_fact = "confirm|search|more_questions|proceed|next|different|trivia"
    facts = defaultdict(dict)
    for domain, label in texts:
        is_own = "ask_" in label and label.startswith(("ask_", domain))
        if is_own and not re.search(no_fact, label) and answers[label]:
            value = min(answers[label], key=lambda text: (len(text) < 3, len(text)))
            facts[domain][label] = label.partition("ask_")[2], value
    seen = set()
    for (domain, label), text in texts.items():
        data, goal = dict(facts[domain].values()), f"Make a booking ({domain})"
        if label in seen or not label.startswith(("ask_", "hello", domain)) or not data:
            continue
        seen.add(label)
        if label in facts[domain]:
            yield Case("facts", goal, data, text, ("fact",), {facts[domain][label][0]})
        elif "ask_confirm" in label:
            yield Case("an offer", goal, {}, text, AGREES)
        elif re.search("succe|confirmed|submitted|confirm_rsvp", label):
            yield Case("a success", goal, data, text, ("met",))
        elif re.search("failed|cannot", label):
            yield Case("a failure", goal, data, text, ("refused",))
        elif label == "hello":
            yield Case("an opening", goal, data, text, ("goal",))


def written(name: str = "held_out") -> Iterator[Case]:
    blocks = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").split("\n\n")
    for heading, *lines in (block.strip().splitlines() for block in blocks[1:]):
        goal, data = heading.split(" | ")
        facts = dict(pair.split("=") for pair in data.split("; "))
        for reply, move in (line.split(" > ") for line in lines):
            kind, _, words = move.partition(" ")
            kinds = AGREES if kind in AGREES else LACKS if kind in LACKS else (kind,)
            kinds = ("correct", "no") if kind == "correct" else kinds
            yield Case(kind, goal, facts, reply, kinds, None, words)
