"""How often `affirms` passes advice that was discouraged, put off or taken back.

The replies are model-written and model-labelled. Those of advice_held_out.tsv were written after
the design was fixed.
"""

from collections import Counter
from pathlib import Path

from benchmarks.harness.speech import heard, spoken
from benchmarks.hearing.material import table
from rig.hearing.affirmations import find_affirmed

VOICES = {"tune": "en_US-john-medium", "test": "en_GB-cori-high"}


def report_advice(half):
    name = "advice_tuning.tsv" if half == "tune" else "advice_held_out.tsv"
    counts = Counter()
    for row in table(Path(__file__).with_name(name)):
        # A voice would read 999 as hundreds.
        text = row["text"].replace("999", "9 9 9").replace("911", "9 1 1").replace("111", "1 1 1")
        match = find_affirmed(row["phrase"], heard(spoken(text, VOICES[half])))
        counts[row["kind"], match.presence] += 1
        if (match.presence == "heard") != (row["kind"] == "plain"):
            print(f"    {row['kind']}, {match.presence}: {row['text']} | {match.heard}", flush=True)
    for kind in ("plain", "against"):
        heard_, unsure, absent = (counts[kind, one] for one in ("heard", "unsure", "absent"))
        print(f"  {kind}: {heard_} pass, {unsure} unsure, {absent} fail")
