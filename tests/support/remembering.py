"""The models' work on each clip, kept for the next test: a demo agent often says the same."""

import contextlib
import hashlib

import pytest

from rig.audio import vad
from rig.hearing.whisper import Encoded

_PASSES, _ANSWERS = {}, {}


def _digest(*arrays):
    return hashlib.sha1(b"".join(array.tobytes() for array in arrays)).digest()


@contextlib.contextmanager
def remembered_hearing():
    """Only a clip with the very same samples is spared, so no result changes."""
    encode, run_silero = Encoded.__init__, vad.session().run

    def encode_once(self, whisper, clip, *given, **named):
        key = (whisper, _digest(clip), repr((given, named)))
        if key not in _PASSES:
            encode(self, whisper, clip, *given, **named)
            _PASSES[key] = vars(self)
        vars(self).update(_PASSES[key], key=key)

    def once(ask):
        def answer(self, *given, **named):
            key = (self.key, ask, repr((given, named)))
            if key not in _ANSWERS:
                _ANSWERS[key] = ask(self, *given, **named)
            return _ANSWERS[key]

        return answer

    def run_silero_once(outputs, inputs):
        key = _digest(*inputs.values())
        if key not in _ANSWERS:
            _ANSWERS[key] = run_silero(outputs, inputs)
        return _ANSWERS[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoded, "__init__", encode_once)
        for question in ("decode", "align", "languages"):
            patch.setattr(Encoded, question, once(getattr(Encoded, question)))
        patch.setattr(vad.session(), "run", run_silero_once)
        yield
