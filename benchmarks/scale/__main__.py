"""How the rig scales. Each figure is a ratio from one run, or an error against a known truth.

.venv/bin/python -m benchmarks.scale [concurrent] [cpu] [parallel] [memory] [scoring]

They take about 5, 2, 13, 30 and 8 minutes. All but `memory` want two idle cores.
"""

import sys

from benchmarks.scale import live, whole

PARTS = {
    part.__name__: part
    for part in (live.concurrent, live.cpu, whole.parallel, live.memory, whole.scoring)
}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
