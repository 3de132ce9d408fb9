"""Words to phonemes, by the eSpeak NG inside piper-tts.

That is GPL, so this runs in a process of its own and never in the rig's.
"""

import os
from functools import cache
from typing import Any


def phonemize(voice: str, words: list[str]) -> list[str]:
    espeak = _phonemizer()
    try:
        return ["".join(map("".join, espeak.phonemize(voice, word))) for word in words]
    except RuntimeError:  # It has no voice for the language, so letters must stand in.
        return words


@cache
def _phonemizer() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
