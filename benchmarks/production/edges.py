"""The error of a reply's start, in voices and sounds that nothing was fitted on."""

import random
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
from scipy.signal import fftconvolve

from rig.audio.codecs import CODECS, FRAME_MS, Decoder
from rig.audio.files import read_mono
from rig.audio.samples import RATE_HZ, resample, to_count, to_ms, to_pcm16
from rig.audio.speech.edges import SHORTEST_SPEECH_MS, Speech, sounding
from rig.audio.speech.pre_echo import with_pre_echo
from rig.audio.speech.sounds import speech_and_sounds
from rig.audio.speech.vad import runs
from rig.calibration.conditions import ORDINARY, SOFT
from rig.results import Span
from rig.timeline.latency import edge_error_ms
from rig.timeline.recorded import sides_of, timeline_of
from rig.voices.choice import choose_speaker
from rig.voices.speech import EDGE_DB, SPEECH_DB, speak, tidy
from tests.support.backgrounds import hold_music, livekit_sound, looped
from tests.support.phone_line import by_phone
from tests.support.speech import joined
from tests.support.voices import recorded_clips

PIPER = ("en_US-kristin-medium", "en_US-norman-medium")
OPUS = CODECS["opus"]
STARTS_A_CALL = 10


def replies(data):
    spoken = [speak(choose_speaker("en", name=name), ORDINARY + SOFT) for name in PIPER]
    recorded = [
        tidy(clip.samples)[: to_count(3000)] for clip in recorded_clips(data, "agent_voices")
    ]
    return list(map(from_its_first_word, (*spoken[0], *spoken[1], *recorded)))


def from_its_first_word(clip):
    """Some begin with a click of the lips and a silence, which is no start of speech."""
    stretches = runs(sounding(clip, EDGE_DB), to_count(20))
    return clip[
        next(start for start, stop in stretches if to_ms(stop - start) > SHORTEST_SPEECH_MS) :
    ]


def through_opus(samples, application="voip", effort=10, bit_rate=64_000):
    """Encoded as others would, and not by the rig's own encoder."""
    context = av.CodecContext.create("libopus", "w")
    context.format, context.layout, context.sample_rate = "s16", "mono", OPUS.decoder_hz
    context.bit_rate, context.time_base = bit_rate, Fraction(1, OPUS.decoder_hz)
    context.options = {"application": application, "compression_level": str(effort)}
    pcm = to_pcm16(resample(samples, RATE_HZ, OPUS.decoder_hz))
    frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
    frame.sample_rate, frame.pts = OPUS.decoder_hz, 0
    return resample(Decoder(OPUS).decode(*map(bytes, context.encode(frame))), OPUS.decoder_hz)


def errors_and_stated_ms(clips, starts_ms, delay_ms=OPUS.delay_ms):
    """The decoded clips follow each other in one channel, as the replies of a call do."""
    found = []
    for clip, start_ms in zip(clips, starts_ms, strict=True):
        speech, _ = speech_and_sounds(clip, [Span(0, min(2000, start_ms))])
        found.append(speech[0] if speech else Speech(0, 0, 0))
    offsets_ms = np.cumsum([0, *(to_ms(len(clip)) for clip in clips[:-1])])
    spans = [replace(s, start_ms=s.start_ms + ms) for s, ms in zip(found, offsets_ms, strict=True)]
    if delay_ms:
        frames_ms = [span.start_ms // FRAME_MS * FRAME_MS for span in spans]
        spans = with_pre_echo(spans, np.concatenate(clips), frames_ms)
    return [
        (span.start_ms - offset_ms - start_ms - delay_ms, edge_error_ms(span))
        for span, offset_ms, start_ms in zip(spans, offsets_ms, starts_ms, strict=True)
    ]


def show(name, trials):
    errors_ms, stated_ms = np.abs(trials).T
    p50, p90, p95 = np.percentile(errors_ms, [50, 90, 95], method="nearest")
    within = f"{np.sum(errors_ms <= stated_ms)} of {len(trials)} within the stated error"
    within += f" (median {np.median(stated_ms):.0f} ms)"
    print(f"{name}: p50 {p50:.1f}, p90 {p90:.1f}, p95 {p95:.1f} ms; {within}")


def in_backgrounds(data):
    real = [read_mono(data / f"noise/{name}.flac") for name in ("rain", "wind")]
    # Each with whether it stops before the reply.
    conditions = {
        "office": ([livekit_sound("office-ambience")], False),
        "crowd": ([livekit_sound("crowded-room")[to_count(15_000) :]], False),
        "typing throughout": ([livekit_sound("keyboard-typing2")], False),
        "typing before": ([livekit_sound("keyboard-typing2")], True),
        "rain, wind, a street": ([*real, livekit_sound("city-ambience")], False),
        "hold music before": (list(hold_music().values()), True),
    }
    clips, everything = replies(data), []
    for name, (sounds, stops) in conditions.items():
        chance, trials = random.Random(name), []
        for clip in clips:
            start_ms = chance.randrange(4000, 5000)
            mix = joined(start_ms, clip, 2000)
            behind = looped(
                chance.choice(sounds), to_ms(len(mix)), SPEECH_DB - 15, chance.uniform(0, 50_000)
            )
            if stops:
                behind[: to_count(2200)] = behind[to_count(start_ms - chance.uniform(0, 200)) :] = 0
            trials += errors_and_stated_ms([through_opus(mix + behind)], [start_ms])
        show(f"{name}, 15 dB down", trials)
        everything += trials
    show("all", everything)


def through_encoders(data):
    clips, chance = replies(data), random.Random(1)
    hard = [clip[np.argmax(np.abs(clip) > 0.3 * np.abs(clip[:8000]).max()) :] for clip in clips]
    for settings in (("audio", 0, 32_000), ("voip", 0, 24_000), ("voip", 10, 24_000)):
        for kind, own in (("hard", hard), ("natural", clips)):
            starts_ms = [1000 + chance.randrange(320) / 16 for _ in own]
            decoded = [
                through_opus(joined(ms, clip[:24_000], 300), *settings)
                for ms, clip in zip(starts_ms, own, strict=True)
            ]
            calls = (slice(at, at + STARTS_A_CALL) for at in range(0, len(own), STARTS_A_CALL))
            trials = [t for at in calls for t in errors_and_stated_ms(decoded[at], starts_ms[at])]
            show("Opus {}, complexity {}, {} bit/s".format(*settings) + f", {kind} starts", trials)


def in_a_room(samples):
    """Its echo is 10 dB down and dies in 0.3 s, and an office lies 25 dB down."""
    echo = np.random.default_rng(len(samples)).normal(size=to_count(300))
    echo *= np.exp(-6.9 * np.linspace(0, 1, len(echo))) * (np.arange(len(echo)) > to_count(5))
    echo = np.r_[1, echo * 10 ** (-10 / 20) / np.linalg.norm(echo)]
    office = looped(
        livekit_sound("office-ambience"), to_ms(len(samples)), SPEECH_DB - 25, len(samples)
    )
    return fftconvolve(samples, echo)[: len(office)].astype(np.float32) + office


def on_lines(data):
    """A live call has only the reply's start to find, and a recording the caller's end too."""
    clips, chance = replies(data), random.Random(1)
    whole = [tidy(clip.samples)[-to_count(2000) :] for clip in recorded_clips(data, "agent_voices")]
    for name, line in (("a phone line", by_phone), ("a room", in_a_room)):
        heard = [line(joined(3000, clip, 500)) for clip in clips]
        show(f"{name}, live", errors_and_stated_ms(heard, [3000] * len(clips), 0))
        trials = []
        for agent in heard:
            said = chance.choice(whole)
            caller = line(joined(2200 - to_ms(len(said)), said, to_ms(len(agent)) - 2200))
            size = min(len(caller), len(agent))
            latency = timeline_of(sides_of(caller[:size], agent[:size])).turns[-1].latency
            trials.append((latency.ms - 800, latency.error_ms) if latency else (np.inf, 0))
        show(f"{name}, recorded", trials)
