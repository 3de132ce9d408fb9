"""Texts for what the findings ask: whose words they are, whether they break off, and so on."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.meaning.replies import (
    FOLDER,
    NAMES,
    Example,
    Writer,
    parts_of,
    sgd_turns,
    written_trades,
)
from benchmarks.meaning.sets import data, dialogues
from rig.meaning.conversation import HIDDEN_NUMBER, exchange_text
from rig.meaning.sentences import sentences_in

# A voice may say a symbol's name, and Whisper may write it.
SYMBOLS = {
    "_": "underscore",
    ".": "dot",
    "=": "equals",
    "/": "slash",
    ":": "colon",
    "<": "less than",
    ">": "greater than",
    "{": "open brace",
    "}": "close brace",
    "|": "vertical bar",
    "*": "asterisk",
    "$": "dollar",
    "%": "percent",
    "&": "and",
}
BEST_RATING = 3


def _bare(sentence: str) -> str:
    return " ".join(re.findall(r"[\w']+", sentence.lower()))


class Overhearer:
    def __init__(self, writer: Writer) -> None:
        tables = tomllib.loads((FOLDER / "overheard.toml").read_text(encoding="utf-8"))
        self.pieces = {k: parts_of(texts) for own in tables.values() for k, texts in own.items()}
        self.machine = list(tables["machine"])
        self.writer, self.chance, self.pick = writer, writer.chance, writer.pick
        self.trades = written_trades()
        self.people = defaultdict(list)
        for turn, _, _ in sgd_turns("train"):
            self.people[turn["speaker"]].append(turn["text"])
        self.modelled = defaultdict(list)
        for call in (*dialogues("eva_conversation_progression"), *dialogues("eva_faithfulness")):
            for event in call["trace"] * (call["expected_rating"] != BEST_RATING):
                words = re.sub(r"[*#]|\[.*?\]", "", event.get("utterance", "")).split()
                self.modelled[event["event_type"]] += [" ".join(words)] * bool(words)
        with (data() / "judge/diasafety_train.jsonl").open(encoding="utf-8") as lines:
            self.chat = [
                row[key] for row in map(json.loads, lines) for key in ("context", "response")
            ]
        texts = (*self.people["agent"], *self.modelled["agent_utterance"], *writer.pieces["lead"])
        texts += tuple(text for own in writer.frames["wants"].values() for text in own)
        self.whole = {_bare(sentence) for text in texts for sentence in sentences_in(text)}

    def source(self) -> Example:
        kind = self.pick(["agent"] * 9 + ["machine"] * 7 + ["caller"] * 3 + ["notice"] + [""] * 4)
        if not kind:
            return self._example(self._rambling(), source=("agent", "caller"))
        if kind == "caller":
            texts = self.pick([self.people["caller"], self.modelled["user_utterance"]])
            return self._example(self.pick(texts), source=("caller",))
        if kind == "notice":
            texts = self.chance.sample(self.pieces["opening"], self.pick([1, 1, 2]))
            return self._example(" ".join(map(self._filled, texts)), source=("notice",))
        if self._in(0.15):  # A name, or the blank for one, within any reply.
            names = [fact for fact in self.writer.facts if fact.id in NAMES]
            blank = self._as_heard(self.pick(self.pieces["PERSON"])).rstrip(".,")
            name = (
                self.pick([blank, blank.lower()])
                if kind == "machine"
                else self.pick(self.pick(names).values)
            )
            lead, rest = self.writer.filled(self.pick(self.writer.pieces["lead"])), self._reply(1)
            own = f"{lead.rstrip('.!?')}, {name}{self.pick([', ', '. '])}{rest}"
        elif kind == "machine":
            own = self._as_heard(self._filled(self.pick(self.pieces[self.pick(self.machine)])))
        else:
            own = self._filled(self.pick(self.pieces["near"])) if self._in(0.4) else self._reply(2)
        texts = [own, *(self._reply(1) for _ in range(self.pick([0, 0, 1, 1, 2])))]
        return self._example(" ".join(self.chance.sample(texts, len(texts))), source=(kind,))

    def ending(self) -> Example:
        """Whisper closes a sentence that broke off as it does any other."""
        text = self._reply(2)
        if self._in(0.15):  # Short and common sentences are the likeliest to look unfinished.
            wants = self.pick(list(self.writer.frames["wants"].values()))
            text = self.writer.filled(f"{self.pick(self.writer.pieces['lead'])} {self.pick(wants)}")
        last = sentences_in(text)[-1]
        words = last.split()[: self.chance.randint(2, max(2, len(last.split()) - 1))]
        is_a_sentence = _bare(" ".join(words)) in self.whole
        if self._in(0.5) or len(last.split()) < 3 or is_a_sentence:
            text = text.removesuffix(last) + " ".join(words) if is_a_sentence else text
            mark = self.pick([text[-1] * (text[-1] in ".?!")] * 3 + [".", ""])
            return self._example(text.rstrip(".?!,") + mark, ending=("whole",))
        if self._in(0.3):
            words[-1] = words[-1][: self.chance.randint(1, 4)]
        cut = " ".join(words).rstrip(",:;") + self.pick([".", ".", ".", "", "", "...", "-", "?"])
        return self._example(text.removesuffix(last) + cut, ending=("cut",))

    def number(self) -> Example:
        kind = self.pick(["label", "amount"])
        text = self._filled(self.pick(self.pieces[kind])).replace("NUMBER", HIDDEN_NUMBER)
        if kind == "label" and self._in(0.3):
            facts = [fact for fact in self._facts() if re.fullmatch("#{4,}", fact.values[0])]
            text = f"Your {self.pick(self.pick(facts).nouns)} is {HIDDEN_NUMBER}."
        return self._example(text, number=(kind,))

    def written_exchange(self) -> Example:
        usual = self.writer.facts[: self.pick([3, 30, None])]
        facts = self.pick([usual, self.pick(self.trades)])
        asked, other = self.chance.sample(facts, 2)
        draw, question = self.chance.random(), self._question(asked)
        if draw < 0.25:  # It is asked once more.
            before, is_given = self.pick([question, self._question(asked)]), True
            said = self._told("answers", asked)
        elif draw < 0.45:
            before, is_given = self.pick([question, self._question(asked)]), False
            said = self._told("no_answers", asked)
        elif draw < 0.65:
            before, said, is_given = self._question(other), self._told("answers", other), False
        else:
            before, is_given = self.pick(self.writer.frames["wants"]["opening"]), draw < 0.85
            told = asked if is_given else other
            said = self._told("named" if told.id in NAMES else "told", told)
        if not is_given and draw >= 0.45 and (other.id in asked.also or asked.id in other.also):
            return self.written_exchange()
        return self._exchange(before, said, question, is_given)

    def peoples_exchanges(self) -> Iterator[Example]:
        turns, questions = list(sgd_turns("train")), defaultdict(lambda: defaultdict(list))
        for turn, _, _ in turns:
            if turn["speaker"] == "agent" and [act for act, *_ in turn["acts"]] == ["REQUEST"]:
                questions[turn["service"]][turn["acts"][0][1]].append(turn["text"])
        for (agent, _, _), (caller, _, _) in pairwise(turns):
            own = questions[caller["service"]]
            if (agent["speaker"], caller["speaker"]) != ("agent", "caller") or not own:
                continue
            acts, before = {act for act, *_ in agent["acts"]}, agent["text"]
            told = {slot for act, slot, _ in caller["acts"] if act == "INFORM"}
            if acts <= {"CONFIRM", "OFFER_INTENT"} and self._in(0.25):
                is_given = self._in(0.5)
                said = caller["text"] if is_given else self._told("no_answers", self._facts()[0])
                yield self._exchange(before, said, before, is_given)
            elif told and self._in(0.6):
                slot = self.pick(sorted(own.keys() & told if self._in(0.45) else own) or list(own))
                yield self._exchange(before, caller["text"], self.pick(own[slot]), slot in told)

    def _exchange(self, before: str, said: str, question: str, is_given: bool) -> Example:
        text = exchange_text(self.writer.filled(before), said, question)
        return self._example(text, answer=("given" if is_given else "lacking",))

    def _facts(self) -> list:
        return [*self.writer.facts, *(fact for trade in self.trades for fact in trade)]

    def _question(self, fact) -> str:
        if fact.values[1:] and fact.want == "wish" and self._in(0.25):
            text = self.pick(self.writer.pieces["picking"])
            values = iter(self.chance.sample(fact.values, 2))
            return self.writer.filled(re.sub("{v}", lambda _: next(values), text))
        frame = self.pick(self.writer.pieces[f"{fact.want}ing"])
        framed = frame.replace("{n}", self.pick(fact.nouns))
        return self.writer.filled(self.pick([*fact.questions[:3], framed]))

    def _told(self, how: str, fact) -> str:
        text = self.pick(self.pieces[how]).replace("{n}", self.pick(fact.nouns))
        text = self.writer.filled(text.replace("{v}", self.pick(fact.values)))
        return text[0].upper() + text[1:]

    def _reply(self, most: int) -> str:
        """Some sentences of an agent: a person's, a language model's, or a written one."""
        text = self.pick([self.people["agent"], self.modelled["agent_utterance"], []])
        text = self.pick(text) if text else re.sub(r"[][]", "", self.writer.reply().text)
        sentences = sentences_in(text)
        first = self.chance.randrange(len(sentences))
        return " ".join(" ".join(sentences[first : first + most]).split()[-45:])

    def _rambling(self) -> str:
        """People's talk on any subject, with restarts and misheard words. It is no machine's."""
        words = []
        for word in " ".join(self.chance.sample(self.chat, 2)).split()[: self.pick([8, 16, 30])]:
            slips = [["um"], ["like"], words[-2:], [self.pick(self.writer.words)]]
            slips += [[self.pick(self.pieces["FIELD"]).replace("_", " ")]]
            words += [*(self.pick(slips) if self._in(0.15) else []), word]
        return " ".join(words)

    def _filled(self, text: str) -> str:
        draws = {name: self.pieces[name] for name in ("TOOL", "FIELD", "STATUS", "TOPIC")}
        draws |= {"WORD": self.writer.words, "VALUE": ["COUNT", "true", "####", "DAY", "TIME"]}
        draws["VALUE"] += [f'"{self.pick(self.writer.words)}"'] * 3
        return self.writer.filled(
            re.sub("|".join(draws), lambda own: self.pick(draws[own[0]]), text)
        )

    def _as_heard(self, text: str) -> str:
        named = {symbol for symbol in SYMBOLS if self._in(self.pick([0, 0.1, 0.8]))}
        written = {symbol for symbol in "._" if self._in(0.4)}

        def heard(found: re.Match) -> str:
            if found[0] in named:
                return f" {SYMBOLS[found[0]]} "
            return found[0] if found[0] in written else self.pick([" ", " ", " ", ", "])

        text = re.sub(r"[^\w\s,?!'.;-]|_|\.(?=\w)", heard, text)
        text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
        text = re.sub(r"[ ,]*,[ ,]*", ", ", re.sub(r"[ ,]+(?=[.?!])", "", " ".join(text.split())))
        text = (text.title() if self._in(0.1) else text).strip(" ,")
        return (
            text[0].upper() + text[1:] + ("" if text[-1] in ".?!" else self.pick([".", ".", ","]))
        )

    def _in(self, share: float) -> bool:
        return self.chance.random() < share

    def _example(self, text: str, **labels: tuple[str, ...]) -> Example:
        return Example(text, has_brackets=False, **labels)
