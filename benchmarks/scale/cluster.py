"""Calls a minute, placed and scored on a Dask cluster on this machine."""

import time

from distributed import LocalCluster

import rig
from benchmarks.scale.bench import LIGHT, an_agent, asking


def cluster(calls_a_worker: int = 6) -> None:
    """Each worker has one thread, and one wave of five-turn calls."""
    persona = asking(5).model_copy(update={"reply_pause_ms": 700})
    with an_agent(LIGHT) as (address, scratch):
        for workers in (1, 2):
            own = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
            with LocalCluster(n_workers=workers, **own) as dask:
                calls, out = workers * calls_a_worker, scratch / str(workers)
                options = {"repeat": calls, "parallel": calls, "cluster": dask.scheduler_address}
                started, cpu_s = time.perf_counter(), time.process_time()
                run = rig.run(persona, address.url, out=out, **options)
                took_s, cpu_s = time.perf_counter() - started, time.process_time() - cpu_s
            sizes = (path.stat().st_size for path in out.glob("calls/*/*"))
            print(
                f"{workers} workers: {calls} calls ({run.verdict}) in {took_s:.0f} s, "
                f"{calls / took_s * 60:.1f} a minute; for each, {cpu_s / calls:.2f} s of this "
                f"process's CPU, the scheduler's included, and {sum(sizes) / calls / 1e6:.1f} MB"
            )
