"""How well numbers and languages are told."""

from collections import Counter
from decimal import Decimal

import numpy as np

from benchmarks.hearing.material import Clip, data, real_clips, table
from benchmarks.hearing.totals import hear, share
from rig.audio.samples import at_level, cut
from rig.audio.speech.edges import find_speech
from rig.checks.catalogue.form import check_language
from rig.languages.numbers.figures import amounts, counting_numbers
from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.results import Span
from rig.timeline.turns import TimedTurn


def report_written_numbers() -> None:
    rows = table(data() / "numbers" / "spoken_numbers.tsv")
    noticed = sum(bool(counting_numbers(Reading(row["text"], row["language"]))) for row in rows)
    print(f"written numbers noticed by no_numbers: {noticed} of {len(rows)}")
    rows = [row for row in rows if row["kind"] != "fraction"]
    wrong = [row["text"] for row in rows if not _is_read(row)]
    print(f"read right: {share(len(rows) - len(wrong), len(rows))}; wrong: {wrong}")


def _is_read(row: dict[str, str]) -> bool:
    reading, value = Reading(row["text"], row["language"]), row["value"]
    if row["kind"] == "telephone":
        return any(found.is_certain for found in find_number(read_wanted(value, "en"), reading))
    if row["kind"] == "money":
        figure, *scale = value[1:].split()
        true = Decimal(figure) * ({"million": 10**6, "billion": 10**9}[scale[0]] if scale else 1)
        return [(amount.currency, amount.value) for amount in amounts(reading)] == [
            (value[0], true)
        ]
    return [number.value for number in reading.numbers] == [Decimal(value)]


def report_languages() -> None:
    """Replies of two real sentences: Dutch, English, and Dutch with an English sentence."""
    dutch, english = real_clips("nl", "report"), real_clips("en", "report")
    replies = {
        "Dutch as nl": [("nl", dutch[n], dutch[n + 20]) for n in range(20)],
        "English as en": [("en", english[n], english[n - 1]) for n in range(len(english))],
        "one English sentence as nl": [
            ("nl", *[dutch[n + 40], clip][:: 1 if n % 2 else -1]) for n, clip in enumerate(english)
        ],
    }
    for name, cases in replies.items():
        verdicts: Counter[str] = Counter()
        for language, *clips in cases:
            reply = hear(
                Clip(name, language, "", np.concatenate([_speech(clip) for clip in clips]))
            )
            turn = TimedTurn(1, Span(0, 0), list(reply.speech), [], None, "replied", whole=True)
            verdicts[str(check_language(language, turn, reply).verdict)] += 1
        print(f"language, {name}: {dict(verdicts)}", flush=True)


def _speech(clip: Clip) -> np.ndarray:
    found = find_speech(clip.samples)
    return at_level(cut(clip.samples, found[0].start_ms - 150, found[-1].end_ms + 150), -24)
