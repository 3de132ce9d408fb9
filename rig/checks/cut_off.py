"""Whether the agent said all that it set out to say, by its sound and by its own report."""

from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz

from rig.audio.flaws import is_cut, voice_db
from rig.audio.samples import Span
from rig.checks.scene import Scene
from rig.hearing.phrases import find_phrase
from rig.hearing.sounds import sounds
from rig.recording.messages import AGENT_TEXT

# Whisper drops or garbles fewer phonemes than this at either end of a whole reply.
FEWEST_LOST = 4
# Out of 100. A reply less like its reported text is not that text at all.
ALIKE = 70
_ENDINGS = (".", "?", "!")
# No English sentence ends on one of these.
_LEADS_ON = {"a", "an", "the", "to", "and", "or", "of", "with", "your", "our", "for", "from", "can"}


@dataclass(frozen=True)
class Unspoken:
    """The words of the agent's own text that are missing from each end of its reply."""

    before: list[str]
    after: list[str]


def unspoken(scene: Scene, heard_text: str | None = None) -> Unspoken | None:
    """None where it reported no text, or one that cannot be laid beside what was heard."""
    meant = scene.meta.get(AGENT_TEXT)
    if not (isinstance(meant, str) and scene.heard):
        return None
    words, language = meant.split(), scene.heard.reply.language
    parts = sounds(words, language)
    heard = "".join(sounds((heard_text or scene.heard.reply.text).split(), language))
    if not (heard and any(parts)):
        return None
    place = fuzz.partial_ratio_alignment(heard, "".join(parts))
    if place is None or place.score < ALIKE:
        return None
    middles = [
        end - len(part) / 2 for end, part in zip(accumulate(map(len, parts)), parts, strict=True)
    ]
    before = [word for word, at in zip(words, middles, strict=True) if at < place.dest_start]
    after = [word for word, at in zip(words, middles, strict=True) if at > place.dest_end]
    lost_after = sum(map(len, parts)) - place.dest_end
    return Unspoken(before * (place.dest_start >= FEWEST_LOST), after * (lost_after >= FEWEST_LOST))


def is_surely_unsaid(words: list[str], scene: Scene) -> bool:
    """Whether the audio bears out that these words of the agent's text are not in its reply."""
    assert scene.heard
    phrase = " ".join(words).replace("*", "")
    return (
        any(map(str.isalnum, phrase))
        and find_phrase(phrase, scene.heard.reply).presence == "absent"
    )


def is_cut_off(scene: Scene) -> bool | None:
    """Whether the reply stops short of its end. None if nothing shows that either way."""
    if not scene.turn.reply:
        return None
    lost = unspoken(scene)
    if lost and lost.after:
        return (
            True
            if _stops_dead(scene.turn.reply[-1], scene) or is_surely_unsaid(lost.after[-4:], scene)
            else None
        )
    if _stops_dead(scene.turn.reply[-1], scene) and not lost:
        return True
    if lost or not (scene.heard and scene.heard.reply.words):
        return False if lost else None
    return _leads_on(scene.heard.reply.words[-1].text) or None


def is_unfinished_at(speech: Span, scene: Scene) -> bool:
    """Whether this stretch of the reply ends within a sentence."""
    words = scene.heard.reply.words if scene.heard else []
    said = [word.text for word in words if word.start_ms < speech.end_ms - 100]
    if _stops_dead(speech, scene):
        return True
    if not said or said[-1].rstrip(",.")[-1:].isdigit():  # People pause within a number.
        return False
    lost = unspoken(scene, "".join(said))
    if lost and lost.after:
        meant = str(scene.meta[AGENT_TEXT]).split()
        return not meant[-len(lost.after) - 1].endswith((*_ENDINGS, ",", ":", ";"))
    return _leads_on(said[-1])


def _stops_dead(speech: Span, scene: Scene) -> bool:
    agent = scene.timeline.agent
    return is_cut(agent, speech.end_ms, voice_db(agent, scene.turn.reply))


def _leads_on(word: str) -> bool:
    return word.strip(" .,").lower() in _LEADS_ON or word.endswith("-")
