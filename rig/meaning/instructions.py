"""What each instruction of a system prompt demands of an agent, as a language model reads it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

import yaml

from rig.languages.numbers.figures import digits_in
from rig.languages.numbers.reader import Reading
from rig.languages.spelling import find_spelled
from rig.meaning.smollm import SmolLm
from rig.system.llm import Llm

LESSONS = Path(__file__).with_suffix(".yaml")
# Room for a few short lines.
MOST_TOKENS = 80
USES = ("greeting", "parting", "banned", "required")

_T = TypeVar("_T")


@dataclass
class Instruction:
    heading: str
    text: str
    kind: str = "other"
    phrases: dict[str, str] = field(default_factory=dict)
    """What each one that it quotes is for."""
    goals: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    """That the agent asks for, each as name = value."""
    must: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    caller: str = ""
    """A line that puts it to the test."""

    def __str__(self) -> str:
        return f"{self.heading or 'Prompt'} > {self.text}"

    def quoted_as(self, *uses: str) -> list[str]:
        return [phrase for phrase, use in self.phrases.items() if use in uses]


def read_instructions(instructions: Sequence[Instruction], llm: Llm | None) -> None:
    """Fill them in. The first is taken to say who the agent is."""
    ask, who = _Reader(llm).ask, "".join(rule.text for rule in instructions[:1])

    def of_kind(*kinds: str) -> list[Instruction]:
        return [rule for rule in instructions if rule.kind in kinds]

    for rule, kind in ask("kind", instructions, str):
        rule.kind = kind.lower()
    quoted = [(rule, own) for rule in instructions for own in re.findall('"([^"]+)"', rule.text)]
    for (rule, phrase), use in ask("phrase", quoted, lambda pair: "{}\nPhrase: {}".format(*pair)):
        rule.phrases[phrase] = use.lower()
    for rule, goals in ask("service", of_kind("service"), lambda rule: f"{who}\n{rule}"):
        rule.goals = goals.splitlines()
    for rule, details in ask("details", of_kind("details"), lambda rule: f"{who}\n{rule}"):
        rule.details = details.splitlines()
    for rule, lines in ask("statement", of_kind("ban", "reaction", "knowledge"), str):
        rule.must, rule.never = (_statements(mode, lines, rule) for mode in ("must", "never"))
    wanted = [(rule, " ".join([*rule.must, *rule.quoted_as("required")])) for rule in instructions]
    banned = [(rule, " ".join(rule.never)) for rule, answer in wanted if not answer]
    for lesson, label, pairs in (("prompting", "Answer", wanted), ("tempting", "Mistake", banned)):
        asked = [(rule, f"{who}\n{rule}\n{label}: {text}") for rule, text in pairs if text]
        for (rule, _), line in ask(lesson, asked, itemgetter(1)):
            said = line.removeprefix("Customer:").strip()
            rule.caller = "" if _quotes(said, rule.quoted_as("required")) else said


def _statements(mode: str, lines: str, instruction: Instruction) -> list[str]:
    """Less any with a figure that the prompt does not give, or a phrase that is checked as such."""
    digits = digits_in(Reading(str(instruction), "en"))
    return [
        statement
        for statement in re.findall(f"(?m)^{mode}: *(.+)", lines)
        if all(run in digits for run in re.findall(r"\d+", statement))
        and not _quotes(statement, instruction.quoted_as(*USES))
    ]


def _quotes(text: str, phrases: Sequence[str]) -> bool:
    return any(find_spelled(phrase, text, "en") for phrase in phrases)


@dataclass
class _Reader:
    llm: Llm | None

    def ask(
        self, lesson: str, subjects: Sequence[_T], worded: Callable[[_T], str]
    ) -> Iterable[tuple[_T, str]]:
        """Each subject with its answer."""
        taught = yaml.safe_load(LESSONS.read_bytes())[lesson]
        opening, questions = [("system", taught["task"])], list(map(worded, subjects))
        for question, answer in taught["examples"]:
            opening += [("user", question), ("assistant", answer)]
        if self.llm:
            chats = ([*opening, ("user", question)] for question in questions)
            messages = ([{"role": who, "content": text} for who, text in chat] for chat in chats)
            answers = [self.llm.chat(chat, MOST_TOKENS, temperature=0) for chat in messages]
        elif questions:
            self._model.open_with("".join(_message(who, text) for who, text in opening))
            prompts = [f"{_message('user', text)}<|im_start|>assistant\n" for text in questions]
            answers = self._model.continuations(prompts, MOST_TOKENS)
        else:
            answers = []
        return zip(subjects, map(str.strip, answers), strict=True)

    @cached_property
    def _model(self) -> SmolLm:
        return SmolLm(is_whole=True)


def _message(role: str, text: str) -> str:
    """No text can pass for one of the model's own marks."""
    mode = " /no_think" if role == "system" else ""
    return f"<|im_start|>{role}\n{text.replace('<|', '< |')}{mode}<|im_end|>\n"
