"""Sentences with what they do."""

import csv
from pathlib import Path

from benchmarks.meaning.sets import dialogues
from rig.meaning.fillers import Fillers, first_answer
from rig.meaning.sentences import sentences_in

FOLDER = Path(__file__).parent
# By the acts of a turn: what its sentences do.
_BY_ACTS = {
    ("REQUEST",): ["request"],
    ("CONFIRM",): ["read_back"],
    ("OFFER_INTENT",): ["offer"],
    ("INFORM",): ["statement"],
    ("NOTIFY_SUCCESS",): ["done"],
    ("NOTIFY_FAILURE", "REQ_MORE"): ["refusal", "more"],
    ("REQ_MORE",): ["more"],
    ("GOODBYE",): ["farewell"],
}


def holding_rows(name: str) -> list[dict[str, str]]:
    """Whole replies that hold or answer. Model-written and model-labelled."""
    with (FOLDER / f"holding_{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def sgd_sentences(split: str) -> list[tuple[str, str]]:
    """Of the turns in which each sentence has one act."""
    found = {}
    for turn in (turn for one in dialogues(f"sgd_{split}") for turn in one["turns"]):
        acts = tuple(sorted({act for act, *_ in turn["acts"]}))
        offered = ["offer" if "?" in turn["text"] else "statement"]
        kinds = offered if acts == ("OFFER",) else _BY_ACTS.get(acts, [])
        sentences = sentences_in(turn["text"])
        if turn["speaker"] == "agent" and len(sentences) == len(kinds):
            found |= dict(zip(sentences, kinds, strict=True))
    return list(found.items())


def taken_for(text: str, language: str) -> str:
    return "answer" if first_answer(Fillers(language).clauses(text.split())) else "holding"
