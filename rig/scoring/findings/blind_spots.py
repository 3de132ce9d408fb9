"""Which kinds of finding a call gave no way to look for, and why."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import get_args

from rig.checks.context import Scene
from rig.persona.schema import FindingKind
from rig.results.meta import AGENT_TEXT
from rig.results.run import ASKING
from rig.scoring.findings import pace, rate, sound, voice
from rig.timeline.latency import Latency
from rig.timeline.turns import Timeline

# With more of a reply lost than this, a fault of the agent's own could hide in the holes.
MOST_LOST_SHARE = 0.3

_ALL = get_args(FindingKind)
_OF_SOUND = ("choppy", "distorted", "too_quiet", "fading")
_OF_OWN_TEXT = ("text_mismatch", "stale_audio", "clipped_start", "no_audio")
_OF_ENGLISH = ("machine_text", "wrong_read_back", "asked_again", "digits_as_amount")
_OF_WORDS = (
    "repeated_reply",
    "markup",
    "wrong_rate",
    "cut_off",
    "loop",
    "wrong_weekday",
    "language_changed",
    *_OF_ENGLISH,
    *_OF_OWN_TEXT,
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
        unheard = set(_ALL) - {
            "machine_text",
            "loop",
            "wrong_read_back",
            "wrong_weekday",
            "asked_again",
        }
        spots = dict.fromkeys(unheard, BlindSpot("the call was by text", Cause.CHOSEN))
    if text_doubt:
        spots = dict.fromkeys(_OF_OWN_TEXT, BlindSpot(text_doubt, Cause.LOST)) | spots
    for kinds, reason, cause in (*_damage(scenes, timeline), *_by_nature(scenes, timeline)):
        spots = dict.fromkeys(kinds, BlindSpot(reason, cause)) | spots
    return spots


def _damage(scenes: Sequence[Scene], timeline: Timeline) -> _Spots:
    for scene in scenes:
        span = scene.turn.reply_span
        lost_ms = sum(gap.length_ms for gap in timeline.lost_within(span)) if span else 0
        if span and lost_ms > MOST_LOST_SHARE * span.length_ms:
            reason = f"the network lost {lost_ms:.0f} ms of turn {scene.turn.index}"
            yield ["choppy"], reason, Cause.LOST
            yield (*_OF_SOUND, *_OF_WORDS, "stall"), reason, Cause.DAMAGED
    if not timeline.turns or timeline.ending.cause not in ("finished", "hung_up", "recorded"):
        yield _ALL, "the call broke off", Cause.DAMAGED
    for scene in scenes:
        if scene.turn.reply and not scene.turn.whole:
            yield _ALL, f"turn {scene.turn.index} was cut short", Cause.DAMAGED
        if scene.heard and scene.heard.reply.is_doubtful:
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
    if not (timeline.is_text or rate.reply_to_measure(scenes)):
        yield ["wrong_rate"], "no reply was a second of plain words", Cause.NATURAL


def _latencies(scenes: Sequence[Scene]) -> list[Latency]:
    return [s.turn.latency for s in scenes if s.step.kind in ASKING and s.turn.latency]
