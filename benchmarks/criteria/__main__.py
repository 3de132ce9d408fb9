"""How often the reader is wrong about a criterion in plain words, on text.

.venv/bin/python -m benchmarks.criteria [tuning|held_out]...
"""

import sys
from collections import Counter
from pathlib import Path

import yaml

from rig.hearing.reader import Reader
from rig.hearing.statements import Exchange, rule_on
from rig.languages.demands import demands_in
from rig.results.verdicts import verdict_of

reader = Reader()
for name in sys.argv[1:] or ["tuning", "held_out"]:
    counts = Counter()
    for item in yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_bytes()):
        demands = demands_in(item["criterion"])
        for label, reply in ((key, one) for key in ("met", "unmet") for one in item[key]):
            ruling = demands and rule_on(demands, [Exchange(item["caller"], reply)], reader)
            counts[label, verdict := verdict_of(ruling and ruling.holds)] += 1
            if verdict != ("pass" if label == "met" else "fail"):
                print(f"  {label}, {verdict}: {item['criterion']} | {reply}", flush=True)
    for label in ("met", "unmet"):
        print(name, label, {one: counts[label, one] for one in ("pass", "unsure", "fail")})
