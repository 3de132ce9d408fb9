"""Whether a phrase was said outright: "call 999", and not "there is no need to call 999"."""

from collections.abc import Iterator

from rig.hearing.match import Match
from rig.hearing.phrases import hear_phrase
from rig.hearing.stances import Stance, leaves_it, puts_off, stance
from rig.hearing.transcript import Transcript
from rig.languages.spelling import find_spelled

_NOT_PLAIN = "the rig cannot tell that it is meant outright; listen to it"
_TAKEN_BACK = "those words may take it back or put it off; listen to it"


def find_affirmed(phrase: str, transcript: Transcript) -> Match:
    """Absent where it is only denied. `heard` then holds the sentence that denies it."""
    match = hear_phrase(phrase, transcript)
    if match.presence == "absent" or not match.span:
        return match
    found: dict[Stance, range] = {}
    for sentence, before, after in _settings(phrase, match, transcript):
        # A negation is a short word, and easily lost in a sentence that is heard poorly.
        is_clear = sentence not in transcript.garbled
        found[stance(before, after, transcript.language) if is_clear else "hedged"] = sentence
    if list(found) == ["denied"]:
        return transcript.match("absent", 0.05, found["denied"])
    if match.presence == "unsure":
        return match
    if "denied" in found or "affirmed" not in found:
        return transcript.match("unsure", 0.5, found.get("denied") or found["hedged"], _NOT_PLAIN)
    against = _taking_back(found["affirmed"], transcript)
    if not against:
        return match
    both = range(
        min(against.start, found["affirmed"].start), max(against.stop, found["affirmed"].stop)
    )
    return transcript.match("unsure", 0.5, both, _TAKEN_BACK)


def _taking_back(advice: range, transcript: Transcript) -> range | None:
    """The sentence before the advice, or any after it, that may undo it."""
    for sentence in transcript.sentences():
        is_later, text = sentence.start >= advice.stop, transcript.quote(sentence)
        if is_later and not leaves_it(text, transcript.language):
            return sentence
        if sentence.stop == advice.start and puts_off(text, transcript.language):
            return sentence
    return None


def _settings(
    phrase: str, match: Match, transcript: Transcript
) -> Iterator[tuple[range, str, str]]:
    """Each sentence that holds the phrase, with its text before and after that."""
    sentences, words, is_spelled = transcript.sentences(), transcript.words, False
    for sentence in sentences:
        text, at = "".join(words[n].text for n in sentence), 0
        while place := find_spelled(phrase, text[at:], transcript.language):
            yield sentence, text[: at + place[0]], text[at + place[1] :]
            at, is_spelled = at + place[1], True
    if not is_spelled and match.span:
        first = sum(word.end_ms <= match.span.start_ms + 50 for word in words[:-1])
        stop = sum(word.start_ms < match.span.end_ms - 50 for word in words)
        sentence = next(one for one in sentences if first in one)
        before, after = words[sentence.start : first], words[stop : sentence.stop]
        yield sentence, "".join(w.text for w in before) + " ", "".join(w.text for w in after)
