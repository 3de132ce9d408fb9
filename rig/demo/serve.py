"""Starting a demo agent by name. As a module, this is the process behind `demo:NAME`."""

import asyncio
import itertools
import json
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from rig.audio.samples import Samples, silence
from rig.audio.speech import vad
from rig.audio.speech.edges import sounding
from rig.demo import server, sip_server
from rig.demo.agents import DemoAgent, find_agent, find_fault, planted
from rig.demo.by_text import Typing
from rig.demo.conversation import Conversation, Faculties
from rig.demo.keywords import Spotter
from rig.hearing.models import default_model, hurry
from rig.hearing.whisper import Encoded, load_whisper
from rig.languages.phonemes import sounds
from rig.system import progress
from rig.system.errors import RigError
from rig.voices.choice import Speaker, choose_speaker
from rig.voices.speech import speak, synthesise

VOICE = "en_US-ljspeech-medium"
# Between an ordinary caller's and a quick one's.
CUE_SPEED = 1.15
HASTY_WINDOW_MS = 5000


OnReady = Callable[[str, Mapping[str, str]], None]


def serve_agent(
    agent: DemoAgent,
    fault: str | None,
    port: int,
    on_ready: OnReady,
    *,
    over_sip: bool = False,
    text_only: bool = False,
) -> None:
    """`on_ready` is given its address, and the variables by which a persona finds its records."""
    planted_fault = find_fault(agent, fault)
    listener, url = server.listen(port)
    faculties = Faculties(lambda *_: "", lambda _: silence(0)) if text_only else get_ready(agent)
    seeds = itertools.count(1)
    kind = planted(planted_fault, Conversation)
    with agent.start(planted_fault) as minds:

        def new_call(*_: object) -> Conversation:
            seed = next(seeds)
            return kind(faculties, minds.new(seed), seed)

        def new_agent(asked: Mapping[str, str]) -> server.Agent:
            return Typing(new_call()) if asked["mode"] == "text" else new_call()

        def announce_sip(own_port: int) -> None:
            on_ready(f"sip:agent@127.0.0.1:{own_port}", minds.variables)

        if over_sip:
            listener.close()  # It only showed early that the port is free.
            asyncio.run(sip_server.serve(port, new_call, announce_sip))
        else:
            on_ready(url, minds.variables)
            server.serve(listener, new_agent)


def get_ready(agent: DemoAgent, voice: str = VOICE) -> Faculties:
    """`voice` is for an agent that speaks English."""
    speaker = choose_speaker(agent.language, name=voice if agent.language == "en" else None)
    hurry()
    whisper = load_whisper(default_model(agent.language))
    examples = speak(replace(speaker, speed=CUE_SPEED), agent.cues)
    spotter = Spotter(dict(zip(agent.cues, examples, strict=True)))

    def transcribe(turn: Samples, is_stale: Callable[[], bool] = bool) -> str:
        if agent.cues:
            return ", ".join(spotter.spot(turn)) or with_care(turn)
        encoded = Encoded(whisper, turn, agent.language, shortest_ms=HASTY_WINDOW_MS)
        if is_stale():
            return ""
        hasty = encoded.decode()
        # In so short a window Whisper may say things twice, which spoils a number.
        is_fragile = hasty.is_looping or any(map(str.isdigit, hasty.text))
        return with_care(turn) if is_fragile else hasty.text.strip()

    def with_care(turn: Samples) -> str:
        return Encoded(whisper, turn, agent.language).decode().text.strip()

    # Each is slow the first time, which no caller should have to wait for.
    transcribe(speak(speaker, agent.lines)[0])
    synthesise(speaker, ["OK."])
    sounds(["ok"], agent.language)
    vad.session()
    return Faculties(transcribe, partial(_say, speaker))


def _say(speaker: Speaker, text: str) -> Samples:
    """eSpeak cuts into its own silences at full voice. The echo of a small room fills them."""
    (speech,) = speak(speaker, [text])
    if speaker.engine == "piper":
        return speech
    room = np.random.RandomState(0).normal(0, 0.02, 1600) * np.exp(-np.arange(1600) / 400)
    echo = np.convolve(speech, room)[: len(speech)].astype(np.float32)
    return speech + echo * ~sounding(speech, -30)


def _announce(url: str, variables: Mapping[str, str]) -> None:
    print(url, json.dumps(variables), flush=True)


if __name__ == "__main__":
    server.end_with_standard_input()
    progress.LOGGER.addHandler(logging.StreamHandler(sys.stdout))
    progress.LOGGER.setLevel(logging.INFO)
    try:
        name, _, fault = sys.argv[1].partition("/")
        serve_agent(find_agent(name), fault or None, 0, _announce, text_only=bool(sys.argv[2:]))
    except RigError as error:
        sys.exit(str(error))
