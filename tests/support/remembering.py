"""Whisper's work on each clip, kept for the next test: a demo agent often says the same."""

import contextlib
import hashlib

import pytest

from rig.hearing.whisper import Encoded

_PASSES, _ANSWERS = {}, {}


@contextlib.contextmanager
def remembered_hearing():
    """Only a clip with the very same samples is spared, so no result changes."""
    encode = Encoded.__init__

    def encode_once(self, whisper, clip, *given, **named):
        key = (whisper, hashlib.sha256(clip.tobytes()).digest(), repr((given, named)))
        if key not in _PASSES:
            encode(self, whisper, clip, *given, **named)
            _PASSES[key] = vars(self)
        vars(self).update(_PASSES[key], key=key)

    def once(ask):
        def answer(self, *given, **named):
            if (key := (self.key, ask, repr((given, named)))) not in _ANSWERS:
                _ANSWERS[key] = ask(self, *given, **named)
            return _ANSWERS[key]

        return answer

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoded, "__init__", encode_once)
        patch.setattr(Encoded, "decode", once(Encoded.decode))
        yield
