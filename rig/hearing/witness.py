"""What the second witness makes of a reply. It hears English only, and only when it is asked."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from rig.audio.samples import cut
from rig.hearing.letter_paths import Path, best_path
from rig.hearing.transcript import MARGIN_MS, Transcript
from rig.hearing.wav2vec import BLANK, LANGUAGE, SPACE, Rows, Wav2Vec, load_wav2vec
from rig.languages.pack import family
from rig.results.span import Span

_LOADING = threading.Lock()


class Witness:
    def __init__(self, model: Wav2Vec, transcript: Transcript) -> None:
        self._columns = model.columns
        self._clips: list[tuple[float, Rows]] = []
        for piece in transcript.pieces:
            from_ms = max(0.0, piece.speech[0].start_ms - MARGIN_MS)
            clip = cut(transcript.samples, from_ms, piece.speech[-1].end_ms + MARGIN_MS)
            self._clips.append((from_ms, model.letters(clip)))

    @property
    def text(self) -> str:
        letters = {column: letter for letter, column in self._columns.items()}
        columns = (column for _, rows in self._clips for column, _ in groupby(rows.argmin(axis=1)))
        return "".join(map(letters.__getitem__, columns)).replace(BLANK, "").replace(SPACE, " ")

    def find(self, wordings: Sequence[str], near: Span | None = None) -> Path:
        """Where any of these fits best, in the whole reply or about a span of it."""
        paths = [
            best_path(wording.split(), rows, self._columns, from_ms, near)
            for wording in wordings
            for from_ms, rows in self._clips
        ]
        return min(paths, key=lambda path: path.misfit)


def witness_of(transcript: Transcript) -> Witness | None:
    if family(transcript.language) != LANGUAGE or not transcript.pieces:
        return None
    with _LOADING:  # Calls that are scored at once may all find that they need it.
        model = load_wav2vec()
    return _witness(model, transcript.original) if model else None


_witness = lru_cache(maxsize=4)(Witness)  # Each word of a turn asks it of the same reply.
