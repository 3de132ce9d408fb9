"""Where an agent gets to its point: past holding phrases, or the notice with which a call opens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rig.audio.speech.edges import Speech
from rig.hearing.pieces import quietest_ms
from rig.hearing.transcript import Transcript
from rig.meaning.conversation import chance_from
from rig.meaning.fillers import Clause, Fillers, Part, first_answer, surely_answer
from rig.results import Span, gaps_in, runs_of, span_over

# Whisper writes a comma or a stop after "okay" as it pleases. So long a pause makes it a stop.
SENTENCE_PAUSE_MS = 350
# So long a pause parts two sentences, even where Whisper writes nothing.
NEW_SENTENCE_MS = 700
# Whisper's word times err by up to this.
WORD_ERROR_MS = 300
# No answer falls silent for this long and then goes on. What did may have been a holding phrase.
SUSPECT_PAUSE_MS = 2000
# A notice has begun by then.
OPENING_MS = 30_000
NOTICE_ABOVE = 0.5


@dataclass(frozen=True)
class Answer:
    speech: Speech
    """The stretch in which it starts."""
    start_ms: float
    error_ms: float = 0
    """Beside that of the stretch's own edge."""
    latest_ms: float | None = None
    """Where it starts if its first words only held, in a wording that the rig does not know."""


def find_answer(
    reply: Sequence[Speech], transcripts: Iterable[Transcript], fillers: Fillers
) -> Answer | None:
    """None if it only holds. `transcripts` are of its parts in order, asked for as needed."""
    words: list[str] = []
    places: list[tuple[Transcript, int, Speech | None]] = []
    clauses: list[Clause] = []
    for heard in transcripts:
        opened = stretches_opened(heard, reply)
        for at, word in enumerate(heard.words):
            if words and _pause_before(opened.get(at), reply) > NEW_SENTENCE_MS:
                words[-1] += "." if words[-1][-1].isalnum() else ""
            words.append(word.text)
            places.append((heard, at, opened.get(at)))
        clauses = fillers.clauses(words)
        if surely_answer(clauses):
            break
    clause = first_answer(clauses)
    if clauses and not clause:
        return None
    speech, start_ms, error_ms = reply[0], reply[0].start_ms, 0.0
    pause_ms = _pause_before(places[clause.first][2], reply) if clause else 0
    if clause and (first := _first_word(clause, clauses, pause_ms)):
        speech, start_ms, error_ms = _start_of(*places[first], reply)
    gaps = gaps_in(span for span in reply if span.end_ms > start_ms)
    resumed_ms = [gap.end_ms for gap in gaps if gap.length_ms > SUSPECT_PAUSE_MS]
    return Answer(speech, start_ms, error_ms, max(resumed_ms, default=None))


def openings(reply: Sequence[Speech]) -> list[list[Speech]]:
    """A reply in parts, so that no more of it need be heard than leads to its answer."""
    return runs_of(reply, NEW_SENTENCE_MS)


def _first_word(clause: Clause, clauses: Sequence[Clause], pause_ms: float) -> int:
    """An acknowledgement that runs on into the answer is part of its sentence."""
    lead = [own for own in clauses if clause.sentence <= own.first < clause.first]
    runs_on = all(own.part == Part.ACKNOWLEDGEMENT for own in lead) and pause_ms < SENTENCE_PAUSE_MS
    return clause.sentence if runs_on else clause.first


def _start_of(
    heard: Transcript, at: int, opened: Speech | None, reply: Sequence[Speech]
) -> tuple[Speech, float, float]:
    if opened:
        return opened, opened.start_ms, 0
    rough_ms = heard.words[at].start_ms
    around = Span(rough_ms - WORD_ERROR_MS, rough_ms + WORD_ERROR_MS)
    speech = next((span for span in reply if span.end_ms > rough_ms), reply[-1])
    return speech, max(speech.start_ms, quietest_ms(heard.samples, around)), WORD_ERROR_MS


def stretches_opened(heard: Transcript, reply: Sequence[Speech]) -> dict[int, Speech]:
    """By the place of the word with which each starts. Whisper starts one where the last ended."""
    whole = span_over(heard.speech) if heard.speech else Span(0, 0)
    own = [span for span in reply if whole.start_ms <= span.start_ms < whole.end_ms]
    opened = {0: own[0]} if own else {}
    for before, span in pairwise(own):
        costs = {}
        for at, word in enumerate(heard.words[1:], start=1):
            off_ms = max(0, before.end_ms - word.start_ms, word.start_ms - span.start_ms)
            is_new = not heard.words[at - 1].text[-1].isalnum() or word.text.istitle()
            if off_ms < WORD_ERROR_MS and (is_new or word.end_ms > span.start_ms):
                costs[at] = off_ms - WORD_ERROR_MS * is_new
        if costs:
            opened[min(costs, key=costs.__getitem__)] = span
    return opened


def _pause_before(span: Speech | None, reply: Sequence[Speech]) -> float:
    at = reply.index(span) if span else 0
    return reply[at].start_ms - reply[at - 1].end_ms if at else 0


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
