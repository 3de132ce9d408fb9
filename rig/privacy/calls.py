"""A scored call with its personal data masked in the text, and blanked in the audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rig.audio.samples import Samples, resample, to_count
from rig.audio.speech.edges import find_speech
from rig.audio.tape import blocks, taped
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Whisper
from rig.languages.pack import family
from rig.meaning.facts import BEST_ABOVE, asked_for
from rig.privacy.masks import MASK, masked, masked_values, private_in
from rig.results import Call, Span, runs_of

# The times of words are no surer than this.
MARGIN_MS = 350
# Speech with shorter pauses is heard as one.
LONGEST_PAUSE_MS = 2000
# What a question may ask for. The others are there for it to be likelier.
_BIRTH, _MAIL = "date_of_birth", "email"
_FACTS = {_BIRTH: "4 March 1980", _MAIL: "ann@example.com", "name": "Ann Lee", "day": "Friday"}
# The fields of a call that hold words from it. All in `meta` does too.
_TEXTS = ("text", "heard", "detail", "error")


@dataclass(frozen=True)
class Private:
    spans: list[Span]
    words: set[str]
    """As they were heard. Some are known for private only by the question before them."""


def find_private(
    channels: Sequence[Samples],
    rate_hz: int,
    whisper: Whisper,
    language: str,
    *,
    whisper_only: bool,
) -> Private:
    """In all the speech of the caller's channel and the agent's, by each model that hears it."""
    heard = [
        (is_agent, Transcript(whisper, samples, speech, language, whisper_only=whisper_only))
        for is_agent, samples in enumerate(resample(channel, rate_hz) for channel in channels)
        for speech in runs_of(find_speech(samples), LONGEST_PAUSE_MS)
    ]
    found, asked = Private([], set()), list[str]()
    for is_agent, transcript in sorted(heard, key=lambda pair: pair[1].speech[0].start_ms):
        if _MAIL in asked and not is_agent:  # An address that is spelled out has no shape.
            found.spans.extend(transcript.speech)
            found.words.add(transcript.by_whisper.text)
        for row in (transcript, *transcript.readings):
            for start, end in private_in(row.text, language, is_of_birth=_BIRTH in asked):
                found.spans.append(row.span_of(row.words_at(start, end)))
                found.words.add(row.text[start:end])
        if is_agent and transcript.words and family(language) == "en":
            may_ask = "?" in transcript.text or not asked
            asked = asked_for(transcript.text, _FACTS, least=BEST_ABOVE) if may_ask else []
    return found


def blanked(channel: Samples, rate_hz: int, private: Private) -> Samples:
    """Both sides are blanked, since one may hold the other's echo."""
    samples = taped(block.copy() for block in blocks(channel))
    for span in private.spans:
        first = max(0, to_count(span.start_ms - MARGIN_MS, rate_hz))
        samples[first : to_count(span.end_ms + MARGIN_MS, rate_hz)] = 0
    return samples


def redacted(call: Call, private: Private, language: str) -> Call:
    def hidden(text: str) -> str:
        for words in sorted(filter(None, private.words), key=len, reverse=True):
            text = text.replace(words, MASK) if len(words) > 3 else text
        return masked(text, language)

    def walked(value: Any, key: str = "", *, is_meta: bool = False) -> Any:
        if isinstance(value, dict):
            fields = {k: walked(v, k, is_meta=is_meta or key == "meta") for k, v in value.items()}
            if "word_starts_ms" in fields and fields["heard"] != value["heard"]:
                fields["word_starts_ms"] = []
            return masked_values(fields, language) if key == "meta" else fields
        if isinstance(value, list):
            return [walked(own, key, is_meta=is_meta) for own in value]
        return hidden(value) if isinstance(value, str) and (is_meta or key in _TEXTS) else value

    return Call.model_validate(walked(call.model_dump(mode="json")))
