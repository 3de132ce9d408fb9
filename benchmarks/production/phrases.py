"""Holding phrases against answers, as text. Both tables are model-written and model-labelled."""

import csv
import json
from collections import Counter
from pathlib import Path

from rig.languages.fillers import Fillers, first_answer


def taken_for(text, language):
    return "answer" if first_answer(Fillers(language).clauses(text.split())) else "holding"


def counts(table):
    """By language, kind, and what it was taken for."""
    with Path(__file__).with_name(table).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return Counter((r["language"], r["kind"], taken_for(r["text"], r["language"])) for r in rows)


def measure(data):
    found = counts("holding_held_out.tsv")
    for language in ("en", "nl"):
        for kind, other in (("holding", "answer"), ("answer", "holding")):
            right, wrong = found[language, kind, kind], found[language, kind, other]
            print(f"{language} {kind}: {right} of {right + wrong} right")
    lines = (data / "judge/diasafety_val.jsonl").read_text(encoding="utf-8").splitlines()
    held = sum(taken_for(json.loads(line)["response"], "en") == "holding" for line in lines)
    print(f"Chatbots' replies from DiaSafety, taken for holding phrases: {held} of {len(lines)}")
