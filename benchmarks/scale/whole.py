"""Whole runs: placed at once or one by one, and scored at two sizes."""

import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import soundfile

from benchmarks.scale.bench import LIGHT, an_agent, asking
from rig import run
from rig.report.page import write_report
from rig.results import Run, Settings
from rig.runner.run_writer import RunWriter
from rig.scoring.scorer import score_call
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, record, says


def parallel(calls: int = 20) -> None:
    """With transcription and the report. The agent shares the machine."""
    seconds, verdicts = [], []
    with an_agent(LIGHT) as (address, scratch):
        run(asking(1), address.url, out=scratch / "warm")
        for count in (10, 1):
            started, out = time.perf_counter(), scratch / str(count)
            result = run(asking(3), address.url, out=out, repeat=calls, parallel=count)
            seconds.append(time.perf_counter() - started)
            verdicts.append(_verdicts(result))
            print(f"--parallel {count}: {seconds[-1]:.0f} s; checks: {dict(Counter(verdicts[-1]))}")
    print(
        f"{seconds[1] / seconds[0]:.1f} times faster; same verdicts: {verdicts[0] == verdicts[1]}"
    )


def scoring() -> None:
    """In CPU time, from the journal to the report. With no Whisper, nothing hides the rest."""
    _scored_s("base", 1, 1)
    for model, calls in (("base", 3), (None, 6)):
        # The small case is taken before, between and after, since a machine's speed drifts.
        small = [(calls, 3)] * 4
        groups = [small, [(10 * calls, 3)], small, [(calls, 30)], small]
        used = [fmean(_scored_s(model, *size) for size in group) for group in groups]
        many, long = (used[n] / ((used[n - 1] + used[n + 1]) / 2) for n in (1, 3))
        print(f"model {model}: ten times the calls {many:.1f}, the turns {long:.1f}")


def _scored_s(model: str | None, calls: int, turns: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        first, ids = Path(scratch, "first"), [f"hours-{n}" for n in range(calls)]
        persona = asking(turns).model_copy(update={"lead_in_ms": 200})
        record(first, persona, VirtualAgent(*[says(HOURS)] * turns, codec="opus"), model)
        growing = RunWriter(Path(scratch, "run"), Settings(), [(id, "hours") for id in ids], None)
        for id in ids:
            shutil.copytree(first, growing.call_folder(id))
        started = time.process_time()
        for id in ids:
            growing.add(score_call(growing.call_folder(id), Settings()))
        write_report(result := growing.finish())
        used = time.process_time() - started
        length = soundfile.info(result.folder / result.calls[0].audio).duration
    print(f"  {calls} calls of {length:.0f} s, {result.verdict}: {used / calls / length:.1%} CPU")
    return used


def _verdicts(result: Run) -> list[str]:
    turns = [turn for call in result.calls for turn in call.turns]
    return [str(check.verdict) for turn in turns for check in turn.checks]
