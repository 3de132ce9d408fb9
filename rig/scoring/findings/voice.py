"""Findings on the agent's voice: that another took over, in another language or at a wrong rate."""

import math
from collections.abc import Iterator, Sequence

from rig.audio.defects.flaws import pitch_hz, third_formant_hz
from rig.audio.samples import RATE_HZ, Samples, cut, resample
from rig.audio.speech.speakers import steps_between
from rig.checks.context import Scene
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Encoded
from rig.languages.pack import pack_for
from rig.languages.phonemes import sounds
from rig.results import HANDOFF, TRANSFER, Finding, Span, found, total_ms

# With less speech than this on either side, what is said weighs more than who says it.
LEAST_MS = 3000
# One voice was never this far from itself. `python -m benchmarks.voice_changes` measures it.
OTHER_VOICE_STEPS = 4.75
# So many stretches of each reply are plenty to describe its voice.
MOST_STRETCHES = 4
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


def places_to_compare(replies: Sequence[Sequence[Span]]) -> list[int]:
    """Among the replies, each that has enough speech before it, and from it on."""
    lengths_ms = [total_ms(reply) for reply in replies if reply]
    places = range(1, len(lengths_ms))
    return [at for at in places if min(sum(lengths_ms[:at]), sum(lengths_ms[at:])) >= LEAST_MS]


def find_voice_change(scenes: Sequence[Scene], from_ms: float) -> Iterator[Finding]:
    """In a recording, what comes before the caller's first words may all be a notice."""
    turns = [scene.turn for scene in scenes]
    turns = [turn for turn in turns if turn.index or scenes[0].timeline.recorded_caller is None]
    speech = {turn.index: [s for s in turn.reply if s.start_ms >= from_ms] for turn in turns}
    replies = {index: own for index, own in speech.items() if own}
    rings = any(sound.kind == "ringing" for s in scenes if s.turn.index for sound in s.turn.sounds)
    places = places_to_compare(list(replies.values()))
    if not places or rings or any(s.meta.get(TRANSFER) or s.meta.get(HANDOFF) for s in scenes):
        return
    starts = [own[:MOST_STRETCHES] for own in replies.values()]
    steps = steps_between(scenes[0].timeline.agent, starts)
    at = max(places, key=lambda place: steps[place - 1])
    if steps[at - 1] > OTHER_VOICE_STEPS:
        detail = "from here on the agent has another voice, and there was no transfer"
        yield found("voice_changed", list(replies)[at], starts[at][0], detail)


def find_language_change(scenes: Sequence[Scene], from_ms: float) -> Iterator[Finding]:
    """Not once the caller of a recording has spoken another language."""
    for scene in scenes:
        foreign = [piece for piece in scene.reply.foreign if piece.speech[0].start_ms >= from_ms]
        if not foreign:
            continue
        earlier = (own for own in scenes if own.turn.index <= scene.turn.index)
        if not any(own.hear_caller and own.hear_caller().foreign for own in earlier):
            detail = f'the agent spoke "{foreign[0].language}" in a call in "{scene.data.language}"'
            yield found("language_changed", scene.turn.index, foreign[0].span, detail)
        return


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
    reply, span = scene.reply, scene.turn.reply_span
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
        how = "high and fast" if is_high else "low and slow"
        detail = f"the voice is too {how}: {pitch:.0f} Hz"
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
    return sum(map(str.isdigit, scene.reply_text)) > 3


def _ease(clip: Samples, reply: Transcript) -> float:
    """How sure Whisper is of the words and of the language."""
    encoded = Encoded(reply.whisper, clip, reply.language)
    doubt = 1 - max(encoded.languages().values(), default=0)
    return encoded.decode().mean_log_chance - 0.1 * math.log(doubt + 1e-3)
