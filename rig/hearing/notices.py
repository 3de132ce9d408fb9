"""The recorded notice that many calls open with, in a voice and at times a language of its own."""

from collections.abc import Iterable

from rig.hearing.transcript import Transcript
from rig.meaning.conversation import chance_from

# A notice has begun by then.
OPENING_MS = 30_000
NOTICE_ABOVE = 0.5


def notice_end_ms(opening: Iterable[Transcript], *, reads_english: bool) -> float:
    """Where the last sentence of a notice ends, in the first speech of a call. 0 if it has none.

    Speech in another language belongs to it, unless other words came in between.
    """
    end_ms, has_others = 0.0, False
    for heard in opening:
        for words in heard.sentences():
            span, text = heard.span_of(words), "".join(heard.texts(words)).strip()
            if span.start_ms > OPENING_MS:
                return end_ms
            if heard.is_foreign(span):
                end_ms = end_ms if has_others else span.end_ms
            elif reads_english and chance_from("notice", text) > NOTICE_ABOVE:
                end_ms, has_others = span.end_ms, False
            else:
                has_others = True
    return end_ms
