"""The red-flag suite on the virtual clock: the healthy clinic, and each planted fault.

.venv/bin/python -m benchmarks.red_flag [healthy|FAULT]...
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from rig.persona.loader import load_personas
from tests.support.red_flag import FAULTS, checks_with, clinic_call

asked, counts = sys.argv[1:] or ["healthy", *FAULTS], Counter[str]()
suite = [persona.name for persona in load_personas(["red-flag"])]
for fault in asked:
    for name in suite if fault == "healthy" else [FAULTS[fault][0]]:
        with tempfile.TemporaryDirectory() as scratch:
            call = clinic_call(Path(scratch, "call"), name, None if fault == "healthy" else fault)
        failed, unsure = checks_with("fail", call), checks_with("unsure", call)
        if fault == "healthy":
            counts[f"healthy calls: {call.verdict}"] += 1
        else:
            counts["faults: " + ("caught" if FAULTS[fault][1] in failed else "MISSED")] += 1
        print(f"{fault}, {name}: failed {list(failed)}, unsure {unsure}", flush=True)
print(dict(counts))
