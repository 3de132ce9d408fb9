"""How many of a caller's words Whisper gets wrong over a phone line, by voice.

RIG_TEST_DATA=... .venv/bin/python -m benchmarks.caller_voices [VOICE...]   # a minute for each

English has 120 callers' lines from the development set of Schema-Guided Dialogue. The other lines
are model-written. Japanese and Mandarin are counted by the character.
"""

import random
import sys
import time

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.meaning.sets import dialogues
from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.line import coloured
from rig.audio.samples import resample, silence, to_ms
from rig.audio.speech.edges import find_speech
from rig.hearing.models import default_model
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.languages.readings import has_readings, readings
from rig.languages.spelling import plain_words
from rig.voices.choice import choose_speaker, engine_of, language_of
from rig.voices.speech import synthesise, tidy
from tests.support.kokoro import voice_path

LINES = {
    "en": """\
My pin code is four seven one nine. | The postcode has changed since last year.
Could we make it half past three? | I would like to refill my prescription.
It is the 4th of March 1980. | Yes, that is right. | No, it should be Tuesday.
It is spelled B, E, N, N, E, T, T. | Wednesday, please. | It is 5 5 5, 0 1 4 2.
How many painkillers can I take? | A table for four on Friday, please.
I was charged twice for the same order. | It is Sarah Bennett. | I do not know that.
It is six people. | Can I speak to a real person? | The left side is silent.
My parcel never arrived. | Yes, please. | I need to move my flu shot to the morning.
It is fourteen Elm Street. | When do you close on Saturday? | No, thank you.
The first one, please. | I have a sore throat and a cough. | Is there a fee for that?
Please cancel my booking. | It is 7 7 3 1, 9 0 4. | What else do you have?
My card was declined. | It is the blue one in a large. | I am allergic to peanuts.
Eight thirty would suit me. | It is savings. | Where can I park?
The boiler is leaking again. | I want to pay eighty dollars. | That is all, goodbye.""",
    "hi": """मुझे कल सुबह डॉक्टर से मिलना है। | आपकी दुकान कब खुलती है? | मेरा सामान अभी तक नहीं आया।
कृपया मेरी बुकिंग रद्द कर दीजिए। | हाँ, यह सही है। | इसकी कीमत कितनी है?""",
    "ja": """明日の朝、予約をお願いします。 | お店は何時に開きますか。 | 荷物がまだ届いていません。
予約をキャンセルしてください。 | はい、それで合っています。 | 料金はいくらですか。""",
    "zh": """我想预约明天上午看医生。 | 你们几点开门? | 我的包裹还没有到。
请帮我取消订单。 | 对,就是这样。 | 这个多少钱?""",
}
VOICES = (
    *(f"en_US-{name}-medium" for name in ("john", "kristin", "ljspeech", "norman", "bryce")),
    *("en_GB-cori-high", "af_heart", "hf_alpha", "hi"),
    *("jf_alpha", "ja", "zf_xiaoxiao"),
)


def over_the_phone(clip):
    samples = coloured(np.concatenate([silence(300), clip, silence(400)]), 0, 300, 3400)
    encoder, decoder = Encoder(CODECS["pcmu"]), Decoder(CODECS["pcmu"])
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    decoded = [decoder.decode(packet) for frame in frames for packet in encoder.encode(frame)]
    return resample(np.concatenate(decoded), CODECS["pcmu"].decoder_hz)


def peoples_lines():
    turns = (turn for dialogue in dialogues("sgd_dev") for turn in dialogue["turns"])
    texts = {turn["text"] for turn in turns if turn["speaker"] == "caller"}
    return random.Random(0).sample(sorted(text for text in texts if len(text) < 80), 120)


def words(text, language):
    if has_readings(language):  # Whisper writes them in several scripts.
        return [
            sound
            for _, own in readings(text, language)
            for sound in ([own] if language == "zh" else own)
            if sound
        ]
    return plain_words(text, language)


for voice in sys.argv[1:] or VOICES:
    language = language_of(voice) or voice  # A bare language stands for the system's voice.
    name = str(voice_path(voice)) if engine_of(voice) == "kokoro" else voice
    speaker = choose_speaker(language, *(("pyttsx3",) if voice == language else ("auto", name)))
    texts, whisper = LINES[language].replace("\n", " | ").split(" | "), default_model(language)
    texts += peoples_lines() if language == "en" else []
    synthesise(speaker, texts[:1])
    began_s = time.perf_counter()
    clips = [tidy(*synthesise(speaker, [text])) for text in texts]
    times = sum(to_ms(len(clip)) for clip in clips) / 1000 / (time.perf_counter() - began_s)
    errors = count = 0
    for text, samples in zip(texts, map(over_the_phone, clips), strict=True):
        speech = find_speech(samples)
        heard = Transcript(load_whisper(whisper), samples, speech, language, whisper_only=True)
        errors += Levenshtein.distance(words(text, language), words(heard.text, language))
        count += len(words(text, language))
    print(f"{voice}: {errors} of {count} wrong; it renders {times:.1f} times real time", flush=True)
