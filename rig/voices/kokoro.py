"""Kokoro's voices: their files, and a text in the phonemes that the model reads."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.audio.samples import Samples
from rig.languages.phoneme_worker import phonemize
from rig.languages.readings import readings, word_starts
from rig.languages.scripts import LATIN_MARKS
from rig.system.errors import RigError
from rig.system.models import hub
from rig.system.models.runtimes import onnx_session
from rig.system.process import THREADS

REPO, RATE_HZ, STYLE_SIZE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000, 256
NAME = re.compile(r"[abefhijpz][fm]_[a-z]+")
# By the first letter of a voice's name: its language, and the voice of eSpeak NG that reads it.
LANGUAGES = {
    "a": ("en", "en-us"), "b": ("en", "en-gb-x-rp"), "e": ("es", "es"), "f": ("fr", "fr"),
    "h": ("hi", "hi"), "i": ("it", "it"), "j": ("ja", "ja"), "p": ("pt", "pt-br"),
    "z": ("zh", "cmn-latn-pinyin"),
}  # fmt: skip
# Where the phonemes that it was trained on differ from eSpeak NG's, by the same letter.
_ENGLISH = "eɪ:A aɪ:I aʊ:W ɔɪ:Y oʊ:O əʊ:Q dʒ:ʤ tʃ:ʧ ɚɹ:əɹ ɚ:əɹ"
_CHANGES = {
    "a": f"{_ENGLISH} ɜːɹ:ɜɹ ɜː:ɜɹ ː:",
    "b": _ENGLISH,
    "j": "ɯᵝ:ɯ tɕ:ʨ dʑ:ʥ ts:ʦ ɽ:ɾ ˈ: ˌ:",
    "z": "ts.:ꭧ s.:ʂ tɕ:ʨ ts:ʦ ʐ:ɻ χ:x h:ʰ i.:ɨ i̪:ɨ ɑ:a jy:y yɛ:ɥe yæ:ɥɛ iɛ:jɛ ia:ja io:jo uo:wo ua:wa ue:we uə:wə onɡ:ʊŋ oŋ:ʊŋ o-:ɤ ˈ: ˌ:",  # noqa: E501
}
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


def phonemes_of(text: str, voice: str) -> str:
    """It runs eSpeak NG, so it is for the process that speaks."""
    language, reader = LANGUAGES[voice[0]]
    if language == "zh":
        starts, phonemes = word_starts(text, language), enumerate(readings(text, language))
        return "".join(" " * (at in starts) + _syllable(*pair) for at, pair in phonemes).strip()
    if language == "ja":
        text = " ".join(sound or _mark(part) for part, sound in readings(text, language))
    (sounds,) = phonemize(reader, [text])
    sounds = re.sub(r"(?<!\S)(?=aɪ )", "ˌ", re.sub(r"([.?!])(?=\w)", r"\1 ", sounds))
    return as_trained(sounds, voice)  # With no stress at all, it would swallow the word "I".


def as_trained(phonemes: str, voice: str) -> str:
    for change in _CHANGES.get(voice[0], "").split():
        sounds, sign = change.split(":")
        phonemes = phonemes.replace(sounds, sign)
    return phonemes


def _mark(sign: str) -> str:
    return sign.translate(LATIN_MARKS)


def _syllable(sign: str, pinyin: str) -> str:
    if not pinyin[:1].isalpha():
        return pinyin or _mark(sign)
    (sounds,) = phonemize(LANGUAGES["z"][1], [pinyin.rstrip("1234") + "1"])
    phonemes = as_trained(re.sub(r"\d", "", sounds), "z")
    return re.sub("(?=[nŋ]?$)", _TONES.get(pinyin[-1], ""), phonemes, count=1)


def render(phonemes: str, voice: Path, speed: float) -> Samples:
    model, numbers = _model()
    ids = [numbers[sign] for sign in phonemes if sign in numbers]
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
