"""Whether the agent said all that it set out to say, by its sound and by its own report."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz

from rig.audio.defects.flaws import is_cut, voice_db
from rig.checks.context import Scene
from rig.hearing.search.phrases import hear_phrase
from rig.languages.pack import pack_for
from rig.languages.phonemes import sounds, sounds_by_digit
from rig.results import INTENDED_TEXT, Span

# Whisper drops or garbles fewer phonemes than this at either end of a whole reply.
FEWEST_LOST = 4
# Out of 100. A reply less like its reported text is not that text at all.
ALIKE = 70
ENDINGS = (".", "?", "!")
# A link's target, an address, and a tag that steers the voice.
_NOT_SPOKEN = re.compile(r"(?<=\])\([^)]*\)|https?://\S+|\[[^\]]*\](?!\()|<[^<>]*>")


@dataclass(frozen=True)
class Unspoken:
    """The agent's own text, as the words before, within and after what was heard."""

    before: list[str]
    said: list[str]
    after: list[str]
    is_outrun: bool
    """More was heard than the text holds, as where the text trails the audio."""
    is_shorter: bool
    """Less was heard than the text holds. If not, words were swapped rather than lost."""


def unspoken(scene: Scene, heard_text: str | None = None) -> Unspoken | None:
    """None where it reported no text, or one that cannot be laid beside what was heard."""
    if not (scene.agent_text and scene.heard):
        return None
    intended = str(scene.meta.get(INTENDED_TEXT) or scene.agent_text)
    words, language = _speakable(intended), scene.reply.language
    parts = sounds_by_digit(words, language)
    heard = "".join(sounds_by_digit((heard_text or scene.reply.text).split(), language))
    place = fuzz.partial_ratio_alignment(heard, "".join(parts)) if heard and any(parts) else None
    if place is None or place.score < ALIKE:
        return None
    ends = list(accumulate(map(len, parts)))
    middles = [end - len(part) / 2 for end, part in zip(ends, parts, strict=True)]
    is_late = place.dest_start >= FEWEST_LOST
    first = sum(at < place.dest_start for at in middles) if is_late else 0
    is_short = ends[-1] - place.dest_end >= FEWEST_LOST
    stop = sum(at <= place.dest_end for at in middles) if is_short else len(words)
    is_outrun = len(heard) - place.src_end >= FEWEST_LOST
    is_shorter = ends[-1] - len(heard) >= FEWEST_LOST
    return Unspoken(words[:first], words[first:stop], words[stop:], is_outrun, is_shorter)


def is_surely_unsaid(words: list[str], scene: Scene) -> bool:
    """Whether the audio bears out that these words of the agent's text are not in its reply."""
    return hear_phrase(" ".join(words), scene.reply).presence == "absent"


def is_cut_off(scene: Scene) -> bool | None:
    """Whether the reply stops short of its end. None if nothing shows that either way."""
    if not scene.turn.reply:
        return None
    lost, is_abrupt = unspoken(scene), stops_dead(scene.turn.reply[-1], scene)
    if lost and lost.after:
        return is_abrupt or is_surely_unsaid(lost.after[-4:], scene) or None
    # A text that is sent word by word stops where the audio does, so it must end a sentence too.
    if lost and not lost.is_outrun and lost.said and lost.said[-1].endswith(ENDINGS):
        return _ends_within(lost.said[-1], scene) and (
            is_abrupt or is_surely_unsaid(lost.said[-1:], scene) or None
        )
    words = scene.reply.words if scene.heard else []
    return is_abrupt or (bool(words) and _leads_on(words[-1].text, scene)) or None


def is_unfinished_at(speech: Span, scene: Scene) -> bool:
    """Whether this stretch of the reply ends within a sentence."""
    return stops_dead(speech, scene) or are_words_unfinished_at(speech, scene)


def are_words_unfinished_at(speech: Span, scene: Scene) -> bool:
    """The same by its words alone, whatever its sound."""
    said, _ = scene.words_around(speech.end_ms)
    if not said or said[-1].rstrip(",.")[-1:].isdigit():  # People pause within a number.
        return False
    lost = unspoken(scene, "".join(said))
    if lost and lost.said and lost.after:
        return not lost.said[-1].endswith((*ENDINGS, ",", ":", ";"))
    return _leads_on(said[-1], scene)


def _speakable(text: str) -> list[str]:
    """The words that a voice would say. Whatever else ends a clause becomes a comma or a stop."""
    text = re.sub(r"\s*(?:\n|\.\.\.|[\u2026\u3002])", ". ", _NOT_SPOKEN.sub("", text))
    text = re.sub(r"\s*[\u2013\u2014\uff0c]|\s-\s", ", ", text)
    kept = (
        c if unicodedata.category(c)[0] in "LMN" or c in ".,?!:;'\u2019-%$€£" else " " for c in text
    )
    words = re.sub(r" +(?=[.,?!:;])", "", "".join(kept)).split()
    return [word for word in words if any(map(str.isalnum, word))]


def _ends_within(word: str, scene: Scene) -> bool:
    """Whether the reply's last word is only the start of this one, as "good" is of "goodbye"."""
    reply = scene.reply
    meant, heard = sounds([word, reply.words[-1].text], reply.language)
    return bool(heard) and meant.startswith(heard) and len(meant) - len(heard) > 1


def stops_dead(speech: Span, scene: Scene) -> bool:
    agent = scene.timeline.agent
    return is_cut(agent, speech.end_ms, voice_db(agent, scene.turn.reply))


def _leads_on(word: str, scene: Scene) -> bool:
    if word.endswith("-"):
        return True
    own = pack_for(scene.data.language).text
    bare, has_stop = word.strip(" .,").lower(), word.endswith(".") and not word.endswith("..")
    return bare in own.never_last or (bare in own.seldom_last and not has_stop)
