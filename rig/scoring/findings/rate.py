"""Whether the agent's audio has the wrong sample rate: too high and fast, or the reverse."""

import math
from collections.abc import Iterator, Sequence

from rig.audio.defects.flaws import pitch_hz, third_formant_hz
from rig.audio.samples import RATE_HZ, Samples, cut, resample
from rig.checks.context import Scene
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Encoded
from rig.languages.pack import pack_for
from rig.languages.phonemes import sounds
from rig.results.run import Finding
from rig.results.span import Span
from rig.scoring.findings.finding import found

# The logarithm of a speed-up, by least squares from those of pitch and of phonemes a second.
# Fitted on five Piper voices and on real English and Flemish, each played at five rates.
BY_PITCH, BY_PACE, OFFSET = 0.387, 0.536, -3.266
# Voices differ by nature about as much as 16 kHz does from 24. So from this far off, Whisper
# is asked whether it hears better at the rate that would set the voice right.
ODD, VERY_ODD = 0.2, 0.3
# How far off a voice is, with that gain of Whisper's added: by chance, the gain reaches the last.
WRONG, SURELY_WRONG, CHANCE_GAIN = 0.45, 0.55, 0.3
# A gain that needs no other sign, and a loss that speaks against any.
PLAIN_GAIN, PLAIN_LOSS = 1.0, -0.25
# Pace alone is no sign, so the pitch must lie on the same side of this.
MIDDLE_HZ = 145
# A lively woman reaches this pitch and pace at once, so within them only sure signs count.
NATURAL_HZ, NATURAL_PACE = 260, 16
# Third formants. A slowed woman has a man's pitch, but a longer throat than any man's, and a
# hurried man a shorter one than any woman's. Only a made-up voice lies under the first.
SLOWED_FORMANTS_HZ, HURRIED_FORMANT_HZ = (1620, 2120), 3200
# More phonemes a second than a voice at twice its speed has were made up by Whisper.
FASTEST_PACE = 34
# No grown voice speaks outside these, whatever its pace.
LOWEST_HZ, HIGHEST_HZ = 62, 400
SHORTEST_MS, LONGEST_CLIP_MS = 1000, 5000


def reply_to_measure(scenes: Sequence[Scene]) -> Scene | None:
    """The longest that was said whole, in words."""
    whole = [s for s in scenes if s.heard and s.turn.whole and not s.turn.is_interrupted]
    usable = [s for s in whole if not _dictates(s) and s.turn.speech_ms >= SHORTEST_MS]
    return max(usable, key=lambda scene: scene.turn.speech_ms, default=None)


def find_wrong_rate(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Once a call."""
    scene = reply_to_measure(scenes)
    if not (scene and scene.heard and scene.turn.reply_span):
        return
    reply, span = scene.heard.reply, scene.turn.reply_span
    pitch, pace = pitch_hz(reply.samples, scene.turn.reply), _pace(scene, reply)
    if not pitch:
        return
    is_high, is_beyond = pitch > MIDDLE_HZ, not LOWEST_HZ < pitch < HIGHEST_HZ
    off = BY_PITCH * math.log(pitch / MIDDLE_HZ)
    if pace:
        off = BY_PITCH * math.log(pitch) + BY_PACE * math.log(pace) + OFFSET
    if not is_beyond and (abs(off) < ODD or (off > 0) != is_high):
        return

    gain = _gain(reply, span, 2 / 3 if is_high else 3 / 2)
    is_sure, is_likely = gain > (0 if is_beyond else PLAIN_GAIN), is_beyond
    if pace and gain > PLAIN_LOSS:
        formant_hz = third_formant_hz(reply.samples, scene.turn.reply)
        is_slowed = off < 0 and SLOWED_FORMANTS_HZ[0] < formant_hz < SLOWED_FORMANTS_HZ[1]
        is_hurried = off > VERY_ODD and formant_hz > HURRIED_FORMANT_HZ and gain > 0
        odds = abs(off) + min(gain, CHANCE_GAIN) if abs(off) > VERY_ODD and gain > 0 else 0
        is_natural = is_high and pitch < NATURAL_HZ and pace < NATURAL_PACE
        is_sure = is_sure or is_slowed or is_hurried or odds > SURELY_WRONG
        is_likely = is_likely or (odds > WRONG and not is_natural)
    if is_sure or is_likely:
        detail = (
            f"the voice is too {'high and fast' if is_high else 'low and slow'}: {pitch:.0f} Hz"
        )
        detail += f", {pace:.0f} phonemes a second" if pace else ""
        doubt = None if is_sure else "a few voices are like that by nature"
        yield found("wrong_rate", scene.turn.index, span, detail, doubt)


def _pace(scene: Scene, reply: Transcript) -> float | None:
    """In phonemes a second, where they can be counted."""
    if not pack_for(reply.language).speech.has_countable_phonemes:
        return None
    # Whisper garbles the worst cases, but an agent's text may hold more than it said.
    text = scene.agent_text if scene.agent_text and reply.is_unclear else reply.text
    pace = len("".join(sounds(text.split(), reply.language))) / scene.turn.speech_ms * 1000
    return pace if 0 < pace <= FASTEST_PACE else None


def _gain(reply: Transcript, span: Span, speed: float) -> float:
    """How much better Whisper hears the reply at so many times its speed."""
    end_ms = min(span.end_ms, span.start_ms + LONGEST_CLIP_MS)
    clip = cut(reply.samples, span.start_ms - 100, end_ms + 100)
    return _ease(resample(clip, round(RATE_HZ * speed)), reply) - _ease(clip, reply)


def _dictates(scene: Scene) -> bool:
    """Anyone is slow over a string of digits."""
    return sum(map(str.isdigit, scene.heard.reply.text if scene.heard else "")) > 3


def _ease(clip: Samples, reply: Transcript) -> float:
    """How sure Whisper is of the words and of the language."""
    encoded = Encoded(reply.whisper, clip, reply.language)
    doubt = 1 - max(encoded.languages().values(), default=0)
    return encoded.decode().mean_log_chance - 0.1 * math.log(doubt + 1e-3)
