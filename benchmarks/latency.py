"""The meter's error against the reference agent. Takes about a quarter of an hour.

RIG_TEST_DATA=... .venv/bin/python benchmarks/latency.py [--turns 100] [--only noise]
"""

import argparse
import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import aioice.ice
import av
import httpx
import numpy as np
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from rich.console import Console

from rig.audio.samples import Samples, resample, to_pcm16
from rig.calibration.conditions import VOICES, Condition, build_material, standard_conditions
from rig.calibration.trials import (
    TURNS_A_CALL,
    Row,
    Trial,
    calibrate,
    questioner,
    reference_agent,
    summarise_trials,
)
from rig.call.script import render_script
from rig.report.console.measurements import print_errors_by_condition

BUSY, PLAIN = "both cores busy", "plain aiortc recv()"
ALL_VOICES = (*VOICES, "en_US-kristin-medium", "en_US-norman-medium")


class PlainCaller(MediaStreamTrack):
    """The usual way: frames through aiortc's encoder, and times taken around `recv()`."""

    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self.waiting = np.zeros(0, np.int16)
        self.finished_s = self.started_s = 0.0
        self.count = 0

    async def recv(self) -> av.AudioFrame:
        self.started_s = self.started_s or time.monotonic()
        await asyncio.sleep(self.started_s + self.count / 48000 - time.monotonic())
        samples, self.waiting = self.waiting[:960], self.waiting[960:]
        if len(samples):
            self.finished_s = time.monotonic() + len(samples) / 48000
        padded = np.pad(samples, (0, 960 - len(samples)))
        frame = av.AudioFrame.from_ndarray(padded[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts, frame.time_base = 48000, self.count, Fraction(1, 48000)
        self.count += 960
        return frame


async def plain_call(url: str, question: Samples, turns: int) -> list[Trial]:
    connection, caller = RTCPeerConnection(RTCConfiguration(iceServers=[])), PlainCaller()
    truths: asyncio.Queue[str] = asyncio.Queue()
    connection.addTrack(caller)
    connection.createDataChannel("chat").on("message", truths.put_nowait)
    await connection.setLocalDescription(await connection.createOffer())
    async with httpx.AsyncClient(trust_env=False) as client:
        reply = await client.post(
            url, json={"sdp": connection.localDescription.sdp, "type": "offer"}
        )
    await connection.setRemoteDescription(RTCSessionDescription(**reply.json()))
    track = connection.getReceivers()[0].track

    async def loud_ms() -> float | None:
        loud = np.flatnonzero(np.abs((await track.recv()).to_ndarray()[0, ::2]) > 100)
        return loud[0] / 48 if len(loud) else None

    trials = []
    for _ in range(turns):
        quiet = 0
        while quiet < 35:
            quiet = quiet + 1 if await loud_ms() is None else 0
        caller.waiting = to_pcm16(resample(question, 16000, 48000))
        while (offset_ms := await loud_ms()) is None:
            pass
        measured_ms = (time.monotonic() - caller.finished_s) * 1000 + offset_ms
        trials.append(Trial(measured_ms - json.loads(await truths.get())["latency_ms"]))
    await connection.close()
    return trials


def plain_row(turns: int, seed: int) -> Row:
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
    question = render_script(questioner(1)).cues[1].samples
    calls = range(-(-turns // TURNS_A_CALL))

    async def call_all(url: str) -> list[list[Trial]]:
        return await asyncio.gather(
            *(plain_call(f"{url}?call={n}", question, TURNS_A_CALL) for n in calls)
        )

    materials = [
        build_material(Condition(PLAIN), question, TURNS_A_CALL, seed + n, ALL_VOICES)
        for n in calls
    ]
    with reference_agent(materials) as agent:
        found = asyncio.run(call_all(agent.url))
    return summarise_trials(PLAIN, [trial for call in found for trial in call])


def busy_row(turns: int, seed: int) -> Row:
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count() or 2):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        return calibrate([Condition(BUSY)], turns, seed, ALL_VOICES).rows[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the rows whose name holds this")
    given = parser.parse_args()
    noises = sorted(Path(os.environ.get("RIG_TEST_DATA", "."), "noise").glob("*.flac"))
    if not noises:
        sys.exit("Set RIG_TEST_DATA to a folder whose noise/ holds FLAC files.")
    conditions = [
        replace(condition, noises=noises) if condition.noises else condition
        for condition in standard_conditions()
        if given.only in condition.name
    ]
    rows = calibrate(conditions, given.turns, given.seed, ALL_VOICES).rows
    for name, measure in ((BUSY, busy_row), (PLAIN, plain_row)):
        if given.only in name:
            rows.append(measure(given.turns, given.seed))

    print_errors_by_condition(Console(width=100), rows)
    ours = [row for row in rows if row.condition != PLAIN]
    within, total = sum(row.within_stated for row in ours), sum(row.turns for row in ours)
    print(f"Within the error that the meter stated: {within} of {total}")
    p95_ms = {row.condition: row.p95_ms for row in rows}
    if PLAIN in p95_ms and "clean Opus" in p95_ms:
        ratio = p95_ms[PLAIN] / p95_ms["clean Opus"]
        print(f"Plain recv() errs {ratio:.0f} times as much as the meter, at p95 on clean Opus")


if __name__ == "__main__":
    main()
