"""The cost of the live part of a call."""

import asyncio
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from unittest.mock import patch

import psutil
import soundfile
import soxr
from rich.console import Console

from benchmarks.scale.bench import PLAIN, agent_apart, an_agent, asking
from benchmarks.scale.plain_caller import plain_calls
from rig.calibration import trials
from rig.calibration.conditions import Condition
from rig.call.ear import Ear
from rig.recording.evidence import AUDIO
from rig.recording.journal import JOURNAL, make_recording
from rig.report.console.measurements import print_errors_by_condition
from rig.results import Settings
from rig.runner.dialler import Dialler
from rig.runner.executors.batch import Batch
from rig.runner.executors.workers import LocalWorker
from rig.scoring.scorer import score_call
from rig.system.errors import RigError
from rig.transports.address import Address

TURN_S = 7.0


def concurrent() -> None:
    for calls in (10, 20):
        try:
            _at_once(calls)
        except RigError as error:
            print(f"{calls} at once: {error.message}")


def _at_once(calls: int) -> None:
    with patch.object(trials, "agent_process", agent_apart):
        turns = calls * trials.TURNS_A_CALL
        result = trials.calibrate([Condition(f"{calls} at once")], turns, 0, at_once=calls)
    print_errors_by_condition(Console(), result.rows)


def cpu(calls: int = 5, rounds: int = 3) -> None:
    """Both callers send the same audio to the same agent, in turn."""
    ours, theirs = [], []
    with an_agent(PLAIN, agent_apart) as (address, scratch):
        for folder in (scratch / str(number) for number in range(rounds)):
            batch = _batch(address, calls, turns=3)
            batch.warm_up(Ear())
            started = time.process_time()
            batch.place(folder, Ear())
            used = time.process_time() - started
            kilobytes = (folder / "call-0" / JOURNAL).stat().st_size / 1000
            make_recording(folder / "call-0")
            audio, rate_hz = soundfile.read(folder / "call-0" / AUDIO, dtype="int16")
            stream, seconds = soxr.resample(audio[:, 0], rate_hz, 48_000), len(audio) / rate_hz
            ours.append(used / calls / seconds)
            started = time.process_time()
            asyncio.run(plain_calls(address.url, stream, calls))
            theirs.append((time.process_time() - started) / calls / seconds)
    rig, plain = statistics.median(ours), statistics.median(theirs)
    print(f"of a core a call: rig {rig:.1%}, plain aiortc {plain:.1%}; ratio {rig / plain:.2f}")
    print(f"evidence: {kilobytes / seconds:.0f} kB for each second of a call")


def memory() -> None:
    """The highest resident size of the process that places the call, read each second."""
    with an_agent(PLAIN) as (address, scratch), ThreadPoolExecutor() as threads:
        lengths = [threads.submit(_peak_mb, address, scratch / str(n), n) for n in (3, 30)]
        short, long = (one.result() for one in lengths)
    print(f"memory: ratio {long / short:.2f}")


def _peak_mb(address: Address, folder: Path, minutes: int) -> float:
    with LocalWorker() as worker, ThreadPoolExecutor() as threads:
        worker.prepare(_batch(address, 1, round(minutes * 60 / TURN_S)))
        process = psutil.Process(worker.wait_for(os.getpid))
        placing, peak = threads.submit(worker.place, folder), 0
        while not wait([placing], 1).done:
            peak = max(peak, process.memory_info().rss)
    call = score_call(folder / "call-0", Settings())
    assert call.ended == "finished", call.error
    print(f"a call of {call.turns[-1].agent.end_ms / 60_000:.1f} minutes: {peak / 1e6:.0f} MB")
    return peak / 1e6


def _batch(address: Address, calls: int, turns: int) -> Batch:
    dialler = Dialler(address, Settings(transcribe=False))
    ids = [f"call-{number}" for number in range(calls)]
    return Batch(dialler, {id: dialler.script(id, asking(turns)) for id in ids}, {})
