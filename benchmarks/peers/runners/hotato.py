"""hotato's scan of a recording. By default it lists only gaps over 2 s, so that is lowered."""

import json
import sys
from pathlib import Path

from hotato.scan import scan_recording

for call in json.loads(Path(sys.argv[1]).read_text())["calls"]:
    found = scan_recording(call["file"], min_gap_sec=0.05)["candidates"]
    gaps = [one for one in found if one["kind"] == "long_response_gap"]
    for turn in call["turns"]:
        near = (one for one in gaps if abs(one["t_sec"] * 1000 - turn["caller_ends_ms"]) < 500)
        gap_ms = next((one["durations"]["gap_sec"] * 1000 for one in near), None)
        print(json.dumps({"latency_ms": gap_ms}))
