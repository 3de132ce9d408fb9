"""What the second witness makes of a reply. It hears English only, and only when it is asked."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from rig.audio.samples import cut
from rig.hearing.letter_paths import Path, best_path
from rig.hearing.transcript import MARGIN_MS, Transcript
from rig.hearing.wav2vec import BLANK, LANGUAGE, SPACE, Rows, Wav2Vec, has_wav2vec, load_wav2vec
from rig.languages.pack import family
from rig.results.span import Span
from rig.system.memo import fingerprint_of, remembered

_LOADING = threading.Lock()


class Witness:
    def __init__(self, transcript: Transcript) -> None:
        self._clips = []
        for piece in transcript.pieces:
            from_ms = max(0.0, piece.speech[0].start_ms - MARGIN_MS)
            clip = cut(transcript.samples, from_ms, piece.speech[-1].end_ms + MARGIN_MS)
            self._clips.append((from_ms, clip))
        self.fingerprint = fingerprint_of(self._clips)

    @property
    @remembered
    def text(self) -> str:
        letters = {column: letter for letter, column in _model().columns.items()}
        columns = (column for _, rows in self._rows for column, _ in groupby(rows.argmin(axis=1)))
        return "".join(map(letters.__getitem__, columns)).replace(BLANK, "").replace(SPACE, " ")

    @remembered
    def find(self, wordings: Sequence[str], near: Span | None = None) -> Path:
        """Where any of these fits best, in the whole reply or about a span of it."""
        paths = [
            best_path(wording.split(), rows, _model().columns, from_ms, near)
            for wording in wordings
            for from_ms, rows in self._rows
        ]
        return min(paths, key=lambda path: path.misfit)

    @cached_property
    def _rows(self) -> list[tuple[float, Rows]]:
        return [(from_ms, _model().letters(clip)) for from_ms, clip in self._clips]


def witness_of(transcript: Transcript) -> Witness | None:
    is_heard = family(transcript.language) == LANGUAGE and transcript.pieces
    return _witness(transcript.original) if is_heard and has_wav2vec() else None


def _model() -> Wav2Vec:
    with _LOADING:  # Calls that are scored at once may all find that they need it.
        return load_wav2vec()


_witness = lru_cache(maxsize=4)(Witness)  # Each word of a turn asks it of the same reply.
