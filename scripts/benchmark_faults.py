"""How often each planted fault is caught and named rightly, and how often health is slandered.

.venv/bin/python -m scripts.benchmark_faults [faults|healthy|live|real]... [--only FAULT]...

faults and healthy run on the virtual clock, and take about an hour on one core. live places one
call for each fault over WebRTC. real lists the findings on the recordings in RIG_TEST_DATA.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile

import rig
from rig.audio.files import read_mono
from rig.audio.samples import RATE_HZ, silence
from rig.runs.importing import score_recordings
from rig.runs.results import Call, Settings
from tests.support.catalogue import CATALOGUE, SUITE, names_in, varied_call
from tests.support.speech import spoken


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
            if name in names_in(call):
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


def real() -> None:
    """Each read sentence is made the answer of a call of its own."""
    data, question = Path(os.environ["RIG_TEST_DATA"]), spoken("When are you open?")
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(data.glob("speech_*/*.flac")):
            agent = np.concatenate([silence(3000), read_mono(path), silence(1000)])
            caller = np.pad(question, (8000, len(agent) - len(question) - 8000))
            soundfile.write(Path(scratch, path.name), np.stack([caller, agent], 1), RATE_HZ)
        # In the one MP3 the caller is on the right.
        sources = [Path(scratch), *sorted((data / "calls").glob("*.[fm][lp]*"))]
        for number, source in enumerate(sources):
            out, channel = Path(scratch, f"run-{number}"), int(source.suffix == ".mp3")
            run = score_recordings(source, out, Settings(model="base"), None, channel)
            print(f"{source.name}: {len(run.calls)} scored")
            for call in run.calls:
                for one in call.findings:
                    print(
                        f"  {call.id} {one.start_ms / 1000:.1f} s {one.kind}: {one.detail}",
                        flush=True,
                    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--only", action="append", choices=CATALOGUE, metavar="FAULT")
parser.add_argument(
    "--calls", type=int, default=20, help="for each fault; five times as many healthy"
)
parser.add_argument("--seed", type=int, default=2000, help="those under 2000 were used in tuning")
given = parser.parse_args()
parts = {part.__name__: part for part in (faults, healthy, live, real)}
for name in given.parts or parts:
    parts[name]()
