"""Whether the agent's audio has the wrong sample rate: too high and fast, or the reverse."""

import math
from collections.abc import Iterator, Sequence

from rig.audio.flaws import pitch_hz, third_formant_hz
from rig.audio.samples import RATE_HZ, Samples, cut, resample
from rig.checks.scene import Scene
from rig.findings.finding import Finding, found
from rig.hearing.sounds import sounds
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Encoded

# The logarithm of a speed-up, by least squares from those of pitch and of phonemes a second.
# Fitted on five Piper voices and on real English and Flemish, each played at five rates.
BY_PITCH, BY_PACE, OFFSET = 0.387, 0.536, -3.266
# Voices differ by nature about as much as 16 kHz does from 24. So from this far off, Whisper
# is asked whether it hears better at the rate that would set the voice right.
ODD, WRONG = 0.2, 0.45
# Pace alone is no sign, so the pitch must lie on the same side of this.
MIDDLE_HZ = 145
# A lively woman reaches this pitch and pace at once, so within them it takes more.
NATURAL_HZ, NATURAL_PACE, WRONG_IF_NATURAL = 260, 16, 0.55
# A slowed woman has a man's pitch, but a longer throat than any man's in the test data.
LOWEST_FORMANT_HZ = 2120
# More phonemes a second than a voice at twice its speed has were made up by Whisper.
FASTEST_PACE = 34
# No grown voice speaks outside these, whatever its pace.
LOWEST_HZ, HIGHEST_HZ = 62, 400
SHORTEST_MS, LONGEST_CLIP_MS = 1000, 5000


def find_wrong_rate(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Once a call, on its longest reply that was said whole, in words."""
    whole = [s for s in scenes if s.heard and s.turn.whole and not s.turn.is_interrupted]
    whole = [scene for scene in whole if not _dictates(scene)]
    scene = max(whole, key=lambda one: one.turn.speech_ms, default=None)
    if not (scene and scene.heard and scene.turn.reply_span) or scene.turn.speech_ms < SHORTEST_MS:
        return
    reply, span = scene.heard.reply, scene.turn.reply_span
    pitch = pitch_hz(reply.samples, scene.turn.reply)
    # Whisper garbles the worst cases, but an agent's text may hold more than it said.
    text = scene.agent_text if scene.agent_text and reply.is_doubtful else reply.text
    pace = len("".join(sounds(text.split(), reply.language))) / scene.turn.speech_ms * 1000
    if not (pitch and pace):
        return
    off = BY_PITCH * math.log(pitch) + BY_PACE * math.log(pace) + OFFSET
    if not LOWEST_HZ < pitch < HIGHEST_HZ:
        detail = f"the voice is too {'high' if pitch > MIDDLE_HZ else 'low'}: {pitch:.0f} Hz"
        yield found("wrong_rate", scene.turn.index, span, detail)
        return
    is_natural = off > 0 and pitch < NATURAL_HZ and pace < NATURAL_PACE
    if pace > FASTEST_PACE or abs(off) < ODD or (off > 0) != (pitch > MIDDLE_HZ):
        return
    clip = cut(
        reply.samples, span.start_ms - 100, min(span.end_ms, span.start_ms + LONGEST_CLIP_MS) + 100
    )
    righted = resample(clip, round(RATE_HZ * (2 / 3 if off > 0 else 3 / 2)))
    odds = abs(off) + max(-0.3, min(0.3, _ease(righted, reply) - _ease(clip, reply)))
    is_giant = off < 0 and third_formant_hz(reply.samples, scene.turn.reply) < LOWEST_FORMANT_HZ
    if is_giant or odds > (WRONG_IF_NATURAL if is_natural else WRONG):
        manner = "high and fast" if off > 0 else "low and slow"
        detail = f"the voice is too {manner}: {pitch:.0f} Hz, {pace:.0f} phonemes a second"
        yield found("wrong_rate", scene.turn.index, span, detail)


def _dictates(scene: Scene) -> bool:
    """Anyone is slow over a string of digits."""
    return sum(map(str.isdigit, scene.heard.reply.text if scene.heard else "")) > 3


def _ease(clip: Samples, reply: Transcript) -> float:
    """How sure Whisper is of the words and of the language."""
    encoded = Encoded(reply.whisper, clip, reply.language)
    doubt = 1 - max(encoded.languages().values(), default=0)
    return encoded.decode().mean_log_chance - 0.1 * math.log(doubt + 1e-3)
