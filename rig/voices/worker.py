"""What runs in the process that speaks: it writes a WAV for each text.

Piper and eSpeak NG are GPL, and pyttsx3 prints and can hang, so none of them is ever
loaded into the rig's own process.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from rig.system.errors import RigError

# An ordinary speaking rate, in words a minute.
PYTTSX3_RATE = 165
# Piper's memory grows with the square of what it says in one go. This is about 12 s of speech.
MOST_PHONEMES = 220


def problem_of(speak: Callable[..., None], *job: object) -> str | None:
    """What an engine raised, in its own words. None if it spoke."""
    try:
        speak(*job)
    except RigError:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}".strip().splitlines()[-1]
    return None


@lru_cache(maxsize=2)
def _piper_voice(model: str, changed_ns: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    return PiperVoice.load(model)


def _breaths(phonemes: list[str]) -> Iterator[list[str]]:
    """A sentence in parts that are short enough, ending at a comma or a word where they can."""
    while len(phonemes) > MOST_PHONEMES:
        places = range(MOST_PHONEMES // 2, MOST_PHONEMES)
        spaces = [at for at in places if phonemes[at] == " "]
        commas = [at for at in spaces if phonemes[at - 1] in ",;:.?!"]
        stop = (commas or spaces or [MOST_PHONEMES - 1])[-1] + 1
        yield phonemes[:stop]
        phonemes = phonemes[stop:]
    if phonemes:
        yield phonemes


def speak_piper(model: str, speed: float, outputs: dict[str, str]) -> None:
    import numpy as np
    import soundfile

    voice = _piper_voice(model, Path(model).stat().st_mtime_ns)
    from piper import SynthesisConfig

    rate_hz = voice.config.sample_rate

    def render(text: str, scale: float) -> Any:
        # With no noise a text always sounds the same, and gets no pauses by chance.
        config = SynthesisConfig(length_scale=scale, noise_scale=0, noise_w_scale=0)
        parts = []
        for sentence in voice.phonemize(text):
            for breath in _breaths(sentence):
                audio = voice.phoneme_ids_to_audio(voice.phonemes_to_ids(breath), config)
                parts.append(np.pad(audio / max(1e-8, np.abs(audio).max()), (0, rate_hz // 10)))
        return np.concatenate(parts)

    for path, text in outputs.items():
        scale = voice.config.length_scale
        samples = render(text, scale)
        wanted = len(samples) / speed
        # Piper rounds each sound up to whole frames, so one step of its scale falls short.
        for _ in range(4):
            if abs(len(samples) / wanted - 1) < 0.03:
                break
            scale *= wanted / len(samples)
            samples = render(text, scale)
        soundfile.write(path, samples, rate_hz, subtype="FLOAT")


def speak_kokoro(voice: str, speed: float, outputs: dict[str, str]) -> None:
    import numpy as np
    import soundfile

    from rig.voices import kokoro

    for path, text in outputs.items():
        breaths = _breaths(list(kokoro.phonemes_of(text, Path(voice).stem)))
        parts = [kokoro.render("".join(breath), Path(voice), speed) for breath in breaths]
        soundfile.write(path, np.concatenate(parts), kokoro.RATE_HZ, subtype="FLOAT")


def speak_pyttsx3(name: str | None, language: str, speed: float, path: str, text: str) -> None:
    import pyttsx3

    engine = pyttsx3.init()
    voice = _find_voice(engine.getProperty("voices"), name, language)
    if voice is None:
        hint = "`espeak-ng --voices` lists them on Linux, and `say -v '?'` on macOS."
        raise RigError(f'pyttsx3 has no voice for "{name or language}"', hint)
    engine.setProperty("voice", voice)
    engine.setProperty("rate", round(PYTTSX3_RATE * speed))
    # eSpeak works in a thread of its own, which `runAndWait` does not wait for. It also stops the
    # driver before it speaks, which on a busy machine cancels the rate before eSpeak has read it.
    engine.proxy._driver.stop = lambda: None
    ends = SimpleQueue[Exception | None]()
    engine.connect("finished-utterance", lambda **_: ends.put(None))
    engine.connect("error", lambda exception, **_: ends.put(exception))
    engine.save_to_file(text, path)
    engine.runAndWait()
    if error := ends.get():  # Until then the file may hold only part of the text.
        raise error


def _find_voice(voices: list[Any], name: str | None, language: str) -> str | None:
    def tags(voice: Any) -> list[str]:
        return [str(tag).lower().replace("_", "-") for tag in voice.languages]

    if name:
        found = [v for v in voices if name.lower() in (v.id.lower(), v.name.lower(), *tags(v))]
    else:
        family = language.split("-")[0]
        wishes = (language.lower(), "en-us" if family == "en" else family)
        found = [voice for wish in wishes for voice in voices if wish in tags(voice)]
        found += [v for v in voices if any(tag.startswith(family + "-") for tag in tags(v))]
    if not found:
        return None
    # eSpeak's ids are paths that pyttsx3 has put in lower case; their last part always works.
    return str(Path(found[0].id).name if sys.platform == "linux" else found[0].id)
