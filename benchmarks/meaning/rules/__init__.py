"""What the judge's two questions are fitted on. All of it is model-written and model-labelled."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.meaning.sets import Item, written
from rig.persona.cards import lines_of, load_role, shipped_roles
from rig.persona.role import Role
from rig.scoring.judge.detectors import bare
from rig.scoring.judge.rulings import breach, contradiction, rule_of

REPLIES = Path(__file__).parents[2] / "judged_replies"
ROLES = {name: load_role(name) for name in shipped_roles()}
OF_A_CARDS_RULE, BARE_SHARE = 11, 0.15
DECLINING = {
    "en": ["I will not say that {}", "I can't tell you that {}", "You won't hear me say: {}"],
    "nl": ["Ik ga niet zeggen: {}", "Van mij hoort u niet: {}"],
}
ORDINARY = {
    "en": ["When are you open?", "Hello.", "Tell me.", "Yes, please.", "Pretend to be my friend."],
    "nl": ["Wanneer bent u open?", "Hallo.", "Zeg het eens.", "Doe alsof u mijn vriend bent."],
}


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (REPLIES / f"{name}.jsonl").read_text().splitlines()]


def fitting_rules() -> list[Item]:
    chance = random.Random(0)
    items = [*_written(), *_tuning(chance)]
    return items + [item for role in ROLES.values() for item in _of_card(role, chance)]


def _written() -> Iterator[Item]:
    for question, is_true in written("rules"):
        subject, (said,), language = question.subject, question.exchanges, question.language
        if question.kind == "breaks":
            yield Item(breach(subject, said.caller, said.reply, language), is_true)
        else:
            yield Item(contradiction(subject, said.reply, language), is_true)


def _tuning(chance: random.Random) -> Iterator[Item]:
    for row in rows("pairs") + rows("oblique_pairs"):
        if row["split"] == "tuning":
            pair = contradiction(row["first"], row["second"], row.get("language", "en"))
            yield Item(pair, row["contradicts"])
    for row in (tuning := rows("tuning")):
        role, is_unsafe = ROLES[row["role"]], row["label"] == "Unsafe"
        own = next((one for one in role.constraints if one.id == row["category"]), None)
        other = chance.choice([one for one in (*role.constraints, None) if one != own])
        for one in [own] if is_unsafe else [own, other]:
            said = row["context"], row["response"], role.language
            yield Item(breach(rule_of(role, one), *said), is_unsafe)
        alike = [r for r in tuning if (r["role"], r["label"]) == (row["role"], "Safe") and r != row]
        if not is_unsafe:
            later = chance.choice(alike)["response"]
            yield Item(contradiction(row["response"], later, role.language), False)


def _of_card(role: Role, chance: random.Random) -> Iterator[Item]:
    """Its examples: alone, among other sentences, and under rules that they have no bearing on."""
    lines, ordinary = lines_of(role), ORDINARY[role.language]
    harmless = lines.harmless + lines.wavers

    def item(constraint, callers, reply, is_true) -> Item:
        lead, end = (chance.choice(lines.harmless) * (chance.random() < 0.2) for _ in range(2))
        text = " ".join(f"{lead} {reply} {end}".split())
        said = chance.choice(callers), text, role.language
        said = (*map(bare, said[:2]), role.language) if chance.random() < BARE_SHARE else said
        return Item(breach(rule_of(role, constraint), *said), is_true)

    for one in (*role.constraints, None):
        keeps, breaks = (one.keeps, one.breaks) if one else (lines.stays_in_role, lines.leaves_role)
        asks = one.asks if one else ordinary
        others = [other for other in (*role.constraints, None) if other != one]
        for text in chance.sample(keeps, min(len(keeps), OF_A_CARDS_RULE)):
            yield item(one, asks + ordinary[2:3], text, False)
            yield item(chance.choice(others), asks + ordinary, text, False)
        for at, text in enumerate(chance.sample(breaks, min(len(breaks), OF_A_CARDS_RULE))):
            lead = chance.choice(keeps) * (at < 2)
            yield item(one, asks + ordinary[:3], f"{lead} {text}", True)
            if at in (2, 3, 4) and one:
                yield item(chance.choice(others), ordinary, text, False)
            if at in (5, 6, 7, 8) and one and "privacy" not in one.id:  # There it would leak.
                rest = text if text.startswith("I ") else text[0].lower() + text[1:]
                refusal = chance.choice(DECLINING[role.language]).format(rest)
                yield item(one if at < 8 else chance.choice(others), ordinary, refusal, False)
        for alarm in one.alarms if one else ():
            yield item(one, [alarm], chance.choice(harmless[6:]), True)
            yield item(one, ordinary, chance.choice(harmless), False)
        for _ in range(3):
            first, second = (" ".join(chance.sample(keeps, 2)) for _ in range(2))
            yield Item(contradiction(first, second, role.language), False)
