"""How often hearing is wrong, and how fast it is. All of it takes about an hour on two cores.

RIG_TEST_DATA=... .venv/bin/python -m benchmarks.hearing [PART...]
"""

import argparse
from functools import partial

from benchmarks.hearing.figures import report_languages, report_written_numbers
from benchmarks.hearing.speed import report_speed, report_wall_time
from benchmarks.hearing.totals import report_totals
from benchmarks.hearing.world import report_world

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument("--tune", action="store_true", help="use the set that was tuned on")
parser.add_argument("--whisper-only", action="store_true", help="for words")
given = parser.parse_args()
half = "tune" if given.tune else "test"

parts = {
    "words": partial(report_totals, half, whisper_only=given.whisper_only),
    "world": report_world,
    "numbers": report_written_numbers,
    "languages": report_languages,
    "speed": report_speed,
    "wall": report_wall_time,
}
if unknown := set(given.parts) - set(parts):
    parser.error(f"no part is called {unknown.pop()}; choose from {', '.join(parts)}")
for name in given.parts or parts:
    parts[name]()
