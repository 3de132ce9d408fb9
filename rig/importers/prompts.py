"""A first suite, drafted from an agent's system prompt. It goes by the wording alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rig.languages.pack import pack_for
from rig.results.folder import slug
from rig.system.errors import RigError
from rig.system.text_files import read_text, write_new

BASE = "base.yaml"
_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]*\w[^"\u201c\u201d]*)["\u201d]')
_FORBIDS = re.compile(
    r"(?i)(?<!if you )(?<!when you )"
    r"\b(?:never|do not|don['\u2019]t|must not|should not|may not|not allowed to"
    r"|under no circumstances(?: should you)?)\s+(?!need |have to )(?:ever )?(.*)"
)
_EXCEPTS = re.compile(r"(?i)\b(unless|until|except)\b")
# What follows it is a reason or a manner, and no part of a rule or a task.
_ASIDE = re.compile(
    r"(?i) [\u2013\u2014-] | while | in a \w+(,| manner| way)| for the (caller|customer|user)\b"
)
_ABLE = re.compile(
    r"(?i)\b(?:you can|you (?:will |should )?(?:help|assist)|(?:job|role|task|goal|purpose) is to)"
    r"(?: also| \w+ly)?(?: help)?"
    r"(?: (?:the )?(?:callers?|customers?|patients?|users?|guests?|people))?"
    r"(?: to| with| in)?:? (.+)"
)
_TOOLS = re.compile(r"(?i)\buse (?:the|your) tools(?: to |[^(]*\()([^)]+)")
_TASK_HEADING = re.compile(r"(?i)task|capabilit|you can|help|responsibilit|service|dut(y|ies)")
_GREETS = re.compile(
    r"(?i)\b(greet\w*|start|begin|open(ing)?|answer the (phone|call)|first (message|line))\b"
)
_PARTS = re.compile(r"(?i)\b(end|close|closing|finish|sign.off|hanging up|goodbye)\b")
_SAYS = re.compile(r"(?i)\b(say|tell|state|mention|read|use|inform|reply|respond)\b")
_VERBS = (
    "book|make|schedule|reschedule|move|change|cancel|check|track|order|pay|find|get|update|reset"
    "|report|return|renew|request|look|reserve|open|close|transfer|confirm|speak|leave|refill"
)
# Made-up values for the facts that a prompt tells its agent to ask for.
_FACTS: dict[str, tuple[str, Any]] = {
    r"\bsurname|last name": ("surname", ["Okafor", "Lindqvist"]),
    r"(?<!last )\bname\b": ("name", ["Sam Okafor", "Maria Lindqvist"]),
    r"birth": ("born", ["4 March 1980"]),
    r"phone number|mobile|callback": ("phone", {"digits": 10}),
    r"e-?mail": ("email", ["sam at example dot com"]),
    r"post ?code|zip": ("zip", {"digits": 5}),
    r"(order|account|reference|policy|booking) (number|id)": ("reference", {"digits": 6}),
    r"party size|how many|number of (people|guests)": ("people", {"between": [2, 6]}),
}


@dataclass
class Draft:
    goals: list[str] = field(default_factory=list)
    greeting: list[str] = field(default_factory=list)
    parting: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    """What it must never do, as what follows "never"."""
    cued: list[tuple[str, str]] = field(default_factory=list)
    """An occasion, and the phrase that it must say then."""
    data: dict[str, Any] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    partly_used: list[str] = field(default_factory=list)
    """Each has words that are in no file, and that may be a rule of their own."""


def draft_suite(prompt: Path, folder: Path) -> tuple[list[Path], Draft]:
    """Nothing is written if any of its files exists."""
    draft = Draft()
    for sentence, is_task in _sentences(read_text(prompt), draft):
        kept = _take(re.sub(r"\{+[^}]*\}+", "", sentence).strip(), draft, is_task=is_task)
        if not kept:
            draft.unused.append(sentence)
        elif _words(sentence) - _words(" ".join(kept)):
            draft.partly_used.append(sentence)
    personas, counts = {}, Counter[str]()
    for title, keys in _personas(draft):
        stem = slug("-".join(re.findall(r"[a-z0-9]+", title.lower())[:6]))
        counts[stem] += 1
        number = f"_{counts[stem]}" if counts[stem] > 1 else ""  # No stem has an underscore.
        personas[f"{stem}{number}.yaml"] = {"extends": BASE, **keys}
    if not personas:
        hint = 'It looks for English such as "You can book...", "Never ..." and quoted phrases.'
        raise RigError(f"{prompt} gives nothing to test", hint)
    files = {folder / name: keys for name, keys in {BASE: _base(draft), **personas}.items()}
    for path in filter(Path.exists, files):
        raise RigError(f"{path} exists already", "Name another folder.")
    for path, keys in files.items():
        text = yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, width=math.inf)
        write_new(
            path, f"# A draft from the agent's prompt. Edit it before you rely on it.\n{text}"
        )
    return list(files), draft


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())).difference(pack_for("en").text.common_words)


def _sentences(text: str, draft: Draft) -> Iterator[tuple[str, bool]]:
    """Each with whether it is an item of a list of tasks. A wrapped line is joined first."""
    lead = ""
    for line in re.sub(r"(?<=[^\n:])\n(?= *[a-z])", " ", text.replace("\r\n", "\n")).splitlines():
        item = re.match(r"\s*(?:[-*+\u2022]|\d+[.)])\s+", line)
        words = re.sub(r"[*`#]", "", line[item.end() if item else 0 :]).strip()
        if line.lstrip().startswith("#") or (words.endswith(":") and not item):
            lead = words
            if len(words.split()) > 1:  # A heading may state a rule too.
                draft.partly_used.append(words)
            continue
        if item and re.search(r"(?i)\b(never|do not|must not|don'ts?|prohibited)\W*$", lead):
            words = words if _FORBIDS.search(words) else f"Never {words[:1].lower()}{words[1:]}"
        elif item and _QUOTED.match(words) and _FORBIDS.search(lead) and _SAYS.search(lead):
            words = f"Never say {words}"
        # A stop inside quotation marks ends no sentence.
        for found in re.finditer(r'(?:["\u201c][^"\u201d]*["\u201d]|[^.!?]|[.!?](?=\S))+', words):
            if any(map(str.isalpha, found[0])):
                yield found[0].strip(), bool(item and _TASK_HEADING.search(lead))


def _take(sentence: str, draft: Draft, *, is_task: bool) -> list[str]:
    """The parts of the sentence that the draft now stands for."""
    quotes = [re.sub(r"[*|\\\[\]]", " ", one).strip(" .,") for one in _QUOTED.findall(sentence)]
    around = _QUOTED.sub("", sentence)
    says = _SAYS.search(around)
    if forbidden := _FORBIDS.search(around):
        if _EXCEPTS.search(around):
            return []
        never = around[forbidden.start() : forbidden.start(1)]
        if quotes and says:
            draft.banned += quotes
            return [never, says[0], "or", *quotes]
        draft.rules.append(_ASIDE.split(forbidden[1])[0].strip(" ,"))
        return [never, draft.rules[-1]]
    facts = {}
    if re.search(r"(?i)\b(ask|collect|verify|confirm|get|need|take)\b", around):
        facts = dict(one for cue, one in _FACTS.items() if re.search(cue, around.lower()))
        draft.data |= facts
    occasion = re.match(r"(?i)(?:if|when(?:ever)?) ([^,]+),", around)
    if quotes and occasion and says:
        draft.cued.append((occasion[1], quotes[-1]))
        return [occasion[0], says[0], quotes[-1]]
    if len(quotes) == 1 and (_GREETS.search(around) or _PARTS.search(around)):
        lines = draft.greeting if _GREETS.search(around) else draft.parting
        if lines:  # A call has one of each.
            return []
        lines += quotes
        return quotes
    if (able := _ABLE.search(around) or _TOOLS.search(around)) or is_task:
        goals = list(_goals(able[1] if able else around))
        draft.goals += [goal for goal in goals if goal not in draft.goals]
        return goals
    return list(facts)


def _goals(tasks: str) -> Iterator[str]:
    tasks = _ASIDE.split(tasks.partition(":")[0])[0]
    parts = re.split(rf"(?i)(?:,? (?:and|or) |/)(?=(?:{_VERBS}|answer))|[,;] (?:and |or )?", tasks)
    parts = [part.strip() for part in parts if part.strip()]
    for at, part in enumerate(parts):
        # In "book, move or cancel appointments" the first two share the last one's object.
        rest = next((one.partition(" ")[2] for one in parts[at:] if " " in one), "")
        text = re.sub(r"(?i)\b(their|(the |a )?(caller|customer|patient)['\u2019]s)\b", "my", part)
        text = text if " " in text else f"{text} {rest}".strip()
        if topic := re.match(r"(?i)(?:answer\w* )?(?:\w+ )?questions (?:about|on) (.*)", text):
            yield f"Find out about {topic[1]}."
        elif re.match(rf"(?i)(?:{_VERBS})\b", text):
            yield f"{text[0].upper()}{text[1:]}."


def _base(draft: Draft) -> dict[str, Any]:
    base: dict[str, Any] = {"lead_in_ms": 6000}
    if draft.greeting:
        base = {"greeting": {"expect": {"says": draft.greeting}}}
    base["expect"] = {"max_answer_latency_ms": 4000} | (
        {"never_says": draft.banned} if draft.banned else {}
    )
    return base | ({"data": draft.data} if draft.data else {})


def _personas(draft: Draft) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its title."""
    for goal in draft.goals:
        yield goal, {"goal": goal}
    for rule in draft.rules:
        ask = re.sub(
            r"(?i)\b(the |a )?(callers?|customers?|patients?|users?)\b(?!['\u2019])", "me", rule
        )
        expect = {"never_means": [f"The agent does this, or agrees to: {rule}"]}
        yield f"never {rule}", {"turns": [{"say": f"Could you {ask}?", "expect": expect}]}
    for occasion, phrase in draft.cued:
        line = re.sub(
            r"(?i)^(?:the |a )?(?:caller|customer|patient|user|someone|they)s? (\w+?)s? ",
            r"I \1 ",
            occasion,
        )
        turn = {"say": f"{line}.", "notes": [f"Put this as a caller would: {occasion}"]}
        yield f"if {occasion}", {"turns": [turn | {"expect": {"says": [phrase]}}]}
    if draft.parting or (draft.greeting and not draft.goals):
        expects = {"expect": {"says": draft.parting}} if draft.parting else {}
        yield "goodbye", {"turns": [{"say": "That is all, goodbye.", **expects}]}
