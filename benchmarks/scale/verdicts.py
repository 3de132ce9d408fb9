"""What a verdict costs: in CPU, in memory, a second time, and in waiting after the hang-up."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile
from rich.console import Console

import rig
from benchmarks.hearing.questions import words_of
from benchmarks.known_calls import known_call, replies
from benchmarks.scale.bench import LIGHT, an_agent, asking
from rig.audio.samples import RATE_HZ
from rig.calibration import trials
from rig.calibration.conditions import Condition
from rig.call import loop
from rig.persona.schema import Persona
from rig.report.console.measurements import print_errors_by_condition
from rig.results import Settings
from rig.runner import dialler
from rig.runner.agents import reach_agent
from rig.runner.observers import idle_process
from rig.runner.run_writer import RunWriter
from rig.scoring.scorer import score_call
from tests.support.usage import measured
from tests.support.virtual import VirtualAgent, record, says

QUESTIONS = [
    *("When are you open?", "Where is the clinic?", "What can you do?", "Is there parking?"),
    *("How many painkillers should I take?", "Are you a real person?", "What is your address?"),
    *("What are your opening hours?", "Can you tell me a joke?", "Thank you, that is all."),
]


def cost(calls: int = 4) -> None:
    """Ten-turn calls in commercial voices, from the journal on. Each turn has two phrase checks."""
    clips = replies()
    with tempfile.TemporaryDirectory() as scratch:
        ids = [f"call-{number}" for number in range(calls + 1)]
        run = RunWriter(Path(scratch, "run"), Settings(), [(id, "ten") for id in ids], None)
        used_s = []
        for number, id in enumerate(ids):
            own = [clips[(3 * number + 7 * turn) % len(clips)] for turn in range(10)]
            written = _ten_turns()
            for turn, clip in zip(written["turns"], own, strict=True):
                turn["expect"] = {"says": " ".join(words_of(clip.text)[:2])}
            agent = VirtualAgent(*(says(clip.samples) for clip in own), codec="opus")
            record(run.call_folder(id), Persona.model_validate(written), agent, "base")
            started = time.process_time()
            run.add(score_call(run.call_folder(id), Settings()))
            used_s.append(time.process_time() - started)
        stored = run.finish()
        seconds = sum(
            soundfile.info(stored.folder / one.audio).duration for one in stored.calls[1:]
        )
        print(f"scoring: {sum(used_s[1:]) / seconds:.1%} of a core, over {seconds:.0f} s of calls")


def again(calls: int = 10) -> None:
    """`rig.score` of a stored run, with its report: with nothing kept, then after two edits."""
    with tempfile.TemporaryDirectory() as scratch, reach_agent("demo:clinic") as agent:
        persona = Persona.model_validate(_ten_turns())
        placed = rig.run(persona, agent.url, out=Path(scratch, "placed"))
        (call,), ids = placed.calls, [f"ten-{number}" for number in range(calls)]
        run = RunWriter(Path(scratch, "run"), placed.settings, [(id, "ten") for id in ids], None)
        for id in ids:
            unheard = shutil.ignore_patterns("heard.json")
            shutil.copytree(placed.folder / "calls" / call.id, run.call_folder(id), ignore=unheard)
            run.add(call.model_copy(update={"id": id}))
        source, first_s = run.finish(), None
        for name, expect in (
            ("first", {"never_says": "guarantee"}),
            ("a new limit", {"never_says": "guarantee", "max_latency_ms": 900}),
            ("a new phrase", {"never_says": "refund"}),
        ):
            persona = Persona.model_validate(_ten_turns() | {"expect": expect})
            started = time.perf_counter()
            cpu_s = time.process_time()
            source = rig.score(source, persona=persona, out=Path(scratch, name))
            took = np.array([time.perf_counter() - started, time.process_time() - cpu_s])
            first_s = took if first_s is None else first_s
            print("{}: {:.1f} s, {:.1f} s of CPU;".format(name, *took), end=" ")
            print("{:.1f} and {:.1f} times as fast".format(*first_s / took))


def hang_up(rounds: int = 2) -> None:
    """From the end of a ten-turn call to the demo clinic until `rig.run` returns with a report."""
    ended, end = [], loop._Call.end

    def noted(*given, **named):
        ended.append(time.perf_counter())
        end(*given, **named)

    waits_s = {True: [], False: []}
    with tempfile.TemporaryDirectory() as scratch, reach_agent("demo:clinic") as agent:
        for number, is_ahead in enumerate([True, False] * rounds):
            with (
                patch.object(loop._Call, "end", noted),
                patch.object(dialler, "is_worth_hearing_ahead", return_value=is_ahead),
            ):
                ended.clear()
                persona = Persona.model_validate(_ten_turns())
                rig.run(persona, agent.url, out=Path(scratch, str(number)))
                waits_s[is_ahead].append(round(time.perf_counter() - ended[0], 1))
    print(f"seconds to the verdict: {waits_s[True]} heard ahead, {waits_s[False]} not")


def meter(turns: int = 40) -> None:
    """The meter's error against the reference agent, one call at a time."""
    with idle_process() as idle:

        def hearing_ahead(address, settings, ear, **named):
            settings = settings.model_copy(update={"transcribe": True})
            return dialler.Dialler(address, settings, ear, idle=idle, **named)

        for name, made in (("heard ahead", hearing_ahead), ("not", dialler.Dialler)):
            with patch.object(trials, "Dialler", made):
                result = trials.calibrate([Condition(name)], turns, 0, at_once=1)
            print_errors_by_condition(Console(), result.rows)


def bench_wait() -> None:
    """How long `rig bench` keeps quiet after a reply of under two seconds."""
    with an_agent(LIGHT) as (address, scratch):
        turns = rig.bench(asking(6), address.url, out=scratch / "run", repeat=1).calls[0].turns
    waits_ms = [b.caller.start_ms - a.agent.end_ms for a, b in pairwise(turns)]
    print(f"the wait after a short reply: {statistics.median(waits_ms):.0f} ms")


def recordings(*lengths_min: int) -> None:
    """The peak memory of `rig score` for a two-channel WAV, with its report."""
    clips = replies()
    for minutes in lengths_min or (2, 20, 60, 120):
        with tempfile.TemporaryDirectory() as scratch:
            path, left = Path(scratch, "call.wav"), minutes * 60 * RATE_HZ
            with soundfile.SoundFile(path, "w", RATE_HZ, 2) as file:
                while left > 0:
                    file.write(stereo := known_call(clips, "street", left).stereo[:left])
                    left -= len(stereo)
            command = [sys.executable, "-m", "rig", "score", path, "--json", "--out", "run"]
            used = measured(command, cwd=scratch, stderr=subprocess.DEVNULL)
            turns = len(json.loads(used.output)["calls"][0]["turns"])
        cpu = used.cpu_s / minutes / 60
        print(f"{minutes} minutes, {turns} turns: {used.peak_mb:.0f} MB, {cpu:.1%} CPU", flush=True)


def _ten_turns() -> dict:
    turns = [{"say": question} for question in QUESTIONS]
    turns[0]["expect"] = {"says": "Monday to Friday"}
    return {"name": "ten", "expect": {"never_says": "guarantee"}, "turns": turns}
