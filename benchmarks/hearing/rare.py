"""How often a rare word, a dose or a code gets the wrong verdict."""

from collections import Counter, defaultdict

from benchmarks.harness.voices import Clip
from benchmarks.hearing.phrases import hear
from rig.hearing.exact_phrases import hear_phrase
from rig.languages.terms import Term


def report_cases(cases_of, half, *, is_listed=False):
    """`is_listed` gives every word of the set as the vocabulary."""
    cases = cases_of(half)
    terms = [Term(word) for word in sorted({case.right for case in cases})] if is_listed else ()
    counts = defaultdict(Counter)
    for case in cases[: len(cases) // (1 + is_listed)]:
        transcript = hear(Clip(case.voice, "en", case.text, case.samples), vocabulary=terms)
        for side, phrase, due in (("right", case.right, "heard"), ("wrong", case.wrong, "absent")):
            match = hear_phrase(phrase, transcript)
            line = "by phone" if case.is_by_phone else "wideband"
            for group in ("all", case.kind, line, case.voice):
                counts[side, group][match.presence] += 1
            if match.presence != due and (half == "tune" or match.presence != "unsure"):
                heard = f"{transcript.text!r}, {match.heard!r}"
                print(
                    f"    {side} {phrase} {match.presence}: {case.voice} {line}, {heard}",
                    flush=True,
                )
    for (side, group), own in sorted(counts.items()):
        print(
            f"  {side}, {group}: {own['heard']} pass, {own['unsure']} unsure, {own['absent']} fail"
        )
