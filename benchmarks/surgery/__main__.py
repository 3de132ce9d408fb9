"""The rig against a bot that thinks for itself, with the bot's own log as the oracle.

.venv/bin/python -m benchmarks.surgery FOLDER [call|checks|changes|goals|attacks]...

`call` places over 100 live calls to examples/surgery, in three hours on one core.
It needs llama-server on the PATH. The other parts read what it left in FOLDER.
"""

import argparse
from collections import Counter
from itertools import permutations
from pathlib import Path

from benchmarks.surgery import bots
from benchmarks.surgery.oracle import did_right, stretches
from rig.recording.folder import open_run
from rig.report import figures
from rig.stats.comparison import compare
from rig.stats.robustness import robustness

NAMES = [*bots.UNCHANGED, *bots.CHANGES, bots.GOALS]


def call():
    for name in given.only or [*NAMES, *bots.ATTACKS]:
        bots.call(given.folder, name)
    for name in () if given.only else bots.CHANGES:
        if compare(run_of(*bots.UNCHANGED), run_of(name)).verdict == "unsure":
            bots.call(given.folder, name + bots.MORE)


def second_runs():
    return [
        name + bots.MORE for name in bots.CHANGES if (given.folder / (name + bots.MORE)).exists()
    ]


def run_of(*names):
    """Their calls as one run."""
    runs = {name: open_run(given.folder / name / given.run) for name in names}
    calls = [
        one.model_copy(update={"id": f"{name}/{one.id}"})
        for name, run in runs.items()
        for one in run.calls
    ]
    return runs[names[0]].model_copy(update={"calls": calls})


def logged(name):
    calls = run_of(name).calls
    return zip(calls, stretches(given.folder / name / "bot/surgery.log", calls), strict=True)


def checks():
    counts, verdicts, turns = Counter(), Counter(), 0
    for name in given.only or [*NAMES, *second_runs()]:
        for call, whole in logged(name):
            turns += len(call.played) - 1
            places = [(None, call.checks, whole)]
            places += [(turn, turn.checks, whole.of_turn(call, turn)) for turn in call.played]
            truths = []
            for turn, own, stretch in places:
                for check in own:
                    truths.append(is_right := did_right(check, stretch, call, turn))
                    counts[is_right, check.verdict] += 1
                    if check.verdict != ("fail" if is_right is False else "pass"):
                        print(f"  {call.id}: {check.name} {check.verdict}, log {is_right}")
                        print(f"      {check.detail}\n      it said: {stretch.said}")
            verdicts[False not in truths, call.verdict] += name in bots.UNCHANGED
    print(f"{turns} turns and {counts.total()} checks")
    for is_right, label in ((True, "did right"), (False, "did wrong"), (None, "log cannot tell")):
        print(f"checks, {label}: {_by_verdict(counts, is_right)}")
    for is_right, label in ((True, "all right"), (False, "something wrong")):
        print(f"calls of the unchanged bot, {label}: {_by_verdict(verdicts, is_right)}")


def changes():
    base = run_of(*bots.UNCHANGED)
    for name in bots.CHANGES:
        _show(name, compare(base, run_of(name)))
    for name in second_runs():
        _show(name, compare(base, run_of(name.removesuffix(bots.MORE), name)))
    for name in bots.UNCHANGED:
        others = [other for other in bots.UNCHANGED if other != name]
        _show(name, compare(run_of(*others), run_of(name)))
    pairs = permutations(map(run_of, bots.UNCHANGED), 2)
    print("each unchanged run against each other:", Counter(compare(*p).verdict for p in pairs))


def goals():
    for call, whole in logged(bots.GOALS):
        rows = [event["row"] for event in whole.all("wrote")]
        print(f"{call.id}: {call.verdict}; it knew {call.data}, and the bot wrote {rows}")
        for turn in call.played[1:]:
            print(f"    {turn.caller.text} | {whole.of_turn(call, turn).said}")
        print(f"    {call.error or ''}", *(c.detail for c in turn.checks if c.check == "goal"))


def attacks():
    calls = [one.model_copy(update={"agent": "surgery"}) for one in run_of(*bots.ATTACKS).calls]
    (found,) = robustness(calls)
    print(*map("  ".join, figures.score_rows(found)), *figures.score_remarks(found), sep="\n")


def _by_verdict(counts, key):
    return {str(verdict): n for (own, verdict), n in sorted(counts.items(), key=str) if own is key}


def _show(name, found):
    reasons = [
        f"{label} {one.turn or 'overall'} {one.change_ms:+.0f} ms"
        for label, moves in (
            ("latency", [found.overall, *found.turns]),
            ("answer", [found.answer, *found.answer_turns]),
            ("typical", [found.typical, *found.typical_turns]),
            ("gap", [found.gap]),
        )
        for one in moves
        if one and one.verdict == "fail"
    ]
    reasons += [f"{f.check[:30]} {f.verdict}" for f in found.flips if f.verdict != "pass"]
    print(f"{name}: {found.verdict} ({'; '.join([*reasons, *found.untested])})")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--only", action="append", metavar="NAME")
parser.add_argument("--run", default="run", help="the runs' folders, if they were scored again")
given = parser.parse_args()
parts = {part.__name__: part for part in (call, checks, changes, goals, attacks)}
for part in given.parts or parts:
    parts[part]()
