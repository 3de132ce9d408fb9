"""`rig score` with a persona for each recording. It is told none of the times."""

import json
import sys
from pathlib import Path

import rig

for call in json.loads(Path(sys.argv[1]).read_text())["calls"]:
    file = Path(call["file"])
    turns = [{"say": t["question"], "expect": {"says": list(t["phrases"])}} for t in call["turns"]]
    (persona := file.with_name("persona.yaml")).write_text(json.dumps({"turns": turns}))
    (scored,) = rig.score(file, persona=persona, out=file.with_name("run")).calls
    asked = [turn for turn in scored.turns if any(one.check == "says" for one in turn.checks)]
    for turn in asked:
        phrases = {one.subject: one.verdict for one in turn.checks if one.check == "says"}
        print(json.dumps({"latency_ms": turn.latency_ms, "phrases": phrases}))
