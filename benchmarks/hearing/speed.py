"""Time to transcribe, against stock faster-whisper, and a whole run's time against its calls'."""

import tempfile
import time

import soundfile
from rapidfuzz.distance import Levenshtein

import rig
from benchmarks.hearing.material import real_clips
from benchmarks.hearing.questions import words_of
from benchmarks.hearing.totals import hear
from rig.hearing import models
from rig.hearing.models import default_model
from rig.hearing.whisper import load_whisper
from rig.runner.agents import reach_agent


def report_speed() -> None:
    """The two take turns clip by clip, so that a busy spell slows both."""
    english = real_clips("en", "report") + real_clips("en", "tune")
    for clips in (english, real_clips("nl", "report")[:30]):
        name = default_model(clips[0].language)
        model = load_whisper(name).model
        hear(clips[0], whisper_only=True)
        seconds, errors = [0.0, 0.0], [0, 0]
        for clip in clips:
            for side in (0, 1):
                started = time.perf_counter()
                if side:
                    segments, _ = model.transcribe(clip.samples, language=clip.language)
                    text = "".join(segment.text for segment in segments)
                else:
                    text = hear(clip, whisper_only=True).text
                seconds[side] += time.perf_counter() - started
                errors[side] += Levenshtein.distance(words_of(clip.text), words_of(text))
        count = sum(len(words_of(clip.text)) for clip in clips)
        print(
            f"{name}, {len(clips)} clips: {seconds[1] / seconds[0]:.1f} times faster; word errors "
            f"{errors[0] / count:.1%} against {errors[1] / count:.1%}, of {count} words",
            flush=True,
        )


def report_wall_time() -> None:
    with reach_agent("demo:clinic") as agent, tempfile.TemporaryDirectory() as scratch:
        models._loaded.cache_clear()
        started = time.perf_counter()
        run = rig.run("first-call", agent.url, out=scratch, repeat=3)
        wall_s = time.perf_counter() - started
        calls_s = sum(soundfile.info(run.folder / call.audio).duration for call in run.calls)
    print(f"a run of three calls ({run.verdict}) took {wall_s / calls_s:.2f} times their length")
