"""All the findings of a call, and the checks that a persona makes of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rig.audio.placement import Placed
from rig.audio.samples import Span
from rig.checks.scene import Scene
from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.findings import pace, rate, sound, words
from rig.findings.finding import Finding

# These take a transcript.
_OF_WORDS = (
    *("repeated_reply", "markup", "text_mismatch", "stale_audio"),
    *("clipped_start", "cut_off", "wrong_rate"),
)


def find_all(scenes: Sequence[Scene], received: Sequence[Placed]) -> list[Finding]:
    """`received` are the agent's packets, where they are known."""
    if not scenes:
        return []
    findings = [*pace.find_overlaps(scenes), *pace.find_growing_lag(scenes)]
    findings += [*sound.find_clipped_start(scenes), *rate.find_wrong_rate(scenes)]
    for scene in scenes:
        findings += [*pace.find_silences(scene), *sound.find_flaws(scene, received)]
        findings += words.find_in_words(scene)
    for before, scene in pairwise(scenes):
        findings += words.find_stale_audio(before, scene)
    return sorted(findings, key=lambda finding: finding.start_ms)


def check_findings(
    rules: Mapping[str, str], findings: Sequence[Finding], transcribed: bool
) -> Iterator[Check]:
    for kind in (kind for kind, rule in rules.items() if rule == "fail"):
        if own := [finding for finding in findings if finding.kind == kind]:
            first, others = own[0], f" (and {len(own) - 1} more)" * (len(own) > 1)
            detail = f"at {clock(first.start_ms)}, {first.detail}{others}"
            yield judged("findings", kind, Verdict.FAIL, detail, Span(first.start_ms, first.end_ms))
        elif transcribed or kind not in _OF_WORDS:
            yield judged("findings", kind, Verdict.PASS, "not found")
