"""When a reply gets past its holding phrases and acknowledgements, to the answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rig.audio.speech.edges import Speech
from rig.hearing.pieces import quietest_ms
from rig.hearing.transcript import Transcript
from rig.meaning.fillers import Clause, Fillers, Part, first_answer, surely_answer
from rig.results import Span

# Whisper writes a comma or a stop after "okay" as it pleases. So long a pause makes it a stop.
SENTENCE_PAUSE_MS = 350
# So long a pause parts two sentences, even where Whisper writes nothing.
NEW_SENTENCE_MS = 700
# Whisper's word times err by up to this.
WORD_ERROR_MS = 300
# No answer falls silent for this long and then goes on. What did may have been a holding phrase.
SUSPECT_PAUSE_MS = 2000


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
    reply: Sequence[Speech], hearings: Iterable[Transcript], fillers: Fillers
) -> Answer | None:
    """None if it only holds. `hearings` are of its parts in order, and are asked for as needed."""
    words: list[str] = []
    places: list[tuple[Transcript, int, Speech | None]] = []
    clauses: list[Clause] = []
    for hearing in hearings:
        opened = stretches_opened(hearing, reply)
        for at, word in enumerate(hearing.words):
            if words and _pause_before(opened.get(at), reply) > NEW_SENTENCE_MS:
                words[-1] += "." if words[-1][-1].isalnum() else ""
            words.append(word.text)
            places.append((hearing, at, opened.get(at)))
        clauses = fillers.clauses(words)
        if surely_answer(clauses):
            break
    clause = first_answer(clauses)
    if clauses and not clause:
        return None
    first = (
        _first_word(clause, clauses, _pause_before(places[clause.first][2], reply)) if clause else 0
    )
    speech, start_ms, error_ms = (
        _start_of(*places[first], reply) if first else (reply[0], reply[0].start_ms, 0)
    )
    rest = pairwise(span for span in reply if span.end_ms > start_ms)
    resumed_ms = [b.start_ms for a, b in rest if b.start_ms - a.end_ms > SUSPECT_PAUSE_MS]
    return Answer(speech, start_ms, error_ms, max(resumed_ms, default=None))


def openings(reply: Sequence[Speech]) -> list[list[Speech]]:
    """A reply in parts, so that no more of it need be heard than leads to its answer."""
    parts: list[list[Speech]] = []
    for span in reply:
        pause_ms = span.start_ms - parts[-1][-1].end_ms if parts else NEW_SENTENCE_MS
        if pause_ms >= NEW_SENTENCE_MS:
            parts.append([])
        parts[-1].append(span)
    return parts


def _first_word(clause: Clause, clauses: Sequence[Clause], pause_ms: float) -> int:
    """An acknowledgement that runs on into the answer is part of its sentence."""
    lead = [one for one in clauses if clause.sentence <= one.first < clause.first]
    runs_on = all(one.part == Part.ACKNOWLEDGEMENT for one in lead) and pause_ms < SENTENCE_PAUSE_MS
    return clause.sentence if runs_on else clause.first


def _start_of(
    hearing: Transcript, at: int, opened: Speech | None, reply: Sequence[Speech]
) -> tuple[Speech, float, float]:
    if opened:
        return opened, opened.start_ms, 0
    rough_ms = hearing.words[at].start_ms
    around = Span(rough_ms - WORD_ERROR_MS, rough_ms + WORD_ERROR_MS)
    speech = next((span for span in reply if span.end_ms > rough_ms), reply[-1])
    return speech, max(speech.start_ms, quietest_ms(hearing.samples, around)), WORD_ERROR_MS


def stretches_opened(hearing: Transcript, reply: Sequence[Speech]) -> dict[int, Speech]:
    """By the place of the word with which each starts. Whisper starts one where the last ended."""
    own = [
        span
        for span in reply
        if hearing.speech[0].start_ms <= span.start_ms < hearing.speech[-1].end_ms
    ]
    opened = {0: own[0]} if own else {}
    for before, span in pairwise(own):
        costs = {}
        for at, word in enumerate(hearing.words[1:], start=1):
            off_ms = max(0, before.end_ms - word.start_ms, word.start_ms - span.start_ms)
            is_new = not hearing.words[at - 1].text[-1].isalnum() or word.text.istitle()
            if off_ms < WORD_ERROR_MS and (is_new or word.end_ms > span.start_ms):
                costs[at] = off_ms - WORD_ERROR_MS * is_new
        if costs:
            opened[min(costs, key=costs.__getitem__)] = span
    return opened


def _pause_before(span: Speech | None, reply: Sequence[Speech]) -> float:
    at = reply.index(span) if span else 0
    return reply[at].start_ms - reply[at - 1].end_ms if at else 0
