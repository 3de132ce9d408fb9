"""Callback's scorer, with its default models. It is told when each question was played."""

import asyncio
import json
import sys
from itertools import pairwise
from pathlib import Path

import soundfile
from callback_voice.core.config.provider_config import ProviderChoice
from callback_voice.core.models.expected_fact import ExpectedFact
from callback_voice.core.models.thresholds import Thresholds
from callback_voice.providers.stt.build_stt import build_stt
from callback_voice.providers.vad.build_vad import build_vad
from callback_voice.scoring.facts.check_facts import check_facts
from callback_voice.scoring.score_call import score_call
from callback_voice.scoring.transcript.build_transcript import build_transcript

VERDICTS = {"correct": "pass", "wrong": "fail", "missing": "fail", "uncertain": "unsure"}


async def score(call, model):
    folder, (stereo, rate_hz) = (
        Path(call["file"]).parent,
        soundfile.read(call["file"], dtype="float32"),
    )
    soundfile.write(folder / "caller_clean.wav", stereo[:, 0], rate_hz)
    with (folder / "events.jsonl").open("w") as events:
        for turn in call["turns"]:
            times = {"t_s": turn["asked_ms"] / 1000, "end_s": turn["caller_ends_ms"] / 1000}
            event = {"kind": "caller_utterance", "text": turn["question"], **times}
            print(json.dumps(event), file=events)
    timed = score_call(folder, Thresholds(), build_vad(ProviderChoice(name="silero")))
    metric, agent = timed.metric("response_latency_p50_s"), stereo[:, 1].copy()
    waits = list(zip(metric.sample_times_s, metric.samples, strict=True))
    usual, careful = (build_stt(model, words=True, beam_size=beams) for beams in (1, 5))
    heard = await build_transcript(timed.timeline, agent, usual, "en")
    for turn, following in pairwise([*call["turns"], {"asked_ms": call["seconds"] * 1000}]):
        own = [
            one for one in heard if turn["asked_ms"] < one.start_s * 1000 < following["asked_ms"]
        ]
        facts = tuple(ExpectedFact(kind="text", value=phrase) for phrase in turn["phrases"])
        checked = await check_facts(facts, own, agent, careful, "en")
        near = (s * 1000 for at_s, s in waits if abs(at_s * 1000 - turn["caller_ends_ms"]) < 500)
        phrases = {one.fact.value: VERDICTS[one.status] for one in checked}
        print(json.dumps({"latency_ms": next(near, None), "phrases": phrases}))


task = json.loads(Path(sys.argv[1]).read_text())
for call in task["calls"]:
    asyncio.run(score(call, ProviderChoice(name="faster-whisper", model=task["models"]["small"])))
