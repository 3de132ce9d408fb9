"""All the findings of a call."""

from collections.abc import Sequence
from itertools import pairwise

from rig.checks.context import Scene
from rig.results.run import Finding
from rig.scoring.findings import missing_words, pace, rate, sound, voice, words


def find_all(scenes: Sequence[Scene]) -> list[Finding]:
    if not scenes:
        return []
    findings = [*pace.find_overlaps(scenes), *pace.find_growing_lag(scenes)]
    findings += [*missing_words.find_clipped_start(scenes), *rate.find_wrong_rate(scenes)]
    findings += voice.find_voice_change(scenes)
    for scene in scenes:
        findings += [*pace.find_silences(scene), *sound.find_flaws(scene)]
        findings += [*missing_words.find_cut_off(scene), *words.find_in_words(scene)]
    for before, scene in pairwise(scenes):
        findings += words.find_stale_audio(before, scene)
    return sorted(findings, key=lambda finding: finding.start_ms)
