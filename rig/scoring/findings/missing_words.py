"""Words that never came: at the start of a call, or the end of a reply.

Whisper also drops or garbles words that did come. So words count as missing only if the reply has
no time for them, at its own pace, beside the nearest words that were heard right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rig.audio.defects.flaws import last_sound_db, voice_db
from rig.checks.context import Scene
from rig.checks.cut_off import Unspoken, is_cut_off, is_surely_unsaid, unspoken
from rig.languages.phonemes import sounds_by_digit
from rig.languages.scripts import folded
from rig.meaning.conversation import chance_cut
from rig.results import Finding, Span, found
from rig.scoring.findings.sound import loss_near

# Words were not said in the first share of the time that they need, and may be in the second.
NO_ROOM, ROOM = 0.55, 0.7
# Whisper's times are no finer than this.
SHORTEST_LOSS_MS = 150
YIELDS_WITHIN_MS = 2000
# A word that was finished ends at least this far under the voice.
FADED_DB = -18.0
# The model's chance that the words break off. Many a voice ends a whole sentence abruptly.
CUT_ABOVE = 0.9


@dataclass(frozen=True)
class _Room:
    """Speech that no rightly heard word accounts for, and how much the text has to put there."""

    has_ms: float
    needs_ms: float

    @property
    def is_enough(self) -> bool:
        return self.has_ms > min(ROOM * self.needs_ms, self.needs_ms - SHORTEST_LOSS_MS)

    @property
    def doubt(self) -> str | None:
        return "they may only have been misheard" if self.has_ms > NO_ROOM * self.needs_ms else None


def find_clipped_start(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Of the first thing that the agent says."""
    scene = next((scene for scene in scenes if scene.turn.reply), None)
    lost = unspoken(scene) if scene else None
    if not (scene and lost and lost.before):
        return
    room, _ = _rooms(lost, scene)
    if not room.is_enough and is_surely_unsaid(lost.before[:4], scene):
        first = scene.turn.reply[0]
        detail = f'the agent reported "{" ".join(lost.before)}" first, which never came'
        doubt = loss_near(first.start_ms, scene.timeline) or room.doubt
        yield found("clipped_start", scene.turn.index, first, detail, doubt)


def find_cut_off(scene: Scene) -> Iterator[Finding]:
    turn = scene.turn
    if turn.unheard or turn.is_interrupted or not turn.reply:
        return
    lost = unspoken(scene)
    if (not lost or scene.timeline.recorded_caller is not None) and _may_have_yielded(scene):
        return
    if not lost:
        yield from _find_broken_sentence(scene)
    if not (lost and lost.after and lost.is_shorter):
        return
    _, room = _rooms(lost, scene)
    if not room.is_enough and is_cut_off(scene):
        detail = f'the reply stops short of the reported "{" ".join(lost.after[-8:])}"'
        doubt = loss_near(turn.reply[-1].end_ms, scene.timeline) or room.doubt
        yield found("cut_off", turn.index, turn.reply[-1], detail, doubt)


def _may_have_yielded(scene: Scene) -> bool:
    """To any sound of the caller's, but for the one that it answers."""
    reply = scene.turn.reply
    from_ms = max(reply[0].start_ms, reply[-1].end_ms - YIELDS_WITHIN_MS)
    near = Span(from_ms, reply[-1].end_ms + SHORTEST_LOSS_MS)
    others = [*scene.timeline.caller_speech, *(turn.caller for turn in scene.timeline.turns)]
    return scene.timeline.is_mix or any(map(near.overlaps, others))


def _find_broken_sentence(scene: Scene) -> Iterator[Finding]:
    """With no text to go by, its sound and its words must both show that it broke off."""
    timeline, last = scene.timeline, scene.turn.reply[-1]
    if not (scene.is_read and scene.reply.words):
        return
    fall_db = last_sound_db(timeline.agent, last.end_ms) - voice_db(timeline.agent, [last])
    if fall_db < FADED_DB:
        return
    chance = min(chance_cut(row.text) if row.words else 0 for row in scene.reply.readings)
    if chance > CUT_ABOVE:
        words = scene.reply.sentences()[-1][-8:]
        detail = f'the reply breaks off after "{scene.reply.quote(words)}"'
        yield found("cut_off", scene.turn.index, last, detail, loss_near(last.end_ms, timeline))


def _rooms(lost: Unspoken, scene: Scene) -> tuple[_Room, _Room]:
    """Before the first word that was heard right, and after the last."""
    reply, meant = scene.reply, [*lost.before, *lost.said, *lost.after]
    heard = plain([word.text for word in reply.words])
    runs = SequenceMatcher(None, heard, plain(meant), autojunk=False).get_matching_blocks()
    # A short word by itself is right by chance.
    runs = [run for run in runs if len("".join(heard[run.a : run.a + run.size])) > 3]
    if not runs:
        return _Room(0, 0), _Room(0, 0)
    first, last = runs[0], runs[-1]
    known = reply.span_of(range(first.a, last.a + last.size))
    counts = [len(sounds) for sounds in sounds_by_digit(meant, reply.language)]
    before, after = sum(counts[: first.b]), sum(counts[last.b + last.size :])
    speech = scene.turn.reply
    phoneme_ms = known.overlap_ms(speech) / max(1, sum(counts) - before - after)
    start, end = Span(speech[0].start_ms, known.start_ms), Span(known.end_ms, speech[-1].end_ms)
    first_room = _Room(start.overlap_ms(speech), before * phoneme_ms)
    return first_room, _Room(end.overlap_ms(speech), after * phoneme_ms)


def plain(words: Sequence[str]) -> list[str]:
    return [re.sub(r"\W", "", folded(word)) for word in words]
