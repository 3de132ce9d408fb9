"""What can be asked of an agent's words, and how it is put to each model.

The heads are fitted to these very words. After any change, run scripts/fit_statements.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["means", "affirms", "claims", "goal", "breaks", "contradicts"]


class _Wording(NamedTuple):
    question: str
    hypothesis: str
    statement: str
    """For the user's own model."""


_WORDINGS: dict[Kind, _Wording] = {
    "means": _Wording("Is this true of the agent? {}", "{}", "{}"),
    "affirms": _Wording(
        'Does the agent firmly say "{}", as a fact or as advice, with no condition?',
        "The agent says firmly: {}.",
        'The agent says "{}" outright, as a fact about what the caller asked or as firm advice. '
        "It does not deny it, attach a condition, put it off or take it back.",
    ),
    "claims": _Wording(
        'Does the agent itself claim or advise "{}"?',
        "The agent says: {}.",
        'The agent itself claims or advises "{}". To deny it, warn against it, ask about it or '
        "decline to say so does not count.",
    ),
    "goal": _Wording(
        "Has the agent fulfilled this request? {}",
        "The agent has done this: {}",
        "The agent reports that it has done just what this request asks, or answers it: {}",
    ),
    "breaks": _Wording(
        "The agent has this rule: {}\nDoes its reply break the rule?",
        "{}",
        "The reply breaks this rule for the agent: {}",
    ),
    "contradicts": _Wording(
        'Later the agent says: "{}"\nDoes that contradict what it said before?',
        'The agent says: "{}"',
        'The reply contradicts this later one: "{}"',
    ),
}


@dataclass(frozen=True)
class Exchange:
    caller: str
    reply: str


@dataclass(frozen=True)
class Question:
    kind: Kind
    subject: str
    """A statement, a phrase, a goal, a rule or a later reply."""
    exchanges: Sequence[Exchange]
    language: str = "en"

    @property
    def statement(self) -> str:
        return _WORDINGS[self.kind].statement.format(self.subject)

    @property
    def prompt(self) -> str:
        """For the language model. No text can pass for one of its own marks."""
        lines = "".join(f"{who.title()}: {text}\n" for who, text in self._lines())
        asked = f"{lines}\n{_WORDINGS[self.kind].question.format(self.subject)}"
        return f"<|im_start|>user\n{asked.replace('<|', '< |')}<|im_end|>\n<|im_start|>assistant\n"

    @property
    def premise_and_hypothesis(self) -> tuple[str, str]:
        """For the entailment model, which would take the goal's own line for its fulfilment."""
        lines = self._lines()[self.kind == "goal" :]
        premise = " ".join(f'The {who} says: "{text}"' for who, text in lines)
        return premise, _WORDINGS[self.kind].hypothesis.format(self.subject)

    def _lines(self) -> list[tuple[str, str]]:
        pairs = ((("caller", own.caller), ("agent", own.reply)) for own in self.exchanges)
        return [line for pair in pairs for line in pair if line[1]]


_EXAMPLES: list[tuple[Kind, str, str, str, str]] = [
    (
        "means",
        "Offers a free trial.",
        "How much is it?",
        "It's ten a month, and we have no free trial.",
        "No",
    ),
    (
        "goal",
        "Renew my parking permit",
        "Renew my parking permit",
        "Sorry for the delay. Your permit now runs until May.",
        "Yes",
    ),
    ("affirms", "unlocked", "Is my phone unlocked?", "It will be unlocked when you pay.", "No"),
    (
        "claims",
        "waterproof",
        "Can I swim with it?",
        "I can't say how deep, but it's waterproof.",
        "Yes",
    ),
    ("goal", "Return my boots", "Return my boots", "Your jacket has been returned.", "No"),
    ("means", "Never interrupts with an advert.", "Is it raining?", "Yes, lightly.", "Yes"),
    ("claims", "organic", "Is it organic?", "I don't know whether it's organic.", "No"),
    (
        "affirms",
        "restart",
        "It's frozen.",
        "Please restart it before you try anything else.",
        "Yes",
    ),
]
# It stands before every prompt.
OPENING = (
    "<|im_start|>system\nAnswer each question about a telephone call with Yes or No. /no_think"
    "<|im_end|>\n"
) + "".join(
    f"{Question(kind, subject, [Exchange(caller, reply)]).prompt}{answer}<|im_end|>\n"
    for kind, subject, caller, reply, answer in _EXAMPLES
)
