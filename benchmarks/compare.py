"""How often `rig compare` finds a slowdown, and how often it raises a false alarm. Simulated.

.venv/bin/python -m benchmarks.compare [--trials 1000] [--hosted]

`--hosted` draws real calls to five platforms from RIG_TEST_DATA, and decides as `--against` does.
"""

import argparse
import csv
import math
import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rig.results import Run
from rig.stats.comparison import compare
from rig.stats.latencies import summarise
from rig.stats.sequential import Gate, usual_tolerance_ms

TURNS = 5
BETWEEN_CALLS_MS, WITHIN_CALL_MS = 150, 50


@dataclass(frozen=True)
class Agent:
    calls: int
    flaky: float = 0.1
    """The chance that a turn's check fails, as a real agent's would."""
    spell: float = 0
    """The chance that a whole call is 3 s slower, and of another, that it fails every check."""
    tool: float = 0
    """The chance that the last turn takes 9 s more."""


CASES = {
    "20 calls": (Agent(20), 150),
    "20 calls, with a tool in half of them": (Agent(20, tool=0.5), 300),
    "3 calls": (Agent(3), 3400),
    "3 calls, half of them slow and half failing": (Agent(3, flaky=0, spell=0.5), 3400),
}


def simulated_run(random: np.random.Generator, agent: Agent, slower_ms: float) -> Run:
    calls = []
    for number in range(agent.calls):
        is_slow, is_broken = random.random(2) < agent.spell
        call_ms = random.normal(1000 + slower_ms, BETWEEN_CALLS_MS) + 3000 * is_slow
        turns = []
        for index in range(1, TURNS + 1):
            verdict = "fail" if is_broken or random.random() < agent.flaky else "pass"
            check = {"check": "says", "subject": "x", "verdict": verdict, "detail": ""}
            latency_ms = random.normal(call_ms + 100 * index, WITHIN_CALL_MS)
            latency_ms += 9000 * (index == TURNS and random.random() < agent.tool)
            turn = {"index": index, "id": str(index), "status": "played", "verdict": verdict}
            turns.append(turn | {"latency_ms": latency_ms, "checks": [check]})
        verdict = min(turn["verdict"] for turn in turns)
        call = {"id": f"a-{number}", "persona": "a", "verdict": verdict, "codec": "opus"}
        calls.append(call | {"turns": turns})
    return Run.model_validate({"verdict": "pass", "calls": calls})


def hosted_calls() -> dict[str, list[dict[str, float]]]:
    """By platform, each call's latencies by turn."""
    calls = defaultdict(lambda: defaultdict(dict))
    with Path(os.environ["RIG_TEST_DATA"], "latencies/hosted.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            calls[row["platform"]][row["day"], row["call"]][row["turn"]] = float(row["latency_ms"])
    return {platform: list(own.values()) for platform, own in calls.items()}


def run_of(latencies: list[dict[str, float]], slower_ms: float = 0, **settings: object) -> Run:
    common = {"verdict": "pass", "persona": "a", "codec": "opus"}
    played = {"status": "played", "verdict": "pass"}
    calls = [
        common
        | {
            "id": f"a-{number}",
            "turns": [
                played | {"index": int(id), "id": id, "latency_ms": ms + slower_ms}
                for id, ms in own.items()
            ],
        }
        for number, own in enumerate(latencies)
    ]
    run = Run.model_validate({"verdict": "pass", "calls": calls, "settings": settings})
    return run.model_copy(update={"latency": summarise(run.calls)})


def decide(base: Run, fresh: list[dict[str, float]], tolerances: float) -> tuple[str, int]:
    """The verdict on calls that are slower by so many tolerances, and how many it took."""
    gate, tolerance_ms = Gate(base, len(fresh)), usual_tolerance_ms(base)
    for look in gate.looks:
        new = run_of(
            fresh[:look], tolerances * tolerance_ms, against="a", tolerance_ms=tolerance_ms
        )
        if (verdict := gate.check(new).verdict) != "unsure":
            break
    return str(verdict), look


def hosted(random: np.random.Generator, trials: int, size: int = 20) -> None:
    for platform, calls in hosted_calls().items():
        for tolerances in (0, 1, 2):
            found = []
            for _ in range(trials):
                drawn = [calls[at] for at in random.permutation(len(calls))[: 2 * size]]
                found.append(decide(run_of(drawn[:size]), drawn[size:], tolerances))
            verdicts, counts = zip(*found, strict=True)
            print(
                f"{platform}, slower by {tolerances} tolerances: {dict(Counter(verdicts))}, "
                f"after {np.mean(counts):.1f} calls",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--hosted", action="store_true")
    given, random = parser.parse_args(), np.random.default_rng(1)
    trials = given.trials
    if given.hosted:
        hosted(random, trials)
        return
    for name, (agent, planted_ms) in CASES.items():
        for slower_ms, count in ((0, trials), (planted_ms, trials // 5)):
            verdicts = [
                compare(*(simulated_run(random, agent, ms) for ms in (0, slower_ms))).verdict
                for _ in range(count)
            ]
            share, unsure = (verdicts.count(one) / count for one in ("fail", "unsure"))
            margin = 1.96 * math.sqrt(share * (1 - share) / count)
            found = f"exit 1 in {share:.1%} ± {margin:.1%}, exit 3 in {unsure:.1%}"
            print(f"{name}, +{slower_ms} ms: {found}", flush=True)


if __name__ == "__main__":
    main()
