"""A made-up library's telephone desk on FastRTC. All runs locally."""

import argparse
import json
import os

os.environ.update(GRADIO_ANALYTICS_ENABLED="False", ORT_DISABLE_TELEMETRY="1")

import numpy as np
import soxr
import uvicorn
from fastapi import FastAPI
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions, get_speech_timestamps
from fastrtc import CloseStream, ReplyOnPause, Stream, audio_to_float32, get_current_context
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
whisper = WhisperModel(os.environ.get("WHISPER_MODEL", "base"), compute_type="int8")


def at_16_khz(audio: tuple[int, np.ndarray]) -> np.ndarray:
    return soxr.resample(audio_to_float32(audio[1]).ravel(), audio[0], 16_000)


class Pauses:
    """The Silero model that ships in faster-whisper, which saves FastRTC's own download."""

    def vad(self, audio: tuple[int, np.ndarray], _: object) -> tuple[float, list[dict]]:
        options = VadOptions(min_speech_duration_ms=60, speech_pad_ms=60)
        speech = get_speech_timestamps(at_16_khz(audio), options)
        return sum(part["end"] - part["start"] for part in speech) / 16_000, speech

    def warmup(self) -> None:
        self.vad((16_000, np.zeros(16_000, np.float32)), None)


def say(text: str, **fields: str):
    handler = stream.handlers[get_current_context().webrtc_id]
    handler.send_message_sync(json.dumps({"agent_text": text, **fields}))
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    # FastRTC holds back a last frame that is not full.
    yield voice.config.sample_rate, np.pad(speech, (0, 4000))


def greet():
    yield from say("Town library, this is the automated assistant.")


def answer(audio: tuple[int, np.ndarray]):
    segments, _ = whisper.transcribe(at_16_khz(audio), language="en", beam_size=1)
    heard = "".join(segment.text for segment in segments).strip()
    if "open" in heard.lower():
        yield from say("We are open Monday to Friday.", caller_text=heard, intent="hours")
    elif "bye" in heard.lower():
        yield from say("Thank you for calling.", caller_text=heard)
        yield CloseStream()
    else:
        yield from say("Sorry, I did not understand.", caller_text=heard)


pauses = Pauses()
pauses.warmup()
stream = Stream(
    ReplyOnPause(answer, startup_fn=greet, model=pauses),
    modality="audio",
    mode="send-receive",
    server_rtc_configuration={"iceServers": []},  # Else it asks a public STUN server.
)
app = FastAPI()
stream.mount(app)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7860)
    uvicorn.run(app, port=parser.parse_args().port)
