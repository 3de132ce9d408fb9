"""Which findings decide a call's verdict, and the checks that say so."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from rig.persona.schema import FindingKind
from rig.results.run import Finding
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.scoring.findings.blind_spots import BlindSpot

KINDS: tuple[str, ...] = get_args(FindingKind)
# A healthy agent shows these too, or the network is to blame. A caller would call all else a fault.
REPORTS = (
    "overlap",
    "packet_loss",
    "dead_air",
    "growing_lag",
    "early_audio",
    "voice_changed",
    "asked_again",
    "language_changed",
    "digits_as_amount",
)


def rule_for(kind: str, asked: Mapping[str, str]) -> str:
    """`fail`, `report` or `mute`. `asked` is the persona's `findings`."""
    return asked.get(kind) or asked.get("all") or ("report" if kind in REPORTS else "fail")


def check_findings(
    asked: Mapping[str, str], findings: Sequence[Finding], blind_spots: Mapping[str, BlindSpot]
) -> Iterator[Check]:
    """A check for each kind that the persona forbids. Any other is listed only if it is no pass.

    Those that only `all` forbids, and that this agent or call gives no way to look for, share one.
    """
    passed_over: dict[str, list[str]] = {}
    for kind in (kind for kind in KINDS if rule_for(kind, asked) == "fail"):
        own = [finding for finding in findings if finding.kind == kind]
        spot, is_asked = blind_spots.get(kind), kind in asked or "all" in asked
        if own:
            yield _check_found(kind, own)
        elif spot is None:
            if is_asked:
                yield judged("findings", kind, Verdict.PASS, "not found")
        elif spot.is_unsure(is_asked=is_asked, is_named=kind in asked):
            yield judged("findings", kind, Verdict.UNSURE, f"not looked for: {spot.reason}")
        elif is_asked:
            passed_over.setdefault(spot.reason, []).append(kind)
    if passed_over:
        parts = [f"{', '.join(kinds)} ({reason})" for reason, kinds in passed_over.items()]
        yield judged("findings", "all", Verdict.PASS, f"not looked for: {'; '.join(parts)}")


def is_passed_over(check: Check) -> bool:
    """Whether it only names kinds that were not looked for, and so says nothing of the agent."""
    return (check.check, check.subject) == ("findings", "all")


def unlisted_passes(checks: Sequence[Check], findings: Sequence[Finding]) -> Iterator[Check]:
    """For the faults of which a call's result says nothing, since it had none."""
    named = {finding.kind for finding in findings}
    for check in (check for check in checks if check.check == "findings"):
        named.update(
            re.findall(r"\w+", check.detail) if is_passed_over(check) else [str(check.subject)]
        )
    for kind in KINDS:
        if kind not in named and kind not in REPORTS:
            yield judged("findings", kind, Verdict.PASS, "not found")


def _check_found(kind: str, own: Sequence[Finding]) -> Check:
    first = next((finding for finding in own if finding.sure), own[0])
    others = f" (and {len(own) - 1} more)" if own[1:] else ""
    return judged(
        "findings",
        kind,
        Verdict.FAIL if first.sure else Verdict.UNSURE,
        f"at {clock(first.start_ms)}, {first.detail}{others}",
        Span(first.start_ms, first.end_ms),
    )
