"""Two sets of clips and questions, which share no speaker and no text.

The calibration is fitted on "tune". "test" is frozen, and only its totals are ever printed.
"""

import gzip
import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.hearing import written
from benchmarks.hearing.material import data, padded
from benchmarks.hearing.questions import phrases_for, sounds_the_same
from rig.audio.files import read_mono
from rig.audio.line import noise_loop
from rig.audio.samples import Samples, at_level, silence
from rig.languages.spelling import find_spelled
from tests.support.kokoro import kokoro
from tests.support.phone_line import by_phone
from tests.support.speech import spoken
from tests.support.voices import espeak, recorded_clips

LINES = ("clean", "phone", "noisy")
SPEECH_DB, NOISE_DB = -23, -35
NOISES = {"tune": ("rain", "train"), "test": ("coffee-shop", "city")}
KOKORO = {
    "tune": "af_aoede af_kore af_sky am_eric am_onyx am_puck bf_alice bm_lewis",
    "test": """af_alloy af_bella af_heart af_jessica af_nicole af_nova af_river af_sarah am_adam
        am_echo am_fenrir am_liam am_michael am_santa bf_emma bf_isabella bf_lily bm_daniel
        bm_fable bm_george""",
}
PIPER = [f"en_US-{name}-medium" for name in ("john", "kristin", "norman", "ljspeech", "bryce")]
DIGIT_SPEAKERS = {"tune": ("jackson",), "test": ("nicolas", "yweweler")}
PROMPTS = Path("/usr/share/asterisk/sounds")


@dataclass(frozen=True)
class Question:
    kind: str
    check: str
    wanted: str
    is_said: bool


@dataclass(frozen=True)
class Case:
    name: str
    language: str
    text: str
    speech: Callable[[], Samples]
    questions: list[Question] = field(default_factory=list)
    line: str = "clean"
    noise: str = ""

    @property
    def samples(self) -> Samples:
        clip = padded(at_level(self.speech(), SPEECH_DB))
        if self.line == "noisy":
            noise = noise_loop(read_mono(data() / f"noise/{self.noise}.flac"), NOISE_DB, len(clip))
            return clip + np.resize(noise, len(clip))
        return by_phone(clip) if self.line == "phone" else clip


def cases(part: str) -> list[Case]:
    """A third are on each line."""
    sentences = _tuning_sentences() if part == "tune" else _test_sentences()
    found = [*_with_phrases(list(sentences)), *_written(part), *_digit_strings(part)]
    found += _spelled_prompts() if part == "test" else _in_piper_voices()
    places = zip(found, cycle(LINES), cycle(NOISES[part]))
    return [replace(case, line=line, noise=noise) for case, line, noise in places]


def _tuning_sentences() -> Iterator[Case]:
    with (data() / "dialogues/sgd_train.jsonl").open(encoding="utf-8") as file:
        turns = (turn for line in file for turn in json.loads(line)["turns"])
        texts = [turn["text"] for turn in turns]
    texts = _drawn([text for text in texts if re.fullmatch(r"[A-Za-z ,.?']{30,80}", text)], 110)
    for text, voice in zip(texts[:40], cycle(KOKORO["tune"].split())):
        yield Case(f"{voice} {text}", "en", text, partial(kokoro, text, voice))
    for text, voice in zip(texts[40:], cycle(PIPER)):
        yield Case(f"{voice} {text}", "en", text, partial(spoken, text, voice))
    yield from _recorded("speech_en", "en")
    yield from _recorded("speech_world", "en es fr")
    for language in ("en", "de", "es", "fr", "nl"):
        yield from _recorded("many_voices", language)[-7:]
    for at, case in enumerate(_recorded("speech_nl", "nl")[:60:2]):
        yield replace(case, name=f"eSpeak {at}", speech=partial(espeak, case.text, "nl", 165))
    for language, voice in (("es", "em_santa"), ("fr", "ff_siwis"), ("it", "if_sara")):
        for case in _prompts(language)[:8]:
            yield replace(case, speech=partial(kokoro, case.text, voice))


def _airline_sentences() -> list[str]:
    """The first 110 are the test's."""
    with (data() / "dialogues/eva_replies.jsonl").open(encoding="utf-8") as file:
        texts = [one for line in file for one in re.split(r"(?<=[.?]) ", json.loads(line)["text"])]
    texts = sorted({text for text in texts if re.fullmatch(r"[^\d/]{30,95}", text)})
    first = _drawn(texts, 110)
    return first + [text for text in texts if text not in first]


def _test_sentences() -> Iterator[Case]:
    texts = _airline_sentences()[:110]
    for text, voice in zip(texts, cycle(KOKORO["test"].split())):
        yield Case(f"{voice} {text}", "en", text, partial(kokoro, text, voice))
    yield from _prompts("en")[:70]
    for language in ("es", "fr", "it"):
        yield from _prompts(language)[8:32]
    yield from _recorded("speech_nl", "nl")[1:72:2]
    yield from _recorded("speech_world", "de pt")
    yield from _recorded("agent_voices", "de")
    for case, voice in zip(_recorded("speech_world", "pt"), cycle(("pf_dora", "pm_alex"))):
        yield replace(case, name=f"{voice} {case.name}", speech=partial(kokoro, case.text, voice))


def _with_phrases(sentences: list[Case]) -> Iterator[Case]:
    for case in sentences:
        others = [one for one in sentences if one.language == case.language]
        each = min(8, max(3, len(case.text) // 20))
        questions = [
            Question(kind, "says", phrase, kind == "said")
            for kind, phrase in phrases_for(case, others, each, seed=0, said_times=2)
            if not re.search(r"\d", phrase) and _is_plain(kind, phrase, case)
        ]
        yield replace(case, questions=questions)


def _is_plain(kind: str, phrase: str, case: Case) -> bool:
    """Whether the script leaves no doubt. "Thirty" is not said in "thirty-three"."""
    if kind == "said":
        return bool(find_spelled(phrase, case.text, case.language))
    return not sounds_the_same(phrase, case)


def _written(part: str) -> Iterator[Case]:
    voices = KOKORO[part].split()
    american = [voice for voice in voices if voice.startswith("a")]
    spoken_by = [
        *zip(written.figures(part, 90), cycle(voices)),
        *zip(written.rare_words(part), cycle(american)),
    ]
    for at, ((kind, text, right, wrong), voice) in enumerate(spoken_by):
        speech = partial(kokoro, text, voice)
        if part == "tune" and at // 6 % 2 and "/" not in text:
            speech = partial(spoken, text, PIPER[at % len(PIPER)])
        yield Case(f"{voice} {text}", "en", text, speech, _pair(kind, right, wrong))


def _in_piper_voices() -> Iterator[Case]:
    """Piper guesses at how a rare word is said, as an agent's voice may."""
    airline = zip(_airline_sentences()[110:][::2][:45], cycle(PIPER))
    yield from _with_phrases(
        [Case(f"{v} {text}", "en", text, partial(spoken, text, v)) for text, v in airline]
    )
    for (kind, text, right, wrong), voice in zip(written.rare_words("tune"), cycle(PIPER)):
        said = re.sub("/.*/", right, text)
        yield Case(
            f"{voice} {said}", "en", said, partial(spoken, said, voice), _pair(kind, right, wrong)
        )


def _digit_strings(part: str) -> Iterator[Case]:
    """Four to eight real digits of one speaker."""
    chance = random.Random(f"digits {part}")
    for _, speaker in zip(range(30), cycle(DIGIT_SPEAKERS[part])):
        digits = "".join(chance.choices("0123456789", k=chance.randint(4, 8)))
        paths = [data() / f"digits_en/{one}_{speaker}_{chance.randrange(5)}.wav" for one in digits]
        questions = _pair("digits", digits, written.one_digit_off(digits, chance))
        yield Case(f"{speaker} {digits}", "en", digits, partial(_in_a_row, paths), questions)


def _spelled_prompts() -> Iterator[Case]:
    chance = random.Random("prompts")
    for _ in range(15):
        said, right, wrong = written.code(chance)
        signs = said.lower().split(", ")
        paths = [
            PROMPTS / f"en/{'digits' if one.isdigit() else 'letters'}/{one}.wav" for one in signs
        ]
        yield Case(right, "en", said, partial(_in_a_row, paths), _pair("code", right, wrong))


def _pair(kind: str, right: str, wrong: str) -> list[Question]:
    check = "number" if kind in ("digits", "amount", "date", "time", "dose") else "says"
    return [Question(kind, check, right, True), Question(kind, check, wrong, False)]


def _in_a_row(paths: list[Path]) -> Samples:
    chance = random.Random(str([path.name for path in paths]))
    parts = ((read_mono(path), silence(chance.uniform(80, 400))) for path in paths)
    return np.concatenate([one for pair in parts for one in pair])


def _recorded(folder: str, languages: str) -> list[Case]:
    return [
        Case(clip.name, clip.language, clip.text, clip.samples.copy)
        for clip in recorded_clips(data(), folder)
        if clip.language in languages.split()
    ]


def _prompts(language: str) -> list[Case]:
    """Asterisk's, which people recorded for the telephone."""
    texts = Path(f"/usr/share/doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz")
    if not texts.exists():
        sys.exit("sudo apt-get install asterisk-core-sounds-{en,es,fr,it}{,-wav}")
    lines = gzip.decompress(texts.read_bytes()).decode().splitlines()
    found = (re.fullmatch(r"([\w-]+): +([^\d\[(<*#/]{30,100})", line) for line in lines)
    paths = {one[2]: PROMPTS / language / f"{one[1]}.wav" for one in found if one}
    return [
        Case(f"{language} {paths[text].stem}", language, text, partial(read_mono, paths[text]))
        for text in _drawn([text for text in paths if paths[text].exists()], len(paths))
    ]


def _drawn(texts: list[str], count: int) -> list[str]:
    different = sorted(set(texts))
    return random.Random(0).sample(different, min(count, len(different)))
