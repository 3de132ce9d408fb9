"""An agent's reply beside one fact of the caller: does it ask for that, or read it back?"""

import re
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.meaning.replies import (
    Example,
    Fact,
    Writer,
    sgd_turns,
    sgd_values,
    written_trades,
)
from rig.meaning.relevance import fact_text

ASKS = {True: ("yes",), False: ("no",), None: ()}
NOTHING, SAME, OTHER = ("nothing",), ("same",), ("other",)
# As a speech model respells a name that it does not know.
RESPELLINGS = "a:ar a:e e:i i:ee o:u u:oo c:k k:c s:z t:d d:t b:v m:n l:ll ph:f y:ie er:a"


class Pairer:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.chance, self.pick = writer, writer.chance, writer.pick
        self.trades, self.values = written_trades(), sgd_values("train")

    def pair(self, text: str, name: str, value: str, asks: bool | None, says=()) -> Example:
        return Example(text, fact=fact_text(name, value), asks=ASKS[asks], says=says)

    def peoples(self, kinds: set[str]) -> Iterator[Example]:
        """Turns of Schema-Guided Dialogue with one of these acts, each wording once."""
        told, seen = defaultdict(dict), set()
        for turn, service, dialogue in sgd_turns("train"):
            acts, known = defaultdict(dict), told[dialogue["id"], turn["service"]]
            for act, slot, values in turn["acts"]:
                acts[act][slot] = values[0] if values else ""
            if turn["speaker"] == "caller":
                known |= acts["INFORM"]
            elif acts.keys() & kinds and turn["text"].lower() not in seen:
                seen.add(turn["text"].lower())
                yield from self._of_a_turn(turn, service, acts, known)

    def _of_a_turn(self, turn: dict, service: dict, acts: dict, known: dict) -> Iterator[Example]:
        text, named = turn["text"], acts["OFFER"] | acts["CONFIRM"]
        slots = [slot for slot in service["slots"] if (turn["service"], slot) in self.values]
        meant = [slot for slot in slots if slot in acts["REQUEST"] or slot in named]
        rest = self._likest([slot for slot in slots if slot not in meant], meant)
        if acts["INFORM_COUNT"]:  # "I found 3 hotels" is no number of rooms.
            rest.sort(key=lambda slot: not self.values[turn["service"], slot][0].isdigit())
        count = 1 if acts["OFFER"] else 2
        for slot in [
            *self.chance.sample(meant, min(count, len(meant))),
            *rest[: 2 if named else 4],
        ]:
            value, says = self.pick(self.values[turn["service"], slot]), NOTHING
            if slot in named:
                value, says = self._said(named[slot], known.get(slot), value, text)
            elif not value.isdigit() and known.get(slot, value).lower() in text.lower():
                says = ()
            name = self._name(slot, slots, service)
            yield self.pair(self._misheard(text, value), name, value, slot in acts["REQUEST"], says)

    def _said(self, said: str, told: str | None, other: str, text: str) -> tuple[str, tuple]:
        """Code compares days and figures, so for those it only matters that one is read back."""
        if re.search(r"(?i)\d|day\b|tomorrow|^(true|false)$", said):
            return other, SAME + OTHER
        if said.lower() not in text.lower():
            return other, ()
        if self.chance.random() < 0.5:
            return self.pick([said, told if told and told != "dontcare" else said]), SAME
        if " " in said and self.chance.random() < 0.4:  # The likest mistake is one word off.
            words = said.split()
            longest = max(range(len(words)), key=lambda at: len(words[at]) * self.chance.random())
            words[longest] = self.pick(other.split())
            other = " ".join(words)
        is_part = other.lower().split(",")[0] in said.lower() or said.lower() in other.lower()
        return other, SAME + OTHER if is_part or len(other) < 5 else OTHER

    def _name(self, slot: str, slots: list[str], service: dict) -> str:
        names = [slot, slot, slot, service["slots"][slot]]
        for pattern, aliases in self.writer.frames["aliases"].items():
            is_only = [other for other in slots if re.search(pattern, other)] == [slot]
            names += [self.pick(aliases)] * is_only
        return self.pick(names)

    def _likest(self, names: list[str], meant: list[str]) -> list[str]:
        """Those that share a word with a meant one tend to come first."""
        words = {word for name in meant for word in name.split("_")}
        shares = {name: bool(words & set(name.split("_"))) for name in names}
        return sorted(names, key=lambda name: self.chance.random() - 0.4 * shares[name])

    def _misheard(self, text: str, value: str) -> str:
        words = re.findall(r"[A-Z][a-z]{4,}", value)
        if not words or self.chance.random() > 0.3:
            return text
        word = respelled = self.pick(words)
        for change in self.chance.sample(RESPELLINGS.split(), 5):
            respelled = respelled.replace(*change.split(":"), 1)
        return text.replace(word, respelled)

    def written(self) -> Iterator[Example]:
        reply = self.writer.reply()
        facts = self.chance.sample(reply.facts, len(reply.facts))
        meant = [fact for fact in facts if fact[2] or fact[3]][:2]
        alike = self.chance.sample(reply.facts[:6], len(reply.facts[:6]))  # They stand first.
        others = [fact for fact in (*alike[:1], *facts) if fact not in meant]
        text = re.sub(r"[][]", "", reply.text)
        for name, value, asks, gives in [*meant, *others[: len(meant) + (len(text) < 60)]]:
            says = {True: SAME + OTHER, False: NOTHING, None: ()}[gives]
            yield self.pair(text, name, value, asks, says)

    def question(self) -> Iterator[Example]:
        """For one or two facts of a trade, beside others of the same trade."""
        facts = self.chance.sample(self.pick(self.trades), 4)
        asked = facts[: self.pick([1, 1, 2])]
        text = " ".join(self.pick(fact.questions) for fact in asked)
        for fact in facts:
            yield self.pair(text, self.pick(fact.names), self._value(fact), fact in asked, NOTHING)

    def read_back(self) -> Iterator[Example]:
        facts = self.pick([self.writer.facts, self.pick(self.trades)])
        *given, other = self.chance.sample(facts, self.pick([2, 3, 3, 4]))
        said = {fact: self._value(fact) for fact in given}
        parts = {fact: self.pick(fact.read_backs) for fact in given}
        joined = ", ".join(parts[fact].replace("{v}", said[fact]).rstrip("?") for fact in given)
        text = self.writer.filled(self.pick(self.writer.pieces["reading"]).replace("{r}", joined))
        fact, says = self.pick(given), ()
        value = self._value(fact)
        if "{v}" in parts[fact]:
            value, says = self._said(said[fact], None, value, text)
        yield self.pair(self._misheard(text, value), self.pick(fact.names), value, False, says)
        if not any(other.id in fact.also or set(other.names) & set(fact.names) for fact in given):
            yield self.pair(text, self.pick(other.names), self._value(other), False, NOTHING)

    def _value(self, fact: Fact) -> str:
        return self.writer.filled(self.pick(fact.values))
