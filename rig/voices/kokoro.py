"""Kokoro's voices: their files, and a text in the signs that the model reads."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.audio.samples import Samples
from rig.languages.phoneme_worker import phonemize
from rig.languages.readings import readings
from rig.languages.scripts import LATIN_MARKS
from rig.system import hub
from rig.system.errors import RigError
from rig.system.onnx import onnx_session
from rig.system.process import THREADS

REPO, RATE_HZ, STYLE_SIZE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000, 256
NAME = re.compile(r"[abefhijpz][fm]_[a-z]+")
# By the first letter of a voice's name: its language, and the voice of eSpeak NG that reads it.
LANGUAGES = {
    "a": ("en", "en-us"), "b": ("en", "en-gb-x-rp"), "e": ("es", "es"), "f": ("fr", "fr"),
    "h": ("hi", "hi"), "i": ("it", "it"), "j": ("ja", "ja"), "p": ("pt", "pt-br"),
    "z": ("zh", "cmn-latn-pinyin"),
}  # fmt: skip
# It was trained with one sign for each of these sounds.
_ENGLISH = {"eɪ": "A", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q", "dʒ": "ʤ", "tʃ": "ʧ", "ɚɹ": "əɹ", "ɚ": "əɹ"}  # fmt: skip  # noqa: E501, RUF001
_AMERICAN = {"ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "\u02d0": ""}
_TONES = dict(zip("1234", "→↗↓↘", strict=True))


def voice_file(name: str) -> Path:
    """With the model beside it in the hub's cache."""
    if not NAME.fullmatch(Path(name).stem):
        hint = "Write it as af_heart, or give the path of such a .bin file."
        raise RigError(f'"{name}" is not the name of a Kokoro voice', hint)
    path = Path(name) if name.endswith(".bin") else hub.fetch(REPO, f"voices/{name}.bin")
    if not path.is_file():
        raise RigError(f"{path}: no such file", f"Kokoro's voices are in huggingface.co/{REPO}.")
    _files()
    return path


def signs_of(text: str, voice: str) -> str:
    """It runs eSpeak NG, so it is for the process that speaks."""
    language, reader = LANGUAGES[voice[0]]
    if language == "zh":
        return " ".join(_syllable(sign, sound) for sign, sound in readings(text, language))
    if language == "ja":
        text = " ".join(sound or _mark(part) for part, sound in readings(text, language))
    (sounds,) = phonemize(reader, [text])
    return as_trained(re.sub(r"([.?!])(?=\w)", r"\1 ", sounds), voice)


def as_trained(signs: str, voice: str) -> str:
    changes = {"a": _ENGLISH | _AMERICAN, "b": _ENGLISH}.get(voice[0], {})
    for sounds, sign in changes.items():
        signs = signs.replace(sounds, sign)
    return signs


def _mark(sign: str) -> str:
    return sign.translate(LATIN_MARKS)


def _syllable(sign: str, pinyin: str) -> str:
    if not pinyin[:1].isalpha():
        return pinyin or _mark(sign)
    (sounds,) = phonemize(LANGUAGES["z"][1], [pinyin.rstrip("1234") + "1"])
    return re.sub(r"[\d\u02c8\u02cc]", "", sounds) + _TONES.get(pinyin[-1], "")


def render(signs: str, voice: Path, speed: float) -> Samples:
    model, numbers = _model()
    ids = [numbers[sign] for sign in signs if sign in numbers]
    styles = np.fromfile(voice, np.float32).reshape(-1, 1, STYLE_SIZE)
    given = {
        "input_ids": np.array([[0, *ids, 0]]),
        "style": styles[max(0, len(ids) - 1)],
        "speed": np.array([speed], np.float32),
    }
    return np.asarray(model.run(None, given)[0].ravel())


def _files() -> list[Path]:
    return [hub.fetch(REPO, name) for name in ("onnx/model.onnx", "tokenizer.json")]


@cache
def _model() -> tuple[Any, dict[str, int]]:
    model, tokenizer = _files()
    return onnx_session(model, THREADS), json.loads(tokenizer.read_bytes())["model"]["vocab"]
