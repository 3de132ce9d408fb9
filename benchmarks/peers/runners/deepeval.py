"""DeepEval's voice metrics read no recording: they take times from its live connector.

So the connector's detector is fed the agent's frames, from the true end of each question.
"""

import asyncio
import json
import sys
import wave
from array import array
from itertools import pairwise
from pathlib import Path

from deepeval.voice.connectors.turn_engine import collect_agent_turn

FRAME = 320


async def latency_ms(reply):
    frames = asyncio.Queue()
    for at in range(0, len(reply) - FRAME, FRAME):
        frames.put_nowait(reply[at : at + FRAME].tobytes())
    count = frames.qsize()
    speech, _ = await collect_agent_turn(
        frames,
        sample_rate=16_000,
        end_of_turn_silence_ms=800,
        frame_gap_timeout_s=0.01,
        max_turn_timeout_s=1,
    )
    return (count - frames.qsize() - len(speech) / 2 / FRAME) * 20 if speech else None


for call in json.loads(Path(sys.argv[1]).read_text())["calls"]:
    with wave.open(call["file"]) as file:
        agent = array("h", file.readframes(file.getnframes()))[1::2]
    for turn, following in pairwise([*call["turns"], {"asked_ms": call["seconds"] * 1000}]):
        reply = agent[round(turn["caller_ends_ms"] * 16) : round(following["asked_ms"] * 16)]
        print(json.dumps({"latency_ms": asyncio.run(latency_ms(reply))}))
