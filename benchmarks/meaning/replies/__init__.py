"""Agents' replies with what each reports and wants, to tune the small encoder on."""

import calendar
import json
import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.hearing.material import data
from benchmarks.meaning.acts import holding_rows
from benchmarks.meaning.sets import dialogues
from rig.languages.cldr import english_ordinal

FOLDER = Path(__file__).parent
NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
# By the acts of a turn of Schema-Guided Dialogue, the first that it has.
WANTS = {
    "REQUEST": ("wish", "ask"),
    "CONFIRM": ("confirm",),
    "OFFER_INTENT": ("offer",),
    "OFFER": ("offer",),
    "REQ_MORE": ("more",),
    "GOODBYE": ("nothing", "more"),
    "NOTIFY_SUCCESS": ("nothing", "more"),
    "INFORM": ("nothing", "more"),
}
# The share of the facts that a caller does not have, so that the next best is no answer.
LACKED = 0.18
NAMES = ("full_name", "first_name", "last_name")
USUAL = (*NAMES, "born", "phone", "day", "time", "reason", "account_number")
REPORTS = {"NOTIFY_SUCCESS": "done", "NOTIFY_FAILURE": "refused", "INFORM": "answer"}


@dataclass
class Example:
    text: str
    """With each value that is set aside in brackets."""
    reports: tuple[str, ...] = ()
    """It is any one of these. With none, nothing is known."""
    wants: tuple[str, ...] = ()
    part: tuple[str, ...] = ()
    facts: list[tuple[str, str, bool | None, bool | None]] = field(default_factory=list)
    """A name, a value, and whether the text asks for it and reads it back."""
    has_brackets: bool = True
    source: tuple[str, ...] = ()
    ending: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    fact: str = ""
    """It is read beside the text, for `asks` and `says`."""
    asks: tuple[str, ...] = ()
    says: tuple[str, ...] = ()


@dataclass(eq=False)
class Fact:
    want: str
    id: str
    also: list[str]
    names: list[str]
    values: list[str]
    nouns: list[str]
    questions: list[str]
    read_backs: list[str]


def written_facts() -> list[Fact]:
    found = []
    for block in (FOLDER / "facts.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        heading, names, *lines = block.strip().splitlines()
        want, id, *also = heading.replace("+", "").split()
        found.append(Fact(want, id, also, names.split(", "), *map(parts_of, lines)))
    return found


def written_trades() -> list[list[Fact]]:
    def fact(line: str) -> Fact:
        names, values, questions, read_backs = (
            part.split("; ") for part in line.removeprefix("~").split(" | ")
        )
        nouns = [name.replace("_", " ") for name in names]
        want = "wish" if line.startswith("~") else "ask"
        return Fact(want, "", [], names, values, nouns, questions, read_backs)

    blocks = (FOLDER / "trades.txt").read_text(encoding="utf-8").split("\n\n")[1:]
    return [list(map(fact, block.strip().splitlines())) for block in blocks]


def parts_of(texts: str) -> list[str]:
    return re.split(r" \| |\n", texts.strip())


class Writer:
    """Puts the model-written pieces together."""

    def __init__(self, chance: random.Random, facts: list[Fact], words: list[str]) -> None:
        tables = tomllib.loads((FOLDER / "frames.toml").read_text(encoding="utf-8"))
        self.frames = {
            name: {key: parts_of(texts) for key, texts in table.items()}
            for name, table in tables.items()
        }
        rows = holding_rows("fitting")
        self.holding = [r["text"] for r in rows if (r["language"], r["kind"]) == ("en", "holding")]
        self.chance, self.facts, self.words = chance, facts, words
        self.pick, self.pieces = chance.choice, self.frames["pieces"]

    def goal(self) -> Example:
        part = self.pick(["deed", "deed", "question", "detail"])
        text = self.filled(self.pick(self.frames["goals"][part]))
        if part != "detail" and self.chance.random() < 0.3:
            text += f". {self.filled(self.pick(self.frames['goals']['detail']))}"
        start = text[0].lower() + text[1:]
        ways = [text, f"{text}.", start, f"{start} and ", f"I would like to {start}."]
        return Example(self.pick(ways[: 4 if part == "detail" else 5]), part=(part,))

    def reply(self) -> Example:
        wants = ["ask"] * 9 + ["confirm"] * 4 + ["nothing", "more", "offer"] * 2
        want = self.pick([*wants, *self.frames["wants"], "spell", "choice"])
        asked, given, tail = [], [], self.pick(self.frames["wants"].get(want, [""]))
        if want == "ask" or (want == "spell" and self.chance.random() < 0.6):
            asked, want, tail = self._question(want)
        elif want == "confirm" and self.chance.random() < 0.9:
            given = list(dict.fromkeys(self._fact() for _ in range(self.pick([1, 1, 2, 3, 4]))))
            parts = [self.pick(f.read_backs).replace("{v}", self.pick(f.values)) for f in given]
            joint = self.pick([" ", ", "])
            tail = self.pick(self.pieces["reading"]).replace("{r}", joint.join(parts))
            for fact, question in zip(given.copy(), parts, strict=True):
                given, tail = ([fact], question) if question.endswith("?") else (given, tail)
        elif want == "wait" and self.chance.random() < 0.5:
            tail = self.pick(self.holding)
        is_end = want in ("nothing", "more")
        reports = self.chance.random() < (0.9 if is_end else 0.35 if want == "offer" else 0.15)
        report = self.pick(list(self.frames["reports"])) if reports else "nothing"
        texts = self._some("lead", 0, 0, 1, 1, 1, 2, 3)
        texts += [self.pick(self.holding)] * (self.chance.random() < 0.06)
        if reports:
            texts += [self.pick(self.frames["reports"][report])]
            texts += self._some("detail", 0, 0, 1, 1, 2, 3, 5) if report == "done" else []
        texts += [tail] * (want != "nothing" or not texts or self.chance.random() < 0.4)
        texts += self._some("after", 0, 0, 0, 0, 0, 1) if asked or given else []
        if want not in ("nothing", "presence") and self.chance.random() < 0.03:
            texts += [self.pick(self.frames["wants"]["presence"])]
        text = " ".join(one[0].upper() + one[1:] for one in map(self.filled, texts))
        facts = self._labelled(text, asked, given, knows_given=want in ("confirm", "ask", "wish"))
        return Example(text, (report,), (want,), facts=facts)

    def filled(self, text: str) -> str:
        pick, between = self.pick, self.chance.randint
        day, hour, month = between(1, 28), between(1, 12), calendar.month_name[between(1, 12)]
        draws = {
            "DAY": lambda: pick(list(calendar.day_name)),
            "DATE": lambda: pick(
                [f"{month} {english_ordinal(day)}", f"the {english_ordinal(day)} of {month}"]
            ),
            "TIME": lambda: pick(
                [
                    f"{between(1, 12)}{pick(['', '', ':30', '.15'])} {pick(['am', 'PM', 'p.m.'])}",
                    f"{pick(NUMBERS)}{pick(['', ' thirty', ' fifteen PM', ' in the evening'])}",
                    f"{hour}:{pick(['00', '30', '45'])}",
                    f"{hour} o'clock",
                ]
            ),
            "COUNT": lambda: pick([str(between(1, 9)), pick(NUMBERS)]),
            "#": lambda: str(between(0, 9)),
        }
        text = re.sub(r"\{([tdp])\}", lambda own: pick(self.frames["fill"][own[1]]), text)
        return re.sub("|".join(draws), lambda own: draws[own[0]](), text)

    def _some(self, piece: str, *counts: int) -> list[str]:
        return self.chance.sample(self.pieces[piece], self.pick(counts))

    def _fact(self) -> Fact:
        """A common one, any one, or one with a name that no list could hold."""
        draw = self.chance.random()
        if draw < 0.06:
            return self.pick([fact for fact in self.facts if fact.id in NAMES])
        if draw < 0.84:
            weights = [len(fact.questions) ** (draw < 0.6) for fact in self.facts]
            return self.chance.choices(self.facts, weights)[0]
        word, like = self.pick(self.words), self.pick(self.facts)
        noun = word + self.pick(["", "", " number", " name", " type", " code", " date"])
        values = self.pick([like.values, self.chance.sample(self.words, 5)])
        return Fact(
            like.want,
            "",
            [],
            [noun, noun, word],
            values,
            [noun],
            [],
            [f"{noun} {{v}}", f"{{v}} {noun}", f"the {noun} is {{v}}"],
        )

    def _question(self, want: str) -> tuple[list[Fact], str, str]:
        count = 1 if want == "spell" else self.pick([1, 1, 1, 1, 2, 2, 3])
        facts = list(dict.fromkeys(self._fact() for _ in range(count)))
        sort = "ask" if any(fact.want == "ask" for fact in facts) else "wish"
        frames = self.pieces["spelling" if want == "spell" else f"{sort}ing"]
        if want != "spell" and not facts[1:] and facts[0].values[2:] and self.chance.random() < 0.1:
            values = iter(self.chance.sample(facts[0].values, 2))
            return (
                facts,
                "wish",
                re.sub("{v}", lambda _: next(values), self.pick(self.pieces["picking"])),
            )
        if want != "spell" and all(f.questions for f in facts) and self.chance.random() < 0.55:
            first, *rest = (self.pick(fact.questions) for fact in facts)
            return facts, sort, first + "".join(f" And {one[0].lower()}{one[1:]}" for one in rest)
        nouns = self.pick([" and ", " and ", ", and the "]).join(self.pick(f.nouns) for f in facts)
        return facts, want if want == "spell" else sort, self.pick(frames).replace("{n}", nouns)

    def _labelled(
        self, text: str, asked: list[Fact], given: list[Fact], *, knows_given: bool
    ) -> list[tuple]:
        own = [*asked, *given]
        near = [
            other
            for at, fact in enumerate(self.facts)
            if fact in own
            for other in self.facts[max(0, at - 3) : at + 4]
        ]
        usual = [fact for fact in self.facts if fact.id in USUAL and self.chance.random() < 0.6]
        known = dict.fromkeys([*own, *near, *usual, *(self._fact() for _ in range(8))])
        known = [fact for fact in known if self.chance.random() > LACKED]
        left_out = self.pick([("full_name",), ("first_name", "last_name"), ("first_name",)])
        if left_out == ("full_name",) and any(fact.id in NAMES for fact in own):
            known += [fact for fact in self.facts if fact.id in NAMES and fact not in known]
        left_out += ("full_name",) * (left_out == ("first_name",))
        found = []
        for fact in (known := [fact for fact in known if fact.id not in left_out]):
            # A value that is read back rightly would give the fact away.
            values = [value for value in fact.values if value not in text] or fact.values
            name, value = self.pick(fact.names), self.filled(self.pick(values))
            asks, gives = (_is_among(fact, name, one, known) for one in (asked, given))
            value = "" if self.chance.random() < 0.05 else value
            found.append((name, value, asks, gives if knows_given else None))
        return found


def _is_among(fact: Fact, name: str, meant: list[Fact], known: list[Fact]) -> bool | None:
    """One that is lacked leaves its place to the next best. None where that is in doubt."""
    if fact in meant or any(fact.id in one.also for one in meant if one not in known):
        return True
    is_alike = any(name in one.names or (one.id in fact.also and one not in known) for one in meant)
    return None if is_alike else False


def sgd_turns(split: str) -> Iterator[tuple[dict, dict[str, str], dict]]:
    """Each turn of an agent, with the slots of its service and the dialogue."""
    services = json.loads((data() / "dialogues/sgd_services.json").read_bytes())
    for dialogue in dialogues(f"sgd_{split}"):
        own, name = dialogue["services"], dialogue["services"][0]
        for turn in dialogue["turns"]:
            named = {slot for _, slot, _ in turn["acts"]} - {"", "intent", "count"}
            named |= {values[0] for _, slot, values in turn["acts"] if slot == "intent"}
            has = {one: {*services[one]["slots"], *services[one]["intents"]} for one in own}
            name = next((one for one in (name, *own) if named <= has[one]), name)
            yield turn | {"service": name}, services[name], dialogue


def sgd_values(split: str) -> dict[tuple[str, str], list[str]]:
    """By service and slot, of those that callers give."""
    found: dict[tuple[str, str], set[str]] = {}
    for turn, _, _ in sgd_turns(split):
        for act, slot, values in turn["acts"]:
            if act == "CONFIRM" or (act == "INFORM" and turn["speaker"] == "caller"):
                own = ({"True": "yes", "False": "no"}.get(one, one) for one in values)
                found.setdefault((turn["service"], slot), set()).update(own)
    return {key: sorted(own - {"dontcare"}) for key, own in found.items() if own - {"dontcare"}}


def from_people(writer: Writer) -> Iterator[Example]:
    """By the acts that the writers of Schema-Guided Dialogue were given."""
    values, pick = sgd_values("train"), writer.pick
    personal = [fact for fact in writer.facts if fact.want == "ask"]
    for turn, service, _ in sgd_turns("train"):
        acts = {act for act, *_ in turn["acts"]}
        if turn["speaker"] == "caller":
            part = {("REQUEST",): ("question",), ("INFORM",): ("detail", "deed")}.get(tuple(acts))
            if part and writer.chance.random() < 0.2:
                yield Example(turn["text"], part=part, has_brackets=False)
            continue
        slots = [slot for slot in service["slots"] if (turn["service"], slot) in values]
        facts = []
        for slot in (slot for slot in slots if writer.chance.random() > LACKED):
            names = [slot, slot, service["slots"][slot]]
            for pattern, aliases in writer.frames["aliases"].items():
                names += aliases * ([one for one in slots if re.search(pattern, one)] == [slot])
            own = {act for act, named, _ in turn["acts"] if named == slot}
            gives = "CONFIRM" in own if acts & {"CONFIRM", "REQUEST"} else None
            facts.append(
                (pick(names), pick(values[turn["service"], slot]), "REQUEST" in own, gives)
            )
        for fact in writer.chance.sample(personal, 3):
            facts.append(
                (
                    pick(fact.names),
                    writer.filled(pick(fact.values)),
                    False,
                    False if "CONFIRM" in acts else None,
                )
            )
        report = next((REPORTS[act] for act in REPORTS if act in acts), "nothing")
        reports = (report,) if "OFFER" not in acts else (report, "answer", "nothing")
        wants = next((WANTS[act] for act in WANTS if act in acts), ())
        wants += ("nothing",) * ("NOTIFY_FAILURE" in acts and "OFFER" not in acts)
        is_plain = not acts & {"NOTIFY_FAILURE", "INFORM"}
        lead = (
            writer.filled(pick(writer.pieces["lead"])) + " " if writer.chance.random() < 0.2 else ""
        )
        yield Example(lead + turn["text"], reports, wants, (), facts, is_plain)


def as_heard(text: str, chance: random.Random) -> str:
    """Whisper may run sentences together, or miss that one is a question."""
    draw = chance.random()
    if draw < 0.12:
        return re.sub(r"[.!] (\w)", lambda own: chance.choice([", ", " "]) + own[1].lower(), text)
    return text.replace("?", ".") if draw < 0.22 else text
