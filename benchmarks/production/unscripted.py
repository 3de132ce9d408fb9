"""Recordings over a phone line that are scored with no persona. Only totals are shown."""

import random
import re
import resource
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

import rig
from benchmarks.meaning.replies.overheard import BEST_RATING
from benchmarks.meaning.sets import dialogues
from rig.audio.samples import at_level, cut, to_ms
from rig.audio.speech.edges import find_speech
from rig.scoring.findings.rules import REPORTS
from rig.voices.choice import choose_speaker
from rig.voices.speech import SPEECH_DB, speak, tidy
from tests.support.phone_line import by_phone
from tests.support.recordings import fading, static, with_pops, with_static, write_call
from tests.support.voices import recorded_clips

VOICES = ("en_US-kristin-medium", "en_US-norman-medium", "en_GB-cori-high", "en_US-bryce-medium")
GREETING, ASKING = "Hello, how can I help?", "Could you tell me more about that?"
EACH, HEALTHY_CALLS, MOST_TURNS = 10, {"SGD": 40, "EVA": 15}, {"SGD": 12, "EVA": 9}


def spoken_calls(calls):
    """Each is a list of texts, from the agent's on, with ~ for a pause of 7 s."""
    wanted = [
        (VOICES[(number + at % 2) % len(VOICES)], text)
        for number, call in enumerate(calls)
        for at, turn in enumerate(call)
        for text in turn.split(" ~ ")
    ]
    clips = {}
    for voice in VOICES:
        texts = list(dict.fromkeys(text for own, text in wanted if own == voice))
        rendered = speak(choose_speaker("en", name=voice), texts)
        clips |= dict(zip(((voice, text) for text in texts), rendered, strict=True))
    each = (clips[key] for key in wanted)
    return [
        [tuple(part for _ in turn.split(" ~ ") for part in (7000, next(each)))[1:] for turn in call]
        for call in calls
    ]


def scored(calls):
    with tempfile.TemporaryDirectory() as scratch:
        for number, turns in enumerate(calls):
            write_call(Path(scratch, f"2027-01-02/{number}.flac"), *turns, line=by_phone)
        return rig.score(Path(scratch, "2027-01-02"), out=Path(scratch, "run")).calls


def in_sound(data):
    """By kind, replies in commercial voices."""
    chance = random.Random(0)
    clips = {"en": [], "other": []}
    for clip in (*recorded_clips(data, "agent_voices"), *recorded_clips(data, "speech_world")):
        if "agent_voices" in clip.name or clip.language != "en":
            own = at_level(tidy(clip.samples), SPEECH_DB)
            clips["en" if clip.language == "en" else "other"].append((clip.name[13:16], own))
    whole = [
        clip for _, clip in chance.sample(clips["en"], len(clips["en"])) if to_ms(len(clip)) > 3000
    ]
    cuts = []
    for clip in whole[:EACH]:
        span = max(find_speech(clip), key=lambda one: one.length_ms)
        cuts.append(cut(clip, 0, span.start_ms + span.length_ms * chance.uniform(0.5, 0.8)))
    bursts = [with_pops, with_static, lambda clip, seed: static(2500, clip, seed)]
    vendor = [[clip for own, clip in clips["en"] if own == name] for name in ("car", "ele")]
    return {
        "cut_off": cuts,
        "noise_burst": [bursts[at % 3](clip, seed=at) for at, clip in enumerate(whole[-EACH:])],
        "fading": [
            fading([c[:48_000] for c in chance.sample(vendor[at % 2], 4)]) for at in range(EACH)
        ],
        "language_changed": [clip[:128_000] for _, clip in chance.sample(clips["other"], EACH)],
    }


def planted(data):
    written = tomllib.loads(Path(__file__).with_name("planted.toml").read_text(encoding="utf-8"))
    kinds = {
        kind: spoken_calls([[GREETING, *line.split(" > ")] for line in text.strip().splitlines()])
        for kind, text in written.items()
    }
    end = "Thank you for waiting. I have looked at your account, and everything is in good order."
    frames = spoken_calls([[GREETING, ASKING, end, "Thank you.", f"{end} {end[23:]}"]] * EACH)
    for kind, replies in in_sound(data).items():
        after = 5 if kind == "language_changed" else 2
        kinds[kind] = [
            [*own[:2], (reply, 3000), *own[3:after]]
            for own, reply in zip(frames, replies, strict=True)
        ]
    for kind, calls in kinds.items():
        found = [[one.sure for one in call.findings if one.kind == kind] for call in scored(calls)]
        sure, doubted = sum(map(any, found)), sum(bool(own) and not any(own) for own in found)
        print(f"{kind}: {sure} of {len(calls)} found, and {doubted} more unsure", flush=True)


def healthy_texts():
    sgd = [[GREETING, *(turn["text"] for turn in one["turns"])] for one in dialogues("sgd_dev")]
    eva = []
    for call in (*dialogues("eva_conversation_progression"), *dialogues("eva_faithfulness")):
        turns = [""]
        for event in (event for event in call["trace"] if event.get("utterance")):
            is_same = (event["event_type"] == "agent_utterance") == len(turns) % 2
            text = " ".join(re.sub(r"[*#]|\[.*?\]", "", event["utterance"]).split())
            turns += [f"{turns.pop()} {text}".strip() if is_same else text]
        eva += [turns] * (call["expected_rating"] == BEST_RATING and all(turns))
    return {"SGD": sgd, "EVA": eva}


def show(name, calls):
    failed = [c for c in calls if any(f.sure and f.kind not in REPORTS for f in c.findings)]
    kinds = Counter(k for c in calls for k in {f.kind + "?" * (not f.sure) for f in c.findings})
    verdicts = dict(Counter(str(call.verdict) for call in calls))
    print(
        f"{name}: a finding fails {len(failed)} of {len(calls)}; {verdicts}; {dict(kinds)}",
        flush=True,
    )


def healthy(data):
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted((data / "calls").glob("*.[fm][lp]*")):
            side = "right" if path.suffix == ".mp3" else "left"
            Path(scratch, side).mkdir(exist_ok=True)
            Path(scratch, side, path.name).symlink_to(path.absolute())
        runs = (
            rig.score(Path(scratch, s), out=Path(scratch, f"{s}-run"), caller_channel=s)
            for s in ("left", "right")
        )
        show("real calls", [call for run in runs for call in run.calls])
    for name, texts in healthy_texts().items():
        drawn = random.Random(name).sample(texts, HEALTHY_CALLS[name])
        show(name, scored(spoken_calls([turns[: MOST_TURNS[name] | 1] for turns in drawn])))


def speed(_):
    """Of calls that last three minutes."""
    calls = []
    for turns in spoken_calls(
        sorted(healthy_texts()["EVA"], key=lambda own: -len(" ".join(own)))[:4]
    ):
        lengths_ms = [to_ms(len(turn[0])) + 800 for turn in turns]
        calls.append([turn for at, turn in enumerate(turns) if sum(lengths_ms[:at]) < 175_000])
    minutes = sum(to_ms(len(turn[0])) + 800 for call in calls for turn in call) / 60_000
    scored([calls[0][:1]])
    started = time.monotonic()
    scored(calls)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    for_200 = (time.monotonic() - started) * 10 / minutes
    print(f"200 calls would take {for_200:.0f} minutes; {peak_gb:.1f} GB at the peak")
