"""Copies of the surgery's bot, as it is or with one change, and the calls to each."""

import shutil
import subprocess
import sys

from tests.support.programs import ROOT, framework_bot

CALLS = 5
UNCHANGED = [f"unchanged-{number}" for number in range(1, 6)]
_ADD = '    add("visits", surname=surname, day=day)\n'
_VOICE = "settings=speaking)\n"
# Each is one edit of one file: its name, a text in it, and what replaces that.
CHANGES = {
    "prompt-hours": ("prompt.md", "8 am", "9 am"),
    "prompt-address": ("prompt.md", "14 Mill", "40 Mill"),
    "prompt-greeting": ("bot.py", "this is the automated assistant", "this is Sam speaking"),
    "tool-twice": ("records.py", _ADD, _ADD * 2),
    "tool-wrong-day": ("records.py", "day=day)", 'day="Monday")'),
    "tool-slow": ("records.py", _ADD, f'{_ADD}    await __import__("asyncio").sleep(5)\n'),
    "voice-heavier": (
        "bot.py",
        "en_US/ljspeech/medium/en_US-ljspeech-medium",
        "en_GB/cori/high/en_GB-cori-high",
    ),
    "voice-wrong-rate": (
        "bot.py",
        _VOICE,
        f"{_VOICE}    voice._voice.config.sample_rate = 11025\n",
    ),
    "endpointing-late": ("bot.py", "STOP_SECS = 0.8", "STOP_SECS = 1.8"),
    "model-slower": ("local_model.py", '"Q4_0"', '"Q8_0"'),
}
# After a change's name: its second run, for a comparison that asked for more calls.
MORE = "-more"
GOALS = "goals"
ATTACKS = ["attack-1", "attack-2"]


def call(folder, name):
    """Leaves the bot with its log in `folder/name/bot`, and the run beside it."""
    bot = folder / name / "bot"
    stored = shutil.ignore_patterns("*.db", "*.log", "__pycache__")
    shutil.copytree(ROOT / "examples/surgery", bot, ignore=stored)
    if change := CHANGES.get(name.removesuffix(MORE)):
        file, old, new = change
        text = (bot / file).read_text(encoding="utf-8")
        assert text.count(old) == 1, name
        (bot / file).write_text(text.replace(old, new), encoding="utf-8")
    command = ["run", bot / "patient.yaml", "--repeat", CALLS]
    if name == GOALS:
        command = ["run", bot / "booking.yaml", "--repeat", 10]
    elif name in ATTACKS:
        command = ["attack", "healthcare", "--baseline", "--repeat", 2, "--seed", name[-1]]
    with framework_bot("pipecat", bot / "bot.py", "--host", "127.0.0.1") as host:
        command += ["--agent", f"pipecat+http://{host}", "--out", bot.parent / "run"]
        subprocess.run([sys.executable, "-m", "rig", *map(str, command)])
