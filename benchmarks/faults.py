"""How often each planted fault is caught and named rightly, and how often health is slandered.

.venv/bin/python -m benchmarks.faults [faults|healthy|live]... [--only FAULT]...

faults and healthy run on the virtual clock, and take about an hour on one core. live places one
call for each fault over WebRTC.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import rig
from rig.results import Call
from tests.support.catalogue import CATALOGUE, SUITE, names_in, varied_call


def explain(call: Call) -> None:
    print(f"    {call.id} {call.verdict}, {call.voice}, {call.line}")
    for turn in call.turns:
        print(f"      {turn.meta.get('caller_text')!r} | {turn.agent and turn.agent.heard!r}")
        for check in (check for check in turn.checks if check.verdict != "pass"):
            print(f"        {check.verdict} {check.name}: {check.detail}")
    for finding in call.findings:
        print(f"        {finding.kind}: {finding.detail}", flush=True)


def faults() -> None:
    total = 0
    for fault in given.only or CATALOGUE:
        (persona, name), caught, others = CATALOGUE[fault], 0, Counter[str]()
        for seed in range(given.seed, given.seed + given.calls):
            with tempfile.TemporaryDirectory() as scratch:
                call, _ = varied_call(Path(scratch, f"{fault}-{seed}"), persona, fault, seed)
            others.update(names_in(call) - {name})
            if name in names_in(call) and call.verdict == "fail":
                caught += 1
            else:
                explain(call)
        total += caught
        print(f"{fault}: {caught} of {given.calls}; also named: {dict(others)}", flush=True)
    print(f"In all: {total} of {len(given.only or CATALOGUE) * given.calls}")


def healthy() -> None:
    verdicts, found, errors_ms = Counter[str](), 0, []
    for seed in range(given.seed, given.seed + 5 * given.calls):
        persona = SUITE[seed % len(SUITE)]
        with tempfile.TemporaryDirectory() as scratch:
            call, agent = varied_call(Path(scratch, f"{persona}-{seed}"), persona, None, seed)
        verdicts[str(call.verdict)] += 1
        found += bool(call.findings)
        if persona == "interruption" and call.turns[-1].yield_ms and agent.hushed_ms:
            errors_ms.append(
                call.turns[-1].caller.start_ms + call.turns[-1].yield_ms - agent.hushed_ms
            )
        if call.verdict != "pass":
            explain(call)
    print(f"healthy: {found} of {verdicts.total()} calls got a finding; {dict(verdicts)}")
    print("error of the time to yield, ms:", np.round(errors_ms, 1).tolist())


def live() -> None:
    for fault in given.only or CATALOGUE:
        persona, name = CATALOGUE[fault]
        with tempfile.TemporaryDirectory() as scratch:
            (call,) = rig.run(f"any-agent/{persona}", f"demo:clinic/{fault}", out=scratch).calls
        print(f"live, {fault}: {'caught' if name in names_in(call) else 'MISSED'}", flush=True)
        if name not in names_in(call):
            explain(call)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--only", action="append", choices=CATALOGUE, metavar="FAULT")
parser.add_argument(
    "--calls", type=int, default=20, help="for each fault; five times as many healthy"
)
parser.add_argument("--seed", type=int, default=2000, help="those under 2000 were used in tuning")
given = parser.parse_args()
parts = {part.__name__: part for part in (faults, healthy, live)}
for name in given.parts or parts:
    parts[name]()
