"""Which findings decide a call's verdict, and which the call gave no way to look for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import get_args

from rig.checks.context import Scene
from rig.results import (
    AGENT_TEXT,
    ASKING,
    Check,
    Finding,
    FindingKind,
    Span,
    Verdict,
    clock,
    judged,
    total_ms,
)
from rig.scoring.findings import pace, sound, voice
from rig.timeline.latency import Latency
from rig.timeline.turns import Timeline

# With more of a reply lost than this, a fault of the agent's own could hide in the holes.
MOST_LOST_SHARE = 0.3

_OF_SOUND = ("choppy", "distorted", "too_quiet", "fading")
_OF_OWN_TEXT = ("text_mismatch", "stale_audio", "clipped_start", "no_audio")
_OF_ENGLISH = ("machine_text", "wrong_read_back", "asked_again", "digits_as_amount")
_OF_WORDS = (
    *("repeated_reply", "markup", "wrong_rate", "cut_off", "loop", "wrong_weekday"),
    *("language_changed", *_OF_ENGLISH, *_OF_OWN_TEXT),
)
_IN_TEXT = {"machine_text", "loop", "wrong_read_back", "wrong_weekday", "asked_again"}
KINDS: tuple[str, ...] = get_args(FindingKind)
# A healthy agent shows these too, or the network is to blame. A caller would call all else a fault.
REPORTS = (
    *("overlap", "packet_loss", "dead_air", "growing_lag", "early_audio", "voice_changed"),
    *("asked_again", "language_changed", "digits_as_amount"),
)


class Cause(Enum):
    LOST = auto()
    """Evidence is gone, and nothing else in the result may show it."""
    DAMAGED = auto()
    """Evidence is cut short or hard to make out, as the turn's own checks show too."""
    NATURAL = auto()
    """This agent, or this kind of call, never gives such evidence."""
    CHOSEN = auto()
    """The user asked for a run without it."""


@dataclass(frozen=True)
class BlindSpot:
    reason: str
    cause: Cause

    def is_unsure(self, *, is_asked: bool, is_named: bool) -> bool:
        """A kind is asked for by its name or by `all`, and else forbidden only by default."""
        if self.cause == Cause.DAMAGED:
            return is_asked
        if self.cause == Cause.NATURAL:
            return is_named
        return self.cause == Cause.LOST


_Spots = Iterator[tuple[Iterable[str], str, Cause]]


def blind_spots(
    scenes: Sequence[Scene], timeline: Timeline, *, is_transcribed: bool, text_doubt: str | None
) -> dict[str, BlindSpot]:
    """By kind. `text_doubt` says why the agent's own text may have gone missing."""
    spots: dict[str, BlindSpot] = {}
    if not is_transcribed:
        spots = dict.fromkeys(_OF_WORDS, BlindSpot("the run transcribes nothing", Cause.CHOSEN))
    if timeline.is_text:
        spots = dict.fromkeys({*KINDS} - _IN_TEXT, BlindSpot("the call was by text", Cause.CHOSEN))
    if text_doubt:
        spots = dict.fromkeys(_OF_OWN_TEXT, BlindSpot(text_doubt, Cause.LOST)) | spots
    for kinds, reason, cause in (*_damage(scenes, timeline), *_by_nature(scenes, timeline)):
        spots = dict.fromkeys(kinds, BlindSpot(reason, cause)) | spots
    return spots


def _damage(scenes: Sequence[Scene], timeline: Timeline) -> _Spots:
    for scene in scenes:
        span = scene.turn.reply_span
        lost_ms = total_ms(timeline.lost_within(span)) if span else 0
        if span and lost_ms > MOST_LOST_SHARE * span.length_ms:
            reason = f"the network lost {lost_ms:.0f} ms of turn {scene.turn.index}"
            yield ["choppy"], reason, Cause.LOST
            yield (*_OF_SOUND, *_OF_WORDS, "stall"), reason, Cause.DAMAGED
    if not timeline.turns or timeline.ending.cause not in ("finished", "hung_up", "recorded"):
        yield KINDS, "the call broke off", Cause.DAMAGED
    for scene in scenes:
        if scene.turn.reply and not scene.turn.whole:
            yield KINDS, f"turn {scene.turn.index} was cut short", Cause.DAMAGED
        if scene.heard and scene.reply.is_doubtful:
            kinds = _OF_WORDS if scene.agent_text else set(_OF_WORDS) - set(_OF_OWN_TEXT)
            yield kinds, f"turn {scene.turn.index} was hard to hear", Cause.DAMAGED
    latencies = _latencies(scenes)
    sure = [latency for latency in latencies if not latency.unsure]
    if len(latencies) >= pace.FEWEST_TURNS > len(sure):
        yield ["growing_lag"], "the rig itself lagged in too many turns", Cause.DAMAGED


def _by_nature(scenes: Sequence[Scene], timeline: Timeline) -> _Spots:
    is_read = any(scene.is_read for scene in scenes)
    if not any(scene.agent_text for scene in scenes):
        kinds: tuple[str, ...] = _OF_OWN_TEXT if is_read else (*_OF_OWN_TEXT, "cut_off")
        yield kinds, f"the agent sent no {AGENT_TEXT}", Cause.NATURAL
    if not is_read:
        yield _OF_ENGLISH, "it takes English, and the small encoder", Cause.NATURAL
    if not any(scene.heard and scene.reply.utterance for scene in scenes):
        yield ["digits_as_amount"], "it takes the acoustic model", Cause.NATURAL
    if len(_latencies(scenes)) < pace.FEWEST_TURNS:
        yield ["growing_lag"], f"it takes {pace.FEWEST_TURNS} timed turns", Cause.NATURAL
    if timeline.recorded_caller is not None:
        yield ["packet_loss", "early_audio"], "a recording has no packets", Cause.NATURAL
    if timeline.is_mix:
        kinds = ("overlap", "talks_over", "cut_off")
        yield kinds, "a mono mix hides one voice under another", Cause.NATURAL
        yield ["noise_burst"], "a mono mix does not show whose a noise is", Cause.NATURAL
    if all(scene.turn.speech_ms < sound.SHORTEST_MS for scene in scenes):
        yield _OF_SOUND, "no reply was long enough", Cause.NATURAL
    if not voice.places_to_compare([scene.turn.reply for scene in scenes]):
        yield ["voice_changed"], "it takes 3 s of speech before it and after", Cause.NATURAL
    if not (timeline.is_text or voice.reply_to_measure(scenes)):
        yield ["wrong_rate"], "no reply was a second of plain words", Cause.NATURAL


def _latencies(scenes: Sequence[Scene]) -> list[Latency]:
    return [s.turn.latency for s in scenes if s.step.kind in ASKING and s.turn.latency]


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
    detail, span = f"at {clock(first.start_ms)}, {first.detail}", Span(first.start_ms, first.end_ms)
    verdict = Verdict.FAIL if first.sure else Verdict.UNSURE
    return judged("findings", kind, verdict, detail + others, span)
