"""All the findings of a call."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from rig.checks.context import Scene
from rig.hearing.answers import notice_end_ms
from rig.results import Finding
from rig.scoring.findings import conversation, figures, missing_words, pace, sound, voice, words


def find_all(scenes: Sequence[Scene], day: date | None) -> list[Finding]:
    """`day` is the call's date, where it is known."""
    if not scenes:
        return []
    if scenes[0].timeline.is_text:
        return sorted(_find_in_transcripts(scenes, day), key=lambda finding: finding.start_ms)
    from_ms = notice_end_ms((s.reply for s in scenes if s.heard), reads_english=scenes[0].is_read)
    findings = [*pace.find_overlaps(scenes), *pace.find_growing_lag(scenes)]
    findings += [*missing_words.find_clipped_start(scenes), *voice.find_wrong_rate(scenes)]
    findings += [*voice.find_voice_change(scenes, from_ms), *sound.find_noise_bursts(scenes)]
    findings += sound.find_fading(scenes)
    for scene in scenes:
        findings += [*pace.find_silences(scene), *sound.find_flaws(scene)]
        findings += [*missing_words.find_cut_off(scene), *words.find_in_words(scene)]
    for before, scene in pairwise(scenes):
        findings += words.find_stale_audio(before, scene)
    if scenes[0].heard:
        findings += _find_in_transcripts(scenes, day)
        findings += voice.find_language_change(scenes, from_ms)
    # Markup that is read out looks like machine text too, and is one fault.
    of_markup = {("machine_text", found.turn) for found in findings if found.kind == "markup"}
    findings = [found for found in findings if (found.kind, found.turn) not in of_markup]
    return sorted(findings, key=lambda finding: finding.start_ms)


def _find_in_transcripts(scenes: Sequence[Scene], day: date | None) -> Iterator[Finding]:
    said = " ".join(f"{scene.step.text} {scene.reply.text}" for scene in scenes)
    years = figures.years_in(said, scenes[0].data.language)
    for scene in scenes:
        yield from figures.find_wrong_weekday(scene, day, years)
        yield from conversation.find_stuck(scene)
    if scenes[0].is_read:
        yield from conversation.find_asked_again(scenes)
        yield from conversation.find_wrong_read_backs(scenes)
        for scene in scenes:
            yield from words.find_machine_text(scene)
            yield from figures.find_digits_as_amount(scene)
