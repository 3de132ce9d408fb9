"""A persona that answers in any order, against the demo restaurant. About 25 minutes.

.venv/bin/python -m benchmarks.gate [bookings|faults|promptness|meter]...

bookings and faults run on the virtual clock, with real speech and real hearing on both sides.
promptness and meter are live calls over WebRTC, and want a quiet machine.
"""

import argparse
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from rich.console import Console

import rig
from rig.calibration.conditions import standard_conditions
from rig.calibration.trials import calibrate
from rig.report.console.measurements import print_errors_by_condition
from tests.support.demo_call import DemoConnection
from tests.support.virtual import virtual_call

PERSONA = "book-a-table"


def book(fault: str | None, count: int, seed: int) -> None:
    persona, verdicts = rig.load_persona(PERSONA), Counter[str]()
    for number in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            line = DemoConnection("restaurant", fault, 1000 * seed + number)
            call = virtual_call(
                Path(scratch, f"{PERSONA}-{number}"), persona, line, model="base", seed=seed
            )
        verdicts[str(call.verdict)] += 1
        if call.verdict != ("fail" if fault else "pass"):
            checks = [*call.checks, *(check for turn in call.turns for check in turn.checks)]
            print(
                f"  {call.id}: {call.verdict}",
                *(c.detail for c in checks if c.verdict != "pass"),
                sep="\n    ",
            )
            for turn in call.turns:
                print(
                    "     ",
                    turn.meta.get("caller_text"),
                    "|",
                    turn.agent and turn.agent.heard,
                    flush=True,
                )
    print(f"{fault or 'healthy'}: {dict(verdicts)}", flush=True)


def promptness(count: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = rig.run(PERSONA, "demo:restaurant", out=scratch, repeat=count, seed=seed)
    waits_ms = [
        after.caller.start_ms - before.agent.end_ms
        for call in run.calls
        for before, after in pairwise(call.turns)
        if not after.id.isdigit() and before.agent and after.caller and after.caller.start_ms
    ]
    p50, p95 = np.percentile(waits_ms, [50, 95])
    print(f"From a last word to its answer: p50 {p50:.0f} ms, p95 {p95:.0f} ms, of {len(waits_ms)}")
    print(f"These live calls: {dict(Counter(str(call.verdict) for call in run.calls))}")


def meter(turns: int, seed: int) -> None:
    clean = standard_conditions()[0]
    rows = [
        calibrate([clean], turns, seed, listening=listening)
        .rows[0]
        .model_copy(update={"condition": name})
        for name, listening in (("following a script", False), ("hearing each reply live", True))
    ]
    print_errors_by_condition(Console(width=100), rows)


parts = {
    "bookings": lambda seed: book(None, 50, seed),
    "faults": lambda seed: [book(fault, 10, seed) for fault in ("wrong-day", "books-twice")],
    "promptness": lambda seed: promptness(4, seed),
    "meter": lambda seed: meter(40, seed),
}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--seed", type=int, default=4, help="those before it were used in tuning")
given = parser.parse_args()
for name in given.parts or parts:
    parts[name](given.seed)
