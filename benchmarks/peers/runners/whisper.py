"""Stock faster-whisper `base` and a substring search. It is told where each reply lies."""

import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import soundfile
from faster_whisper import WhisperModel


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


task = json.loads(Path(sys.argv[1]).read_text())
model = WhisperModel(task["models"]["base"], device="cpu", compute_type="int8")
for call in task["calls"]:
    agent = soundfile.read(call["file"], dtype="float32")[0][:, 1].copy()
    for turn, following in pairwise([*call["turns"], {"asked_ms": call["seconds"] * 1000}]):
        reply = agent[round(turn["caller_ends_ms"] * 16) : round(following["asked_ms"] * 16)]
        text = plain(" ".join(one.text for one in model.transcribe(reply, language="en")[0]))
        phrases = {one: "pass" if plain(one) in text else "fail" for one in turn["phrases"]}
        print(json.dumps({"phrases": phrases}))
