"""The rig beside its peers, on the same recordings with known latencies and words.

.venv/bin/python -m benchmarks.peers FOLDER [PYTHON]

Each peer is installed into an environment of its own under FOLDER, with PYTHON, which must be
3.12 or newer. All get Whisper's weights from the rig's cache. It takes some 35 minutes.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.hearing.questions import phrases_for
from benchmarks.known_calls import LINES, QUESTION, is_plainly_in, known_call, replies
from rig.audio.samples import RATE_HZ
from rig.hearing.models import fetch_model
from rig.hearing.parakeet import fetch_parakeet
from tests.support.usage import measured

# By the name of its script in `runners`.
PEERS = {
    "callback": ["callback-voice==0.1.2", "faster-whisper"],
    "hotato": ["hotato==1.20.0"],
    "deepeval": ["deepeval==4.3.1"],
    "whisper": ["faster-whisper", "soundfile"],
}
TURNS_A_CALL = 5
OFFLINE = {"HF_HUB_OFFLINE": "1", "DEEPEVAL_TELEMETRY_OPT_OUT": "1", "ORT_DISABLE_TELEMETRY": "1"}


def write_calls(folder: Path) -> list[dict]:
    """Each turn has its true times, and phrases with whether they were said."""
    clips, calls = replies(), []
    groups = [clips[at :: len(clips) // TURNS_A_CALL] for at in range(len(clips) // TURNS_A_CALL)]
    for line in LINES:
        for seed, group in enumerate(groups):
            call, path = known_call(group, line, seed), folder / f"{line}-{seed}" / "call.wav"
            path.parent.mkdir()
            soundfile.write(path, call.stereo, RATE_HZ)
            turns = []
            for turn in call.turns:
                phrases = _phrases(turn.clip, clips, LINES.index(line))
                times = {key: value for key, value in vars(turn).items() if key != "clip"}
                turns.append(times | {"question": QUESTION, "phrases": phrases})
            seconds = len(call.stereo) / RATE_HZ
            calls.append({"file": str(path), "line": line, "seconds": seconds, "turns": turns})
    return calls


def _phrases(clip, clips, seed: int) -> dict[str, bool]:
    """One that was said, one from another script, and one that is a phoneme off."""
    by_kind = {}
    for kind, phrase in phrases_for(clip, clips, 8, seed):
        is_plain = {
            "said": is_plainly_in(phrase, clip),
            "not said": any(is_plainly_in(phrase, other) for other in clips),
            "near miss": phrase.replace(" ", "").isalpha(),
        }
        if is_plain[kind]:
            by_kind.setdefault(kind, phrase)
    return {phrase: kind == "said" for kind, phrase in by_kind.items()}


def installed(name: str, folder: Path, python: str) -> Path:
    uv, own = Path(sys.executable).with_name("uv"), folder / name / "bin/python"
    if not own.exists():
        subprocess.run([uv, "venv", "-q", "--python", python, folder / name], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", own, *PEERS[name]], check=True)
    return own


def row(name: str, python: Path, calls: list[dict], task: Path) -> str:
    """A runner prints, for each turn, its `latency_ms` and a verdict on each of its `phrases`."""
    script = Path(__file__).with_name("runners") / f"{name}.py"
    used = measured([python, "-P", script, task], env=os.environ | OFFLINE, cwd=task.parent)
    found = map(json.loads, used.output.splitlines())
    truths = [(call["line"], turn) for call in calls for turn in call["turns"]]
    errors_ms, counts = {line: [] for line in LINES}, Counter()
    for (line, truth), turn in zip(truths, found, strict=True):
        if turn.get("latency_ms") is not None:
            errors_ms[line].append(abs(turn["latency_ms"] - truth["latency_ms"]))
        for phrase, verdict in turn.get("phrases", {}).items():
            counts[truth["phrases"][phrase], verdict] += 1
            if verdict == ("fail" if truth["phrases"][phrase] else "pass"):
                print(f"  {name}, {line}: a wrong {verdict} of {phrase!r}", file=sys.stderr)
    timed = sum(map(len, errors_ms.values()))
    cells = [
        "{:.0f} / {:.0f}".format(*np.percentile(own, [50, 95])) if own else "-"
        for own in errors_ms.values()
    ]
    unsure = counts[True, "unsure"] + counts[False, "unsure"]
    words = [counts[False, "pass"], counts[True, "fail"], unsure] if counts else ["-"] * 3
    cpu = used.cpu_s / sum(call["seconds"] for call in calls)
    return " | ".join(map(str, [name, timed, *cells, *words, f"{cpu:.1%}", f"{used.peak_mb:.0f}"]))


def main(folder: Path, python: str) -> None:
    pythons = {"ours": Path(sys.executable)} | {n: installed(n, folder, python) for n in PEERS}
    with tempfile.TemporaryDirectory() as scratch:
        calls, task = write_calls(Path(scratch)), Path(scratch, "task.json")
        fetch_parakeet()  # The runners are offline.
        models = {name: str(fetch_model(name)) for name in ("base", "small")}
        task.write_text(json.dumps({"calls": calls, "models": models}))
        turns = [turn for call in calls for turn in call["turns"]]
        said = Counter(is_said for turn in turns for is_said in turn["phrases"].values())
        minutes = sum(call["seconds"] for call in calls) / 60
        print(f"{minutes:.0f} minutes, {len(turns)} turns; phrases said or not: {dict(said)}")
        print(f"tool | turns timed | error in ms, p50 / p95: {' | '.join(LINES)}", end=" | ")
        print("wrong passes | wrong failures | unsure | CPU | peak MB", flush=True)
        for name, own in pythons.items():
            print(row(name, own, calls, task), flush=True)


main(Path(sys.argv[1]).absolute(), sys.argv[2] if sys.argv[2:] else "python3.12")
