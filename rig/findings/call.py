"""All the findings of a call, and the checks that a persona makes of them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rig.audio.placement import Placed
from rig.audio.samples import Span
from rig.checks.scene import Scene
from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.findings import pace, rate, sound, words
from rig.findings.finding import Finding
from rig.persona.schema import Persona
from rig.persona.steps import ASKING
from rig.recording.messages import AGENT_TEXT

_OF_WORDS = ("repeated_reply", "markup", "wrong_rate")
_OF_OWN_TEXT = ("text_mismatch", "stale_audio", "clipped_start", "cut_off", "no_audio")


def find_all(scenes: Sequence[Scene], received: Sequence[Placed]) -> list[Finding]:
    """`received` are the agent's packets, where they are known."""
    if not scenes:
        return []
    findings = [*pace.find_overlaps(scenes), *pace.find_growing_lag(scenes)]
    findings += [*sound.find_clipped_start(scenes), *rate.find_wrong_rate(scenes)]
    losses = sound.losses_in(received) if received else None
    for scene in scenes:
        findings += [*pace.find_silences(scene), *sound.find_flaws(scene, losses)]
        findings += words.find_in_words(scene)
    for before, scene in pairwise(scenes):
        findings += words.find_stale_audio(before, scene)
    return sorted(findings, key=lambda finding: finding.start_ms)


def check_findings(
    persona: Persona, findings: Sequence[Finding], scenes: Sequence[Scene]
) -> Iterator[Check]:
    """A kind that could not be looked for is unsure if the persona names it, and else left out."""
    for kind in (kind for kind, rule in persona.finding_rules.items() if rule == "fail"):
        if own := [finding for finding in findings if finding.kind == kind]:
            first, others = own[0], f" (and {len(own) - 1} more)" * (len(own) > 1)
            detail = f"at {clock(first.start_ms)}, {first.detail}{others}"
            yield judged("findings", kind, Verdict.FAIL, detail, Span(first.start_ms, first.end_ms))
        elif not (lack := _lacking(kind, scenes)):
            yield judged("findings", kind, Verdict.PASS, "not found")
        elif kind in persona.findings and any(scene.heard for scene in scenes):
            yield judged("findings", kind, Verdict.UNSURE, f"it takes {lack} to find")


def _lacking(kind: str, scenes: Sequence[Scene]) -> str | None:
    if kind in (*_OF_WORDS, *_OF_OWN_TEXT) and not any(scene.heard for scene in scenes):
        return "a transcript"
    if kind in _OF_OWN_TEXT and not any(scene.agent_text for scene in scenes):
        return f"the agent's own {AGENT_TEXT}"
    timed = sum(scene.step.kind in ASKING and bool(scene.turn.latency) for scene in scenes)
    return "more turns" if kind == "growing_lag" and timed < pace.FEWEST_TURNS else None
