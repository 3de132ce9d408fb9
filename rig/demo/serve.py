"""Starting a demo agent by name. As a module, this is the process behind `demo:NAME`."""

import logging
import sys
from collections.abc import Callable

from rig import progress
from rig.audio import vad
from rig.audio.samples import Samples
from rig.demo import clinic, server
from rig.demo.conversation import Conversation, Faculties
from rig.demo.faults import FAULTS
from rig.errors import RigError, nearest
from rig.hearing.whisper import Encoded, load_whisper
from rig.voices.choice import choose_speaker
from rig.voices.rendering import speak

AGENTS = ("clinic",)
VOICE = "en_US-ljspeech-medium"
MODEL = "base"


def serve_agent(name: str, fault: str | None, port: int, on_ready: Callable[[str], None]) -> None:
    if name not in AGENTS:
        raise RigError(f'no demo agent is called "{name}"', nearest(name, AGENTS))
    if fault is not None and fault not in FAULTS:
        raise RigError(f'the demo agent has no fault called "{fault}"', nearest(fault, FAULTS))
    listener, url = server.listen(port)
    planted = FAULTS[fault] if fault else lambda reply: reply
    texts = [planted(reply).text for reply in clinic.REPLIES]
    speech = dict(zip(texts, speak(choose_speaker("en", name=VOICE), texts), strict=True))
    whisper = load_whisper(MODEL)

    def transcribe(turn: Samples) -> str:
        return Encoded(whisper, turn, "en").decode().text.strip()

    # Each is slow the first time, which no caller should have to wait for.
    transcribe(speech[texts[0]])
    vad.session()
    on_ready(url)
    server.serve(listener, lambda _: Conversation(Faculties(transcribe, speech, planted)))


if __name__ == "__main__":
    server.end_with_standard_input()
    progress.LOGGER.addHandler(logging.StreamHandler(sys.stdout))
    progress.LOGGER.setLevel(logging.INFO)
    try:
        name, _, fault = sys.argv[1].partition("/")
        serve_agent(name, fault or None, 0, lambda url: print(url, flush=True))
    except RigError as error:
        sys.exit(str(error))
