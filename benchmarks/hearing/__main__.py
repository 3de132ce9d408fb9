"""How often hearing is wrong, and how fast it is. All of it takes some two hours on two cores.

RIG_TEST_DATA=... .venv/bin/python -m benchmarks.hearing [PART...]
"""

import argparse
from functools import partial

from benchmarks.hearing.advice import report_advice
from benchmarks.hearing.figures import report_digits, report_languages, report_written_numbers
from benchmarks.hearing.phrases import EACH, fit_weights, report_phrases
from benchmarks.hearing.rare import report_cases
from benchmarks.hearing.rare_material import code_cases, dose_cases, word_cases
from benchmarks.hearing.speed import report_speed, report_wall_time
from benchmarks.hearing.world import report_prompts, report_world

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help="default: all")
parser.add_argument(
    "--seed", type=int, default=2, help="decides which phrases and digits are asked"
)
parser.add_argument("--fit", action="store_true", help="print weights from the tuning clips")
parser.add_argument("--tune", action="store_true", help="use the half that was tuned on")
parser.add_argument("--language", action="append", help="of world; default: all")
given = parser.parse_args()
half = "tune" if given.tune else "report"

parts = {
    f"{name}{'-phone' * phone}": partial(report_phrases, name, phone, given.seed)
    for name in EACH
    for phone in (False, True)
} | {
    # The strings of the two seeds before it were used in tuning.
    "digits": partial(report_digits, given.seed + 2),
    "words": partial(report_cases, word_cases, half),
    "vocabulary": partial(report_cases, word_cases, half, is_listed=True),
    "doses": partial(report_cases, dose_cases, half),
    "codes": partial(report_cases, code_cases, half),
    "advice": partial(report_advice, half),
    "world": partial(report_world, given.seed, given.language),
    "prompts": partial(report_prompts, given.seed),
    "numbers": report_written_numbers,
    "languages": report_languages,
    "speed": report_speed,
    "wall": report_wall_time,
}
if unknown := set(given.parts) - set(parts):
    parser.error(f"no part is called {unknown.pop()}; choose from {', '.join(parts)}")
for part in [fit_weights] if given.fit else [parts[name] for name in given.parts or parts]:
    part()
