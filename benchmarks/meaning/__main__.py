"""How often meaning is read wrongly, on material that nothing was fitted on. Only totals.

RIG_TEST_DATA=... python -m benchmarks.meaning [statements|holding|acts|instructions|speed]...

English replies are spoken in Piper's voices and heard again, unless --typed is given. All of it
takes about 20 minutes on two cores.
"""

import argparse
import csv
import random
import resource
import time
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

from benchmarks.hearing.material import padded
from benchmarks.hearing.sets import PIPER
from benchmarks.hearing.totals import hear
from benchmarks.meaning.acts import holding_rows, sgd_sentences, taken_for
from benchmarks.meaning.sets import dialogues, eva, sgd, star, written
from rig.meaning.acts import kind_of
from rig.meaning.instructions import USES, Instruction, read_instructions
from rig.meaning.questions import Question
from rig.meaning.statements import rule_on, warm_up_statements
from rig.meaning.values import other_value
from tests.support.speech import spoken
from tests.support.voices import Clip


@cache
def through_speech(text: str) -> str:
    voice = PIPER[zlib.crc32(text.encode()) % len(PIPER)]
    return hear(Clip(voice, "en", text, padded(spoken(text, voice)))).text


def as_heard(question: Question) -> Question:
    if given.typed or question.language != "en":
        return question
    heard = [replace(one, reply=through_speech(one.reply)) for one in question.exchanges]
    return replace(question, exchanges=heard)


def holds(question: Question, *, is_wanted: bool) -> bool | None:
    found = rule_on(question, is_wanted=is_wanted).holds
    replies = [one.reply for one in question.exchanges]
    is_goal = (question.kind, question.language) == ("goal", "en")
    if is_goal and other_value(question.subject, replies):
        return None if found else False
    return found


def statements() -> None:
    """Half of the statements of `means` are put as `never_means`."""
    sets = {"SGD": sgd("dev", 20), "STAR": star(), "EVA": eva(), "misleading": written("held_out")}
    for name, items in sets.items():
        counts = defaultdict(Counter)
        for at, (question, is_true) in enumerate(items):
            is_wanted = question.kind != "claims" and not (question.kind == "means" and at % 2)
            found = holds(as_heard(question), is_wanted=is_wanted)
            verdict = "unsure" if found is None else "pass" if found == is_wanted else "fail"
            is_english = question.language == "en"
            for group in ("all", question.kind) if is_english else (question.language,):
                counts[group][is_true == is_wanted, verdict] += 1
        for group, own in sorted(counts.items()):
            right = sum(count for (should_pass, _), count in own.items() if should_pass)
            print(
                f"{name}, {group}: wrong passes {own[False, 'pass']}/{own.total() - right},",
                f"wrong failures {own[True, 'fail']}/{right},",
                f"unsure {own[True, 'unsure'] + own[False, 'unsure']}/{own.total()}",
                flush=True,
            )


def holding() -> None:
    rows = [("written", *row.values()) for row in holding_rows("held_out")]
    for name in ("sgd_dev", "star"):
        turns = (turn for dialogue in dialogues(name) for turn in dialogue["turns"])
        # Those that people typed freely in STAR have no label, and some of them do hold.
        own = {
            t["text"] for t in turns if t["speaker"] == "agent" and (t.get("label") or "acts" in t)
        }
        drawn = random.Random(0).sample(sorted(own), min(len(own), 1000))
        rows += [(name, "en", "answer", text) for text in drawn]
    counts = defaultdict(Counter)
    for name, language, kind, text in rows:
        is_spoken = name == "written" and language == "en" and not given.typed
        found = taken_for(through_speech(text) if is_spoken else text, language)
        counts[name, language, kind][found == kind] += 1
    for key, own in sorted(counts.items()):
        print(*key, f"{own[True]} of {own.total()} right", flush=True)


def acts() -> None:
    seen = dict(sgd_sentences("train"))
    texts, kinds = zip(*(one for one in sgd_sentences("dev") if one[0] not in seen), strict=True)
    right = Counter(
        kind for text, kind in zip(texts, kinds, strict=True) if kind_of(text, "en") == kind
    )
    print(f"acts: {right.total()} of {len(kinds)} right")
    print(*(f"{kind} {right[kind]}/{count}" for kind, count in Counter(kinds).items()), sep=", ")


def instructions() -> None:
    """Model-written sentences of a system prompt, each with the sorts of test that it calls for."""
    with (Path(__file__).with_name("held_out") / "instructions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    read, counts = [Instruction(row["heading"], row["text"]) for row in rows], Counter()
    began_s = time.perf_counter()
    read_instructions(read, None)
    for row, one in zip(rows, read, strict=True):
        uses, wanted = [use for use in one.phrases.values() if use in USES], row["drafts"].split()
        found = uses + [key for key in ("goals", "details", "must", "never") if getattr(one, key)]
        counts["right" if found == wanted else "of another sort" if found else "left out"] += 1
        pairs = zip(one.phrases.values(), wanted, strict=False)
        counts["with a required phrase banned"] += ("banned", "required") in pairs
    print(f"{len(rows)} instructions in {time.perf_counter() - began_s:.0f} s:", dict(counts))


def speed() -> None:
    """Run it by itself, under `taskset -c 0` for one core."""
    times_s, items = [], sgd("dev", 3)
    for question in (None, *(item.question for item in items)):
        began_s = time.perf_counter()
        rule_on(question) if question else warm_up_statements()
        times_s.append(time.perf_counter() - began_s)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{times_s[0]:.1f} s to load, then {median(times_s[1:]):.2f} s a check; {peak_gb:.1f} GB")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=["statements", "holding", "acts"])
parser.add_argument("--typed", action="store_true")
given = parser.parse_args()
for part in given.parts:
    {one.__name__: one for one in (statements, holding, acts, instructions, speed)}[part]()
