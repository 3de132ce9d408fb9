"""How the rig scales. Each figure is a ratio from one run, or an error against a known truth.

.venv/bin/python -m benchmarks.scale [PART...]

Of live calls: concurrent, cpu, parallel and memory, which take about 5, 2, 13 and 30 minutes.
Of verdicts: scoring, cost, again, hang_up, meter, bench_wait, recordings and cluster, which take
about 8, 5, 3, 6, 7, 1, 20 and 4. All but the two of memory want two idle cores.
"""

import sys

from benchmarks.scale import cluster, live, verdicts, whole

PARTS = {
    part.__name__: part
    for part in (
        *(live.concurrent, live.cpu, whole.parallel, live.memory, whole.scoring, verdicts.cost),
        *(verdicts.again, verdicts.hang_up, verdicts.meter, verdicts.bench_wait),
        *(verdicts.recordings, cluster.cluster),
    )
}
if __name__ == "__main__":  # Dask's workers import this.
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
