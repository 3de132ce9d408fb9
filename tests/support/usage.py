"""What a command costs, with all the processes that it starts."""

import contextlib
import itertools
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Usage:
    output: str
    cpu_s: float
    wall_s: float
    peak_mb: float
    """The highest sum of resident sizes, read 50 times a second."""


def measured(command, **options) -> Usage:
    def cpu_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before_s, started, peak = cpu_s(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, **options)
        family = [process]
        for look in itertools.count():
            if process.poll() is not None:
                break
            with contextlib.suppress(psutil.Error):
                family = family if look % 25 else [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family if one.is_running()))
            time.sleep(0.02)
        output.seek(0)
        if process.returncode == 2 or process.returncode < 0:
            raise subprocess.CalledProcessError(process.returncode, command, output.read())
        return Usage(output.read(), cpu_s() - before_s, time.perf_counter() - started, peak / 1e6)
