"""The models' work on each clip, kept for the next test: a demo agent often says the same."""

import contextlib

import pytest

from rig.audio.speech import vad
from rig.hearing.utterance import Utterance
from rig.hearing.whisper import Encoded
from rig.system.memo import fingerprint_of

_ANSWERS = {}


def _once(ask):
    def answer(*given, **named):
        key = ask.__name__, fingerprint_of(given, named)
        if key not in _ANSWERS:
            _ANSWERS[key] = ask(*given, **named)
        return _ANSWERS[key]

    return answer


@contextlib.contextmanager
def remembered_hearing():
    """Only a clip with the very same samples is spared, so no result changes."""
    with pytest.MonkeyPatch.context() as patch:
        for question in ("decode", "align", "languages"):
            patch.setattr(Encoded, question, _once(getattr(Encoded, question)))
        for question in ("read", "_log_chance", "_readings"):
            patch.setattr(Utterance, question, _once(getattr(Utterance, question)))
        patch.setattr(vad.session(), "run", _once(vad.session().run))
        yield
