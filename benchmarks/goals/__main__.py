"""How well a caller with a goal finds its way, among agents that it was not tuned on. Only totals.

RIG_TEST_DATA=... .venv/bin/python -m benchmarks.goals [moves|texts|calls|scripts]... [--count N]

`moves` takes a minute. `texts` follows 200 goals in text, and `calls` places them in real audio
on a virtual clock, at about 8 s each. `--tuning` takes the training set, and shows each miss.
`scripts` has no goal: 30 scripted calls with twenty checks each, on the same dialogues.
"""

import argparse
import contextlib
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import yaml

from benchmarks.goals import turns
from benchmarks.goals.agents import Follower, Task, tasks, with_faults
from benchmarks.goals.scripted import scripts
from rig.call.goals.choice import next_move
from rig.call.goals.moves import Situation
from rig.call.goals.pursuit import thought_of
from rig.demo.agents import find_agent
from rig.languages.caller_words import as_a_wish
from rig.meaning.facts import facts_of
from rig.meaning.fillers import Fillers
from rig.persona.loader import load_persona
from rig.persona.schema import MOST_TURNS_FOR_A_GOAL
from rig.recording.evidence import Chose
from tests.support.demo_call import DemoConnection
from tests.support.virtual import virtual_call


def moves() -> None:
    sets = {"SGD": turns.sgd(SPLIT), "STAR": turns.star(), "model-written": turns.written()}
    sets["Dutch, German, Spanish and French"] = turns.written("other_languages")
    for name, cases in list(sets.items())[: 1 if given.tuning else None]:
        counts = defaultdict(Counter)
        for case in cases:
            move, is_right = turns.move_for(case)
            counts["all"][is_right] += 1
            counts[case.sort][is_right] += 1
            if given.tuning and not is_right:
                print(f"  {case.reply} | {case.data} | {move.kind} {move.about}")
        print(name, *(f"{sort} {own[True]}/{own.total()};" for sort, own in counts.items()))


# Of the caller's lines, by whether they hold a figure that nobody gave it.
INVENTED = Counter()


def digits_of(text: str) -> str:
    return " ".join(re.findall(r"\d+", text))


def followed(task: Task) -> str:
    """How it ends in text, with no check on the report."""
    data = {name: own[0] for name, own in task.persona["data"].items()}
    agent, said = Follower(task), as_a_wish(task.goal)
    situation = Situation(task.goal, facts_of(task.goal, data), "", [], [], today=turns.TODAY)
    while True:
        reply = agent.answer(said)
        so_far = {"said": [*situation.said, said], "heard": [*situation.heard, reply.text]}
        situation = replace(situation, **so_far)
        move, heard = next_move(situation, Fillers("en")), Chose(index=0, move="gap", heard="")
        is_last = len(situation.said) == MOST_TURNS_FOR_A_GOAL
        choice = thought_of(move, situation, heard, is_last=is_last, timeout_ms=0).choice
        if not choice.say:
            end = "reached" if (move.kind, reply.topic) == ("met", "SUCCESS") else choice.move
            if given.tuning and (end == "reached") == bool(task.fault):
                print(end, data, *map("\n  {} -> {}".format, situation.said, situation.heard))
            return {"gap": "caller's error", "limit": "blamed", "done": "left early"}.get(end, end)
        known = " ".join([task.goal, *situation.facts.values(), *situation.heard])
        INVENTED[
            any(digits not in digits_of(known) for digits in digits_of(choice.say).split())
        ] += 1
        said, situation = choice.say, replace(situation, moves=[*situation.moves, move])


def texts() -> None:
    own = tasks(SPLIT)[: given.count]
    print("healthy:", dict(Counter(map(followed, own))))
    print("wrong value:", dict(Counter(followed(replace(one, fault="wrong value")) for one in own)))
    print(f"lines with an invented figure: {INVENTED[True]} of {INVENTED.total()}")


def placed(task: Task) -> str:
    minds = SimpleNamespace(variables={}, new=lambda _: Follower(task))
    agent = replace(find_agent("restaurant"), start=lambda _: contextlib.nullcontext(minds))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "goal.yaml")
        path.write_text(yaml.safe_dump(task.persona | {"greeting": {}}))
        connection = DemoConnection("restaurant", agent=agent)
        call = virtual_call(
            Path(scratch, "call"),
            load_persona(path),
            connection,
            model="base",
            day=str(turns.TODAY),
        )
    checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
    others = [check for check in checks if check.verdict != "pass"]
    if given.tuning and (call.verdict == "pass") == bool(task.fault):
        print(call.verdict, call.error, task.data, [(one.check, one.detail) for one in others])
        for turn in call.played[1:]:
            print(f"    {turn.caller.text}  ->  {turn.agent and turn.agent.heard}", flush=True)
    causes = sorted({one.check for one in others if one.verdict == call.verdict})
    return " by ".join([call.verdict, *causes[:1]])


def calls() -> None:
    own = tasks(SPLIT)[: given.count]
    print("healthy:", dict(Counter(map(placed, own))), flush=True)
    faulty = with_faults(own[: given.count // 4])
    print("faulty:", dict(Counter(f"{task.fault}: {placed(task)}" for task in faulty)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=["moves", "texts"])
parser.add_argument("--count", type=int, default=200)
parser.add_argument("--tuning", action="store_true")
given = parser.parse_args()
SPLIT = "train" if given.tuning else "dev"
for part in given.parts:
    {one.__name__: one for one in (moves, texts, calls, scripts)}[part]()
