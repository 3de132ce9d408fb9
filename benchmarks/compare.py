"""How often `rig compare` finds a slowdown, and how often it raises a false alarm. Simulated.

.venv/bin/python benchmarks/compare.py [--trials 2000]
"""

import argparse
import math

import numpy as np

from rig.results.run import Run
from rig.stats.comparison import compare

CALLS, TURNS = 20, 5
BETWEEN_CALLS_MS, WITHIN_CALL_MS = 150, 50
# Each turn has a check that fails by chance, as a real agent's would.
FLAKY = 0.1


def simulated_run(random: np.random.Generator, slower_ms: float) -> Run:
    calls = []
    for number in range(CALLS):
        call_ms = random.normal(1000 + slower_ms, BETWEEN_CALLS_MS)
        turns = []
        for index in range(1, TURNS + 1):
            verdict = "fail" if random.random() < FLAKY else "pass"
            check = {"check": "says", "subject": "x", "verdict": verdict, "detail": ""}
            latency_ms = random.normal(call_ms + 100 * index, WITHIN_CALL_MS)
            turn = {"index": index, "id": str(index), "status": "played", "verdict": verdict}
            turns.append(turn | {"latency_ms": latency_ms, "checks": [check]})
        call = {"id": f"a-{number}", "persona": "a", "verdict": "pass", "codec": "opus"}
        calls.append(call | {"turns": turns})
    return Run.model_validate({"verdict": "pass", "calls": calls})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    random = np.random.default_rng(1)
    for slower_ms in (0, 150):
        verdicts = [
            compare(simulated_run(random, 0), simulated_run(random, slower_ms)).verdict
            for _ in range(trials)
        ]
        share = verdicts.count("fail") / trials
        margin = 1.96 * math.sqrt(share * (1 - share) / trials)
        unsure = verdicts.count("unsure") / trials
        print(f"+{slower_ms} ms: exit 1 in {share:.1%} ± {margin:.1%}, exit 3 in {unsure:.1%}")


if __name__ == "__main__":
    main()
